import { readBriefing, readStops, stopReason } from '../../storage/control-files.ts';
import { isSafeName, spool } from '../../storage/hook-files.ts';
import type { Json } from '../json.ts';
import type { Moment, Report } from './moments.ts';
import { claimContext, holdRound, home, loadUpkeep, print, tmuxSocket } from './runtime.ts';

/** How one client words its hooks. Such a hook never waits for a nudge or an answer, as its client would wait with it. */
export interface Dialect {
  /** The hook's first argument. */
  name: string;
  /** The client's events that we hook. */
  events: Record<string, Moment>;
  sessionIn(input: Json): unknown;
  isBySubagent(input: Json, moment: string): boolean;
  /** The reply that adds text to what the model reads. */
  context(text: string): object;
  /** The reply that refuses a prompt or a tool, and ends the turn. */
  stop(reason: string, moment: string): object;
}

/** `pid` is the client's. */
export async function runHook(dialect: Dialect, input: Json, moment: string, pid: number): Promise<void> {
  const sessionId = dialect.sessionIn(input);
  if (!isSafeName(sessionId)) return;
  const client = { pid, pane: process.env.TMUX_PANE, tmuxSocket };
  const isHeadless = moment === 'prompt' && !loadUpkeep().hasTerminal(pid);
  if (moment === 'prompt') spool(home, sessionId, { event: 'prompt', at: Date.now(), ...client, isHeadless });
  const reason = await reasonToStop(input, sessionId, moment, isHeadless ? pid : null);
  if (reason) return print(dialect.stop(reason, moment));
  if (moment === 'tool' || dialect.isBySubagent(input, moment)) return;
  if (moment === 'prompt' || moment === 'result') {
    const takesBriefing = readBriefing(home, sessionId) !== null && loadUpkeep().hasTerminal(pid);
    const text = claimContext(sessionId, ['note', 'subagent'], takesBriefing);
    if (text) print(dialect.context(text));
  }
  const event: Report = moment === 'dialog' ? 'dialog' : 'client';
  spool(home, sessionId, { event, at: Date.now(), ...client });
}

/** `roundPid` is that of a headless client at its prompt, which is held there. */
async function reasonToStop(
  input: Json,
  sessionId: string,
  moment: string,
  roundPid: number | null,
): Promise<string | null> {
  if ((moment !== 'prompt' && moment !== 'tool') || readStops(home).size === 0) return null;
  if (roundPid === null) return stopReason(home, sessionId);
  // It throws, and so ends the hold, once the client is gone.
  const isAbandoned = (): boolean => !process.kill(roundPid, 0);
  return holdRound({ sessionId, cwd: String(input.cwd), prompt: String(input.prompt) }, isAbandoned);
}
