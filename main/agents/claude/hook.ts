import fs from 'node:fs';
import path from 'node:path';
import { readStops, stopReason } from '../../storage/control-files.ts';
import { claimMessages, isSafeName, type MessageKind, spool, spoolFile } from '../../storage/hook-files.ts';
import { holdRequest } from '../../storage/request-files.ts';
import { readJsonOrNull, statOrNull } from '../../system/files.ts';
import { CONTEXT_ROOM, claimContext, holdRound, home, loadUpkeep, pause, print, tmuxSocket } from '../hook/runtime.ts';
import { asObject, asText, type Json } from '../json.ts';
import { ALLOW_FLAG, decisionFor, requestIn } from './dialogs.ts';

const TAKES_CONTEXT = ['UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure'];
/** The wait must outlast a five-hour usage limit, or an owner who sleeps through the first pages. */
const WAIT_MS = 6 * 3_600_000;
const ANSWER_WAIT_MS = 12 * 3_600_000;
const TAKES_STOP = ['UserPromptSubmit', 'PreToolUse', 'Stop'];
const POLL_MS = 500;
const REWAKE = 2;

const { env } = process;
const [job, flag] = process.argv.slice(2);

/**
 * The kinds of message that this event may deliver. A subagent reads only why its call failed. If it never did, its
 * parent reads that at the next prompt.
 */
function kindsTaken(event: string, bySubagent: boolean): MessageKind[] {
  if (bySubagent) return event === 'PostToolUseFailure' ? ['subagent'] : [];
  return event === 'UserPromptSubmit' ? ['note', 'subagent'] : ['note'];
}

/** Ends the turn of a stopped session, or refuses its prompt. False if the session may go on. */
async function enforceStop(input: Json, sessionId: string, event: string): Promise<boolean> {
  if (!TAKES_STOP.includes(event) || readStops(home).size === 0) return false;
  const round = { sessionId, cwd: String(input.cwd), prompt: String(input.prompt) };
  const isRound = event === 'UserPromptSubmit' && isHeadless();
  const reason = isRound ? await holdRound(round, () => hasMovedOn(sessionId, Infinity)) : stopReason(home, sessionId);
  if (!reason) return false;
  // Without the denial, the call would still run.
  const denial = { hookEventName: event, permissionDecision: 'deny', permissionDecisionReason: reason };
  const hookSpecificOutput = event === 'PreToolUse' ? denial : undefined;
  print({ continue: false, stopReason: reason, hookSpecificOutput });
  return true;
}

function observe(input: Json, sessionId: string, event: string): void {
  const bySubagent = input.agent_id !== undefined;
  if (TAKES_CONTEXT.includes(event)) {
    const additionalContext = claimContext(sessionId, kindsTaken(event, bySubagent), !bySubagent && !isHeadless());
    if (additionalContext) print({ hookSpecificOutput: { hookEventName: event, additionalContext } });
  }
  // A subagent's failure is not its parent's, but its dialog is.
  if (bySubagent && event !== 'PermissionRequest' && !event.startsWith('PostToolUse')) return;
  const kind = event === 'StopFailure' ? input.error : (input.notification_type ?? input.reason ?? input.source);
  const detail = input.is_interrupt === true && !bySubagent ? 'interrupt' : kind;
  const spooled = {
    event,
    at: Date.now(),
    detail: isSafeName(detail) ? detail : undefined,
    tool: isSafeName(input.tool_name) ? input.tool_name : undefined,
    tmuxSocket,
    mode: isSafeName(input.permission_mode) && !bySubagent ? input.permission_mode : undefined,
  };
  const configuredAt = statOrNull(path.join(home, 'config.json'))?.mtimeMs ?? 0;
  const isConfigNew = ![event, 'SessionStart'].some((seen) => hasHappened(sessionId, seen, configuredAt));
  spool(home, sessionId, spooled);
  if (isConfigNew) loadUpkeep().upkeep.updateEntries();
}

/** Whether the session has gone on since the wait began. Throws, and so ends the wait too, once the client is gone. */
function hasMovedOn(sessionId: string, since: number): boolean {
  process.kill(Number(env.CLAUDE_PID) || process.ppid, 0);
  return ['UserPromptSubmit', 'SessionEnd'].some((event) => hasHappened(sessionId, event, since));
}

