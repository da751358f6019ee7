import type { CallEffect } from './findings.ts';
import { latest } from './time.ts';

/** The same call failing the same way this often, running, is a loop. */
const LOOP_LENGTH = 5;
/** Lists in an activity keep their newest entries only, so that no transcript can grow one without end. */
const LIST_LIMIT = 64;
export const REPLIES_COUNTED = 200;

export type FailureCause =
  'server' | 'overloaded' | 'network' | 'rate_limit' | 'auth' | 'billing' | 'too_long' | 'unknown';

export interface Failure {
  cause: FailureCause;
  /** Present for a usage limit. */
  limit: { resetAt: number | null } | null;
}

export interface Call {
  id: string;
  tool: string;
  /** Equal for calls that do the same thing. */
  fingerprint: string;
  /** Set when the call is itself a request to the user. */
  asks: 'question' | 'plan' | null;
  effect: CallEffect;
  timeoutMs: number | null;
  /** Set when the call runs a shell command. */
  command: string | null;
}

export interface Task {
  id: string;
  kind: 'command' | 'agent';
}

export interface Wake {
  id: string;
  /** Null when the wake-up is known to be pending but its time is not. */
  dueAt: number | null;
  /** How late the client may fire it by design. */
  slackMs: number;
  recurring: boolean;
}

/** What happened in a session, in no agent's own format. Readers make these; `fold` sums them up. */
export type SessionEvent = { at: number /** The record's own time, where that was not believed. */; stamp?: number } & (
  | { type: 'prompt'; origin: 'person' | 'program' | 'schedule' | 'task'; text: string }
  | { type: 'reply'; id: string; turn: 'open' | 'ended' | 'maybe-ended'; text: string }
  | { type: 'call'; call: Call; input: string }
  | { type: 'call-started'; id: string }
  | { type: 'result'; id: string; failedWith: string | null; text: string }
  | { type: 'attempt' }
  | { type: 'retry' }
  | { type: 'failure'; failure: Failure; text: string }
  | { type: 'turn-ended' }
  | { type: 'interrupted' }
  | { type: 'closed' }
  | { type: 'task-started'; task: Task; callId: string }
  | { type: 'task-ended'; id: string }
  | { type: 'wake-set'; wake: Wake }
  | { type: 'wake-fired'; id: string; next: Wake }
  | { type: 'wake-cancelled'; id: string }
);

type EventOf<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;

/** All that the rules need to know of a transcript, in constant space. */
export interface Activity {
  progressAt: number | null;
  /** The last progress as its record has it. It stays the same when the clock does not, so it shows what is new. */
  progressStamp: number;
  /** The last event that began, advanced or ended a turn. */
  lastEventAt: number | null;
  /** The last prompt that gave new work, which a background task's report does not. */
  promptAt: number | null;
  personPromptAt: number | null;
  firstPromptSinceProgress: { at: number; scheduled: boolean } | null;
  turn: 'open' | 'ended' | 'maybe-ended';
  /** A person ended the last turn. */
  interrupted: boolean;
  /** When the latest replies began. One reply is written as several records. */
  replies: { lastId: string | null; times: number[] };
  /** Stands until there is progress. `at` is the first error since then; the rest describes the last. */
  failure: (Failure & { at: number; firstRetryAt: number | null }) | null;
  unansweredAttempts: number;
  calls: (Call & { startedAt: number })[];
  repeats: { call: string; failure: string; tool: string; count: number; firstAt: number } | null;
  tasks: (Task & { startedAt: number; command: string | null })[];
  endedTasks: string[];
  wakes: (Wake & { setAt: number })[];
  /** The client wrote its closing record, and nothing has happened since. */
  closed: boolean;
}

export function emptyActivity(): Activity {
  return {
    progressAt: null,
    progressStamp: 0,
    lastEventAt: null,
    promptAt: null,
    personPromptAt: null,
    firstPromptSinceProgress: null,
    turn: 'ended',
    interrupted: false,
    replies: { lastId: null, times: [] },
    failure: null,
    unansweredAttempts: 0,
    calls: [],
    repeats: null,
    tasks: [],
    endedTasks: [],
    wakes: [],
    closed: false,
  };
}

export function isLooping(activity: Activity): boolean {
  return activity.repeats !== null && activity.repeats.count >= LOOP_LENGTH;
}

/** Whatever a looping session repeats is not progress. */
export function progressOf(activity: Activity): number | null {
  return activity.repeats && isLooping(activity) ? activity.repeats.firstAt : activity.progressAt;
}

/** Moves back to `limit` whatever was dated later, of the times that deadlines count from. */
export function noLaterThan(activity: Activity, limit: number): Activity {
  const cap = (time: number): number => Math.min(time, limit);
  const { progressAt, lastEventAt, firstPromptSinceProgress: prompt, failure, calls, repeats } = activity;
  return {
    ...activity,
    progressAt: progressAt && cap(progressAt),
    lastEventAt: lastEventAt && cap(lastEventAt),
    firstPromptSinceProgress: prompt && { ...prompt, at: cap(prompt.at) },
    failure: failure && {
      ...failure,
      at: cap(failure.at),
      firstRetryAt: failure.firstRetryAt && cap(failure.firstRetryAt),
    },
    calls: calls.map((call) => ({ ...call, startedAt: cap(call.startedAt) })),
    repeats: repeats && { ...repeats, firstAt: cap(repeats.firstAt) },
  };
}

