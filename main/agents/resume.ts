import { join, quote } from 'shlex';
import { plainLine } from '../base/text.ts';
import type { SessionFacts } from '../core/session/facts.ts';
import { platform } from '../system/platform/current.ts';
import { powerShellQuote } from '../system/platform/win32.ts';
import { AGENTS } from './kinds.ts';

/** An id is a file's name, and must not pass for a flag. */
const PLAIN_ID = /^\w[\w.-]*$/;

/** The line that a person pastes into a terminal to take a session up again. It is for PowerShell on Windows. */
export function resumeLine(session: Pick<SessionFacts, 'id' | 'agent' | 'cwd'>): string | null {
  const { id, cwd } = session;
  // A wrapped command is no agent's session.
  const agent = AGENTS.find((known) => known.id === session.agent.id);
  const argv = PLAIN_ID.test(id) ? agent?.resumeCommand?.(id) : undefined;
  // A folder that cannot be shown as it is cannot be pasted either.
  if (!argv || plainLine(cwd, 1000) !== cwd) return null;
  if (cwd === '') return join(argv);
  return platform.name === 'win32'
    ? `cd -LiteralPath ${powerShellQuote(cwd)}; ${join(argv)}`
    : `cd ${quote(cwd)} && ${join(argv)}`;
}