function hasHappened(sessionId: string, event: string, since: number): boolean {
  return (statOrNull(spoolFile(home, sessionId, event))?.mtimeMs ?? 0) > since;
}

/**
 * Whether the dialog has been answered elsewhere. The client leaves the hook running when a person allows a call in the
 * terminal.
 */
function isDialogOver({ transcript_path: transcript }: Json, sessionId: string, since: number): boolean {
  const entry = path.join(String(transcript), '..', '..', '..', 'sessions', `${env.CLAUDE_PID}.json`);
  const { status, statusUpdatedAt } = asObject(readJsonOrNull(entry));
  return status ? status !== 'waiting' && Number(statusUpdatedAt) > since : hasHappened(sessionId, 'Stop', since);
}

/**
 * The client's own dialog stays up meanwhile, and works as it does without us. An agent may be able to write both the
 * answer and the config. So the right to allow comes from this hook's own entry, and the config can only withdraw it.
 */
function awaitAnswer(input: Json, sessionId: string): void {
  const at = performance.timeOrigin;
  let mayAllow = flag === ALLOW_FLAG && loadUpkeep().upkeep.keepsRightToAllow();
  const asked = requestIn(input);
  const request = holdRequest(home, sessionId, {
    ...asked,
    cwd: asText(input.cwd) ?? undefined,
    refusesAllow: !mayAllow,
  });
  try {
    while (Date.now() - at < ANSWER_WAIT_MS && !hasMovedOn(sessionId, at) && !isDialogOver(input, sessionId, at)) {
      const answer = request.claim();
      if (mayAllow && !loadUpkeep().upkeep.keepsRightToAllow()) {
        mayAllow = false;
        request.refuseAllow();
      }
      const decision = answer && decisionFor(input, answer);
      const isRefused = answer?.choice === 'allow' && !mayAllow;
      if (decision?.behavior === 'allow') loadUpkeep().upkeep.logAllow(sessionId, request.id, asked.tool, isRefused);
      if (decision && !isRefused) {
        print({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } });
        return;
      }
      pause(POLL_MS);
    }
  } finally {
    request.release();
  }
}

/** Waits for a nudge until its time is up, the session moves on or ends, or a later wait takes over. */
function awaitNudge(sessionId: string): void {
  const at = Date.now();
  const token = String(process.pid);
  spool(home, sessionId, { event: 'Rewake', at, detail: token });
  const isOurs = (): boolean => asObject(readJsonOrNull(spoolFile(home, sessionId, 'Rewake'))).detail === token;

  while (Date.now() - at < WAIT_MS && isOurs() && !hasMovedOn(sessionId, at)) {
    // The owner's answer may come in the same instant as a nudge.
    const nudge = claimMessages(home, sessionId, ['nudge'], CONTEXT_ROOM).join('\n\n');
    if (nudge) {
      fs.writeFileSync(2, nudge);
      process.exit(REWAKE);
    }
    pause(POLL_MS);
  }
}

/**
 * `claude -p` has no prompt to come back to, and waits for its hooks. Beneath an editor's session it keeps the editor's
 * entry point, and only being unattended gives it away. `claude --bg` is unattended too, but has a prompt.
 */
function isHeadless(): boolean {
  const { CLAUDE_CODE_ENTRYPOINT: entrypoint = '', CLAUDE_CODE_SESSION_ATTENDED: attended } = env;
  return entrypoint.startsWith('sdk') || (attended === '0' && entrypoint !== 'cli');
}

function endsTurn(sessionId: string, event: string): boolean {
  return (
    event === 'Stop' || event === 'StopFailure' || (event === 'PreToolUse' && stopReason(home, sessionId) !== null)
  );
}

export async function runClaudeHook(input: Json): Promise<void> {
  const { session_id: sessionId, hook_event_name: event } = input;
  if (!isSafeName(sessionId) || !isSafeName(event)) return;
  if (job === undefined) {
    // A prompt that was refused must not end the wait for a nudge, by which the session is continued.
    if (!(await enforceStop(input, sessionId, event)) && event !== 'PreToolUse') observe(input, sessionId, event);
    return;
  }
  // A subagent's dialog would stay hidden for as long as its hook waited.
  if (input.agent_id !== undefined || isHeadless()) return;
  if (job === 'answer' && event === 'PermissionRequest') awaitAnswer(input, sessionId);
  else if (endsTurn(sessionId, event)) awaitNudge(sessionId);
}
