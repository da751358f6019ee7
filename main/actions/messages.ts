import type { Agent } from '../agents/agent.ts';
import { plainLine } from '../base/text.ts';
import { SECOND } from '../base/time.ts';
import { noteText } from '../core/session/nudge-text.ts';
import { leaveMessage } from '../storage/hook-files.ts';
import { platform } from '../system/platform/current.ts';
import { describeFailure, run, succeeded } from '../system/run.ts';

export interface Addressee {
  agent: Agent;
  sessionId: string;
  transcriptPath: string | null;
}

/** Hands a session a message through its agent's own command. Throws, saying why, if that fails. */
export async function sendByCommand(
  home: string,
  { agent, sessionId, transcriptPath }: Addressee,
  text: string,
): Promise<void> {
  const command = transcriptPath && agent.control?.messageCommand?.(transcriptPath, sessionId, fitToPass(text));
  if (!command) throw new Error(`${agent.name} has no command for messages`);
  const result = await run(command.argv, { env: command.env, cwd: home, timeoutMs: 30 * SECOND });
  if (!succeeded(result)) throw new Error(describeFailure(result));
}

/**
 * Makes a text safe as that command's argument. On Windows the command is a batch file, which a line break would cut
 * short.
 */
function fitToPass(text: string): string {
  return platform.name === 'win32' ? plainLine(text, text.length) : text.replaceAll('\0', '');
}

/** Leaves a note for a session's hook or, for an agent without hooks, sends it if it can. */
export async function sendNote(home: string, to: Addressee, text: string): Promise<void> {
  if (to.agent.control?.messageCommand) await sendByCommand(home, to, noteText(text)).catch(() => {});
  else leaveMessage(home, to.sessionId, 'note', text);
}
