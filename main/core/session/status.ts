import { isAfter, latest, MINUTE, SECOND } from '../../base/time.ts';
import type { Policy } from '../policy.ts';
import { type Activity, progressOf } from './activity.ts';
import {
  type Cause,
  isGone,
  isPromptStatus,
  lastEvent,
  lastProgress,
  lastResult,
  lastStep,
  type SessionFacts,
  type SessionState,
} from './facts.ts';
import { ownWordOf } from './own-word.ts';
import { type Looping, loopingIn, withResultAt } from './results.ts';

/** The client needs a moment to report a call whose own timeout has run out. */
const TIMEOUT_SLACK = 30 * SECOND;
const SAME_MOMENT = 5 * SECOND;
const RESETS_WAITED_FOR = 2;

/** A state that pages unless it changes. */
export interface Deadline {
  since: number;
  dueAt: number;
  /** Progress later than this ends it. */
  progressAt: number | null;
}

export interface Status {
  state: SessionState;
  cause: Cause | null;
  since: number | null;
  /** A known reset or wake-up. */
  untilAt: number | null;
  /** The tool that the state is about. */
  tool: string | null;
  /** What a looping session has been doing. */
  doing: Looping['doing'] | null;
  /** What cannot be seen of a session that seems stalled, and might tell otherwise. */
  unseen: 'process' | 'transcript' | null;
  deadline: Deadline | null;
  /** The reset or wake-up has passed. */
  isOverdue: boolean;
  /** The silence rule waits until then for this session to come back by itself. */
  expectedBackAt: number | null;
}

export interface StatusContext {
  policy: Policy;
  /** The end of the paging hours or of the mission, whichever comes first. */
  tonightEndsAt: number;
  /** When the session was last found at a dialog. */
  waitedAt?: number | null | undefined;
  now: number;
}

interface StatusInput extends StatusContext {
  session: SessionFacts;
  activity: Activity;
  progressAt: number | null;
  /** The session's own turn, if open, and those of its subagents at work. */
  openTurns: Activity[];
  grace: number;
}

/** A session's state and when it pages. The first rule that applies wins; docs/reference/states.md has the table. */
export function statusOf(session: SessionFacts, context: StatusContext): Status {
  const input: StatusInput = {
    session,
    activity: session.activity,
    progressAt: lastProgress(session),
    openTurns: [...(isTurnOpen(session) ? [session.activity] : []), ...busySubagents(session)],
    grace: context.policy.graceMinutes * MINUTE,
    ...context,
  };
  return failed(input) ?? loopAtRest(input) ?? gone(input) ?? waiting(input) ?? midTurn(input) ?? atRest(input);
}

/** For a session whose state could not be worked out. */
export const UNKNOWN_STATUS: Status = status('stalled', { cause: 'unknown' });

/** Whether a turn is under way, and has not been found to stall or loop. */
export function isWorking({ state }: Status): boolean {
  return state === 'working' || state === 'retrying';
}

export function hasEndedCleanly({ state }: Status): boolean {
  return state === 'idle' || state === 'exited';
}

function status(state: SessionState, details: Partial<Status>): Status {
  return {
    state,
    cause: null,
    since: null,
    untilAt: null,
    tool: null,
    doing: null,
    unseen: null,
    deadline: null,
    isOverdue: false,
    expectedBackAt: null,
    ...details,
  };
}

/** Whether the client has said since `time` that it rests. That outranks a turn that Escape left open. */
function clientRestsSince({ client }: SessionFacts, time: number | null): boolean {
  return client !== null && isPromptStatus(client.status) && !isAfter(time, client.statusAt);
}

function isTurnOpen(session: SessionFacts): boolean {
  const { activity, client } = session;
  if (activity.turn === 'open') return !clientRestsSince(session, activity.lastEventAt);
  if (client?.status !== 'busy' || activity.closed) return false;
  return activity.turn === 'maybe-ended' || isAfter(client.statusAt, activity.lastEventAt);
}

/** The subagents in mid-turn that the parent still expects. A killed one's file looks open for ever. */
function busySubagents(session: SessionFacts): Activity[] {
  const parent = session.activity;
  return session.subagents
    .filter(({ id, activity }) => {
      if (activity.turn !== 'open' || clientRestsSince(session, activity.lastEventAt)) return false;
      if (isAfter(session.client?.startedAt, activity.lastEventAt)) return false;
      const isTask = parent.tasks.some((task) => task.id === id);
      const isReportedOver = parent.endedTasks.includes(id) && session.client?.status !== 'busy';
      return isTask || (!isReportedOver && isAfter(activity.lastEventAt, parent.lastEventAt));
    })
    .map(({ activity }) => activity);
}

