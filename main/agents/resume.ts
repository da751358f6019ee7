import { join, quote } from 'shlex';
import { plainLine } from '../base/text.ts';
import type { Policy } from '../core/policy.ts';
import type { SessionFacts } from '../core/session/facts.ts';
import { splitHost, THIS_HOST } from '../core/session/host.ts';
import { splitCommand } from '../system/command-line.ts';
import { platform } from '../system/platform/current.ts';
import { powerShellQuote } from '../system/platform/win32.ts';
import { AGENTS } from './kinds.ts';

/** An id is a file's name, and must not pass for a flag. */
export const PLAIN_ID = /^\w[\w.-]*$/;
const PLAIN_FOLDER = /^\/[\p{L}\p{M}\p{N} /._+@:,=~-]*$/u;
const PLAIN_SOCKET = /^\/[\w/.+@:,=-]*$/;

/** The line that a person pastes into a terminal to take a session up again. It is for PowerShell on Windows. */
export function resumeLine(session: Pick<SessionFacts, 'id' | 'agent' | 'cwd'>, hosts: Policy['hosts']): string | null {
  const { cwd } = session;
  const { hostId, own: id } = splitHost(session.id);
  // A wrapped command is no agent's session.
  const agent = AGENTS.find((known) => known.id === session.agent.id);
  const argv = PLAIN_ID.test(id) ? agent?.resumeCommand?.(id) : undefined;
  // A folder that cannot be shown as it is cannot be pasted either.
  if (!argv || plainLine(cwd, 1000) !== cwd) return null;
  if (hostId !== THIS_HOST) {
    const host = hosts.findLast(({ name }) => name === hostId);
    return host ? lineFor(host, cwd, argv) : null;
  }
  if (cwd === '') return join(argv);
  return platform.name === 'win32'
    ? `cd -LiteralPath ${powerShellQuote(cwd)}; ${join(argv)}`
    : `cd ${quote(cwd)} && ${join(argv)}`;
}

/** The line that a person pastes into a terminal to go to a session's tmux pane. */
export function terminalLine(
  { id, terminal }: Pick<SessionFacts, 'id' | 'terminal'>,
  hosts: Policy['hosts'],
): string | null {
  if (!terminal || !/^%\d+$/.test(terminal.pane)) return null;
  const { pane, socket } = terminal;
  const argv = ['tmux', ...(socket ? ['-S', socket] : []), 'attach', '-t', pane];
  const { hostId } = splitHost(id);
  if (hostId === THIS_HOST) return socket && plainLine(socket, 1000) !== socket ? null : join(argv);
  const host = hosts.findLast(({ name }) => name === hostId);
  // The socket is the other machine's word, and passes through two shells unquoted.
  return host && (!socket || PLAIN_SOCKET.test(socket)) ? lineFor(host, '', argv) : null;
}

/** It asks for a terminal there, and for a login shell, as only that has the agent on its PATH. */
function lineFor({ name, ssh = name, command }: Policy['hosts'][number], cwd: string, argv: string[]): string {
  // The folder is the other machine's word, and not every shell here or there reads quotes and backslashes alike.
  const enter = PLAIN_FOLDER.test(cwd) ? `cd "${cwd}" && ` : '';
  const there = `${enter}${command ? 'sh' : '$SHELL'} -lic "${argv.join(' ')}"`;
  const prefix = command ? withTerminal(splitCommand(command) ?? []) : null;
  return `${join(prefix ? [...prefix, 'sh', '-c'] : ['ssh', '-t', ssh])} '${there}'`;
}

/** Makes the `exec` of Docker, Compose, Podman or kubectl open a terminal. To other programs, `-i` means other things. */
function withTerminal(prefix: string[]): string[] {
  const execAt = prefix.indexOf('exec');
  const isForStdin = (word: string): boolean => /^(-i|-T|--interactive|--stdin)$/.test(word);
  return prefix.map((word, index) => (execAt >= 0 && index > execAt && isForStdin(word) ? '-it' : word));
}
