// What Claude Code runs at each hook. It decides nothing, and whatever happens it leaves the session undisturbed.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { claimMessages, isSafeName, type MessageKind, spool, spoolFile } from '../storage/hook-files.ts';
import { errorCode, readJsonOrNull, statOrNull } from '../system/files.ts';

const INPUT_LIMIT = 8 * 1024 * 1024;
/** Claude Code cuts context at 10,000 characters. */
const CONTEXT_ROOM = 9500;
const TAKES_CONTEXT = ['UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure'];
/** After a failure the wait must outlast a five-hour usage limit. */
const WAIT_MS = { Stop: 30 * 60_000, StopFailure: 6 * 3_600_000 };
const GLANCE_MS = 500;
const REWAKE = 2;

const { env } = process;
const home = env.SESSION_WATCHDOG_HOME ?? path.join(os.homedir(), '.claude-watchdog');

function pause(duration: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, duration);
}

/** Synchronous, since setting up a stream would be a good part of the hook's whole cost. */
function readInput(): Record<string, unknown> {
  const buffer = Buffer.allocUnsafe(INPUT_LIMIT);
  for (let size = 0; size < INPUT_LIMIT; ) {
    try {
      const read = fs.readSync(0, buffer, size, INPUT_LIMIT - size, null);
      if (read === 0) return JSON.parse(buffer.toString('utf8', 0, size).trim());
      size += read;
    } catch (error) {
      if (errorCode(error) === 'EOF') return JSON.parse(buffer.toString('utf8', 0, size).trim());
      if (errorCode(error) !== 'EAGAIN') throw error;
      pause(2);
    }
  }
  return {};
}

/** A subagent reads only why its call failed. If it never did, its parent reads that at the next prompt. */
function kindsTaken(event: string, bySubagent: boolean): MessageKind[] {
  if (bySubagent) return event === 'PostToolUseFailure' ? ['subagent'] : [];
  return event === 'UserPromptSubmit' ? ['note', 'subagent'] : ['note'];
}

function observe(input: Record<string, unknown>, sessionId: string, event: string): void {
  const bySubagent = input.agent_id !== undefined;
  if (TAKES_CONTEXT.includes(event)) {
    const additionalContext = claimMessages(home, sessionId, kindsTaken(event, bySubagent), CONTEXT_ROOM).join('\n\n');
    if (additionalContext)
      fs.writeFileSync(1, JSON.stringify({ hookSpecificOutput: { hookEventName: event, additionalContext } }));
  }
  // A subagent's failure is not its parent's, but its dialog is.
  if (bySubagent && event !== 'PermissionRequest' && !event.startsWith('PostToolUse')) return;
  const kind = event === 'StopFailure' ? input.error : (input.notification_type ?? input.reason ?? input.source);
  const detail = input.is_interrupt === true && !bySubagent ? 'interrupt' : kind;
  spool(home, sessionId, {
    event,
    at: Date.now(),
    detail: isSafeName(detail) ? detail : undefined,
    tool: isSafeName(input.tool_name) ? input.tool_name : undefined,
    tmuxSocket: env.TMUX?.replace(/,\d+,\d+$/, ''),
  });
}

/** Waits for a nudge until its time is up, the session moves on or ends, or a later wait takes over. */
function awaitNudge(sessionId: string, event: keyof typeof WAIT_MS): void {
  const at = Date.now();
  const token = String(process.pid);
  spool(home, sessionId, { event: 'Rewake', at, detail: token });
  const isOurs = (): boolean =>
    (readJsonOrNull(spoolFile(home, sessionId, 'Rewake')) as { detail?: string } | null)?.detail === token;
  const hasHappened = (later: string): boolean => (statOrNull(spoolFile(home, sessionId, later))?.mtimeMs ?? 0) > at;

  while (
    Date.now() - at < WAIT_MS[event] &&
    isOurs() &&
    !hasHappened('UserPromptSubmit') &&
    !hasHappened('SessionEnd')
  ) {
    // Throws, and so ends the wait, once the client is gone.
    process.kill(Number(env.CLAUDE_PID) || process.ppid, 0);
    const [nudge] = claimMessages(home, sessionId, ['nudge'], CONTEXT_ROOM);
    if (nudge) {
      fs.writeFileSync(2, nudge);
      process.exit(REWAKE);
    }
    pause(GLANCE_MS);
  }
}

try {
  const input = readInput();
  const { session_id: sessionId, hook_event_name: event } = input;
  if (isSafeName(sessionId) && isSafeName(event) && !env.SESSION_WATCHDOG_JUDGE) {
    // `claude -p` has no prompt to come back to, and must not be kept from exiting.
    const mayWait = input.agent_id === undefined && !env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk');
    if (process.argv[2] !== 'rewake') observe(input, sessionId, event);
    else if (mayWait && (event === 'Stop' || event === 'StopFailure')) awaitNudge(sessionId, event);
  }
} catch {
  // Nothing depends on the hook.
}