function failed(input: StatusInput): Status | null {
  const { session, activity, progressAt, openTurns, grace, now } = input;
  const { failure } = activity;
  if (!failure) return null;
  const subagentWorksOn = openTurns.some((turn) => turn !== activity && isAfter(progressOf(turn), failure.at));
  if (subagentWorksOn && !isGone(session)) return null;

  const since = Math.max(failure.at, progressAt ?? 0);
  const untilAt = failure.limit?.resetAt ?? null;
  const waitsForReset = untilAt !== null && failure.resetsMissed < RESETS_WAITED_FOR && mayWaitFor(untilAt, input);
  const faultSince = waitsForReset ? Math.max(since, untilAt) : since;
  // Only the first new try gets time to answer, so that a retry loop cannot put off the page.
  const tryingSince = openTurns.includes(activity) && !isGone(session) ? failure.firstRetryAt : null;
  const dueAt = Math.max(faultSince, tryingSince ?? 0) + grace;
  const common = {
    since,
    deadline: { since: waitsForReset ? overdueAt(faultSince, grace) : since, dueAt, progressAt },
    expectedBackAt: waitsForReset ? dueAt : null,
  };
  if (tryingSince !== null && now < tryingSince + grace && now < dueAt) return status('retrying', common);
  return failure.limit
    ? status('limited', { ...common, untilAt, isOverdue: untilAt !== null && untilAt <= now })
    : status('failed', { ...common, cause: failure.cause });
}

/** When a client that should come back by itself is late. It gets a moment for that. */
function overdueAt(expectedAt: number, grace: number): number {
  return expectedAt + Math.min(MINUTE, grace);
}

function mayWaitFor(resetAt: number, { policy, tonightEndsAt }: StatusInput): boolean {
  return policy.whenLimited === 'notify' || (policy.whenLimited === 'wait' && resetAt < tonightEndsAt);
}

function gone(input: StatusInput): Status | null {
  const { session, activity, openTurns, progressAt, grace } = input;
  if (!isGone(session)) return null;
  const since = lastEvent(session);
  if (openTurns.length === 0) {
    // Whoever closes a client calls off its wake-ups and its background work. One that was killed is still expected.
    if (activity.closed) return status('exited', { since });
    const { cause, untilAt, deadline, isOverdue } = atRest(input);
    if (cause !== 'background' || since === null) return status('exited', { since, untilAt, deadline, isOverdue });
    return status('exited', { cause, since, deadline: { since, dueAt: since + grace, progressAt } });
  }
  const crashedAt = since ?? session.client?.statusAt ?? 0;
  return status('crashed', { since: crashedAt, deadline: { since: crashedAt, dueAt: crashedAt + grace, progressAt } });
}

function waiting({ session, activity, openTurns, grace }: StatusInput): Status | null {
  const { client } = session;
  const calls = openTurns.flatMap((turn) => turn.calls);
  const request = calls.find((call) => call.asks);
  const reported = client?.status === 'waiting' ? client : null;
  // The registry also says when a dialog is answered, which hooks do not.
  const dialog = reported || !client?.status ? session.dialog : null;
  if (!reported && !request && !dialog) return null;

  // A subagent that works on does not answer the dialog, so only the session's own progress counts.
  const progressAt = progressOf(activity);
  const since = Math.max(reported?.statusAt ?? dialog?.at ?? 0, progressAt ?? 0);
  return status('waiting', {
    cause: request?.asks ?? dialog?.cause ?? reported?.waitingFor ?? 'dialog',
    since,
    tool: dialog?.tool ?? calls[0]?.tool ?? null,
    deadline: { since, dueAt: since + grace, progressAt },
  });
}