export function fold(activity: Activity, event: SessionEvent): Activity {
  switch (event.type) {
    case 'prompt':
      return prompted(activity, event);
    case 'reply': {
      const next = { ...progressed(activity, event), replies: counted(activity.replies, event) };
      return event.turn === 'open' || next.calls.length > 0 ? next : { ...turnOver(next), turn: event.turn };
    }
    case 'call':
      return {
        ...progressed(activity, event),
        calls: withEntry(activity.calls, { ...event.call, startedAt: event.at }),
        repeats: activity.repeats?.call === event.call.fingerprint ? activity.repeats : null,
      };
    case 'call-started':
      return {
        ...activity,
        calls: activity.calls.map((call) => (call.id === event.id ? { ...call, startedAt: event.at } : call)),
      };
    case 'result':
      return answered(activity, event);
    case 'attempt':
      return { ...activity, unansweredAttempts: activity.unansweredAttempts + 1 };
    case 'retry':
      // The failed attempt and the one to come, also on clients that do not record attempts.
      return { ...activity, unansweredAttempts: Math.max(2, activity.unansweredAttempts) };
    case 'failure':
      return failed(activity, event);
    case 'turn-ended':
      return turnOver(moved(activity, event.at));
    case 'interrupted':
      return { ...turnOver(moved(activity, event.at)), firstPromptSinceProgress: null, interrupted: true };
    case 'closed':
      return { ...activity, closed: true };
    case 'task-started': {
      const command = activity.calls.find((call) => call.id === event.callId)?.command ?? null;
      return { ...activity, tasks: withEntry(activity.tasks, { ...event.task, command, startedAt: event.at }) };
    }
    case 'task-ended':
      return {
        ...activity,
        tasks: without(activity.tasks, event.id),
        endedTasks: [...activity.endedTasks, event.id].slice(-LIST_LIMIT),
      };
    case 'wake-set':
      return { ...activity, wakes: withEntry(activity.wakes, { ...event.wake, setAt: event.at }) };
    case 'wake-fired':
      return wakeFired(activity, event);
    case 'wake-cancelled':
      return { ...activity, wakes: without(activity.wakes, event.id) };
  }
}

function moved(activity: Activity, at: number): Activity {
  return { ...activity, lastEventAt: latest(activity.lastEventAt, at), closed: false };
}

function turnOver(activity: Activity): Activity {
  return { ...activity, turn: 'ended', calls: [], repeats: null, unansweredAttempts: 0 };
}

function progressed(activity: Activity, { at, stamp = at }: SessionEvent): Activity {
  return {
    ...moved(activity, at),
    progressAt: latest(activity.progressAt, at),
    progressStamp: stamp,
    turn: 'open',
    interrupted: false,
    failure: null,
    firstPromptSinceProgress: null,
    unansweredAttempts: 0,
  };
}

function counted(replies: Activity['replies'], { id, at }: EventOf<'reply'>): Activity['replies'] {
  return replies.lastId === id ? replies : { lastId: id, times: [...replies.times.slice(1 - REPLIES_COUNTED), at] };
}

function prompted(activity: Activity, { at, origin }: EventOf<'prompt'>): Activity {
  const { failure } = activity;
  return {
    ...moved(activity, at),
    turn: 'open',
    calls: [],
    unansweredAttempts: 0,
    promptAt: origin === 'task' ? activity.promptAt : at,
    personPromptAt: origin === 'person' ? at : activity.personPromptAt,
    firstPromptSinceProgress: activity.firstPromptSinceProgress ?? { at, scheduled: origin === 'schedule' },
    failure: failure && { ...failure, firstRetryAt: failure.firstRetryAt ?? at },
    wakes: origin === 'schedule' ? activity.wakes.filter((wake) => !isSpent(wake, at)) : activity.wakes,
  };
}

function failed(activity: Activity, event: EventOf<'failure'>): Activity {
  const { at = event.at, firstRetryAt = null, limit } = activity.failure ?? {};
  // The time spent waiting for a limit to reset is not held against the error that follows.
  const resetAt = limit?.resetAt ?? Infinity;
  const since = resetAt <= event.at && !event.failure.limit ? Math.max(at, resetAt) : at;
  return { ...turnOver(moved(activity, event.at)), failure: { ...event.failure, at: since, firstRetryAt } };
}

function answered(activity: Activity, event: EventOf<'result'>): Activity {
  const { at, id, failedWith } = event;
  const call = activity.calls.find((pending) => pending.id === id);
  const next: Activity = { ...progressed(activity, event), calls: without(activity.calls, id), repeats: null };
  if (!call || failedWith === null) return next;

  const { repeats } = activity;
  if (repeats?.call === call.fingerprint && repeats.failure === failedWith) {
    return { ...next, repeats: { ...repeats, count: repeats.count + 1 } };
  }
  return { ...next, repeats: { call: call.fingerprint, failure: failedWith, tool: call.tool, count: 1, firstAt: at } };
}

function wakeFired(activity: Activity, { at, id, next }: EventOf<'wake-fired'>): Activity {
  const fired = activity.wakes.find((wake) => wake.id === id) ?? activity.wakes.find((wake) => isSpent(wake, at));
  const wakes = without(activity.wakes, fired?.id ?? id);
  if (fired && !fired.recurring) return { ...activity, wakes };
  // A schedule whose creation lies before what was read may not recur, so its next time is no promise.
  return { ...activity, wakes: withEntry(wakes, { ...next, dueAt: fired ? next.dueAt : null, setAt: at }) };
}

function isSpent(wake: Wake, at: number): boolean {
  return !wake.recurring && (wake.dueAt ?? at) <= at + wake.slackMs;
}

function without<Entry extends { id: string }>(list: Entry[], id: string): Entry[] {
  return list.filter((entry) => entry.id !== id);
}

function withEntry<Entry extends { id: string }>(list: Entry[], entry: Entry): Entry[] {
  return [...without(list, entry.id), entry].slice(-LIST_LIMIT);
}