function midTurn(input: StatusInput): Status | null {
  const { session, activity, openTurns, progressAt, policy, now } = input;
  if (openTurns.length === 0) return null;
  const stall = policy.stallMinutes * MINUTE;

  const calls = openTurns.flatMap((turn) => turn.calls);
  const prompt = activity.firstPromptSinceProgress;
  const toolActiveAt = calls.length > 0 ? latest(session.outputAt, ...calls.map((call) => call.startedAt)) : null;
  const since = latest(lastStep(session), prompt?.at, attendedAt(input), toolActiveAt) ?? lastEvent(session) ?? now;
  const timeouts = calls.map((call) => (call.timeoutMs ? call.startedAt + call.timeoutMs + TIMEOUT_SLACK : 0));
  const dueAt = Math.max(since + stall, ...timeouts);

  const loop = loopAtWork(input);
  if (loop?.deadline && (now < dueAt || loop.deadline.dueAt <= dueAt)) return loop;

  const attempts = Math.max(...openTurns.map((turn) => turn.unansweredAttempts));
  const call = calls.at(-1);
  const common = {
    since,
    tool: call?.tool ?? null,
    deadline: { since: dueAt, dueAt, progressAt },
    expectedBackAt: prompt?.scheduled ? prompt.at + stall : null,
  };
  if (now < dueAt) return status(attempts > 1 ? 'retrying' : 'working', common);
  const cause = call && attempts < 2 ? 'tool' : attempts > 0 ? 'api' : 'unknown';
  const unseen = !session.hasTranscript ? 'transcript' : session.client?.liveness === 'unknown' ? 'process' : null;
  return status('stalled', { ...common, cause, unseen });
}

/** The status of a session that loops in mid-turn. A result of any of its subagents puts off the page. */
function loopAtWork(input: StatusInput): Status | null {
  const [turn] = input.openTurns.toSorted((a, b) => (b.progress.last?.at ?? 0) - (a.progress.last?.at ?? 0));
  return turn ? looping(input, turn) : null;
}

/**
 * The status of a session that loops over many turns, and so is mostly at rest. A loop within one turn ends with that
 * turn.
 */
function loopAtRest(input: StatusInput): Status | null {
  const { activity, openTurns, policy } = input;
  const { resultAt, last } = activity.progress;
  if (
    openTurns.length > 0 ||
    !isAfter(activity.turnBeganAt, resultAt) ||
    activity.stoppedBy ||
    ownWordOf(activity, policy)
  )
    return null;
  const loop = looping(input, activity);
  // It loops only if a step came after the deadline. A run whose turns stop coming before then has simply ended.
  return isAfter(loop?.deadline?.dueAt, last?.at) ? null : loop;
}

function looping({ session, policy }: StatusInput, turn: Activity): Status | null {
  const resultAt = lastResult(session);
  const loop = loopingIn(withResultAt(turn.progress, resultAt), policy);
  if (!loop) return null;
  const { since, dueAt, doing } = loop;
  const deadline = { since: doing === 'failing' ? since : dueAt, dueAt, progressAt: resultAt };
  return status('looping', { since, doing, tool: turn.progress.last?.tool ?? null, deadline });
}

/** When a person last answered a dialog, or prompted again after Escape. The wait until then is no stall. */
function attendedAt({ session: { client }, activity, waitedAt = null }: StatusInput): number | null {
  if (client?.status !== 'busy') return null;
  const isNewTurn =
    activity.turn === 'ended' || Math.abs(client.statusAt - (activity.personPromptAt ?? 0)) < SAME_MOMENT;
  return isNewTurn || !isAfter(activity.lastEventAt, waitedAt) ? client.statusAt : null;
}

function atRest({ session, activity, progressAt, grace, tonightEndsAt, now }: StatusInput): Status {
  const { client } = session;
  const since = lastEvent(session) ?? client?.startedAt ?? null;

  // Wake-ups and background work die with the process that set them.
  const living = activity.wakes.filter((wake) => !isAfter(client?.startedAt, wake.setAt));
  // One that a later prompt's work has overtaken is no longer what the session waits for.
  const wakes = living.filter(
    (wake) => wake.recurring || !isAfter(activity.promptAt, wake.setAt) || isAfter(wake.dueAt, since),
  );
  const [next] = wakes.toSorted((a, b) => (a.dueAt ?? Infinity) - (b.dueAt ?? Infinity));
  if (next?.dueAt) {
    const missedAt = Math.max(next.dueAt + next.slackMs, since ?? 0);
    const dueAt = missedAt + grace;
    return status('sleeping', {
      cause: 'scheduled',
      since,
      untilAt: next.dueAt,
      isOverdue: overdueAt(missedAt, grace) <= now,
      deadline: { since: overdueAt(missedAt, grace), dueAt, progressAt },
      expectedBackAt: next.dueAt < tonightEndsAt ? dueAt : null,
    });
  }
  if (next) return status('sleeping', { cause: 'scheduled', since });

  const hasBackgroundWork = client?.status === 'background' || (client?.status !== 'idle' && activity.tasks.length > 0);
  return hasBackgroundWork ? status('sleeping', { cause: 'background', since }) : status('idle', { since });
}
