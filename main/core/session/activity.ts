import { fingerprint } from '../../base/fingerprint.ts';
import { isAfter, latest } from '../../base/time.ts';
import type { Call, SessionEvent, StoppedBy, Task, Wake } from './events.ts';
import { failedAgain, type StandingFailure } from './failure.ts';
import { type LastWords, readLastWords } from './last-words.ts';
import { kindOfNudge, REPLY_MARK } from './nudge-text.ts';
import {
  loopIn,
  NO_REPEATS,
  type Opening,
  type Repeats,
  type Step,
  type Streak,
  stepId,
  withOpeningStep,
  withStep,
} from './repeats.ts';

/** Lists in an activity keep their newest entries only, so that no transcript can grow one without end. */
const LIST_LIMIT = 64;
export const REPLIES_COUNTED = 200;
/** A loop's prompts begin alike, and then name a ticket. */
const PROMPT_START = 32;
const PAUSES_KEPT = 16;

type EventOf<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;

/** The time between two rounds of a loop. */
export interface Pause {
  from: number;
  to: number;
}

/** All that the rules need to know of a transcript, in constant space. */
export interface Activity {
  isHeadless: boolean;
  /** Equal for sessions whose first prompts begin alike. */
  firstPromptId: string | null;
  /** The same for its latest prompt. */
  promptId: string | null;
  /** The pauses after which a program has resumed it with that prompt again, as a `--continue` loop does. */
  pauses: Pause[];
  firstEventAt: number | null;
  calledToolAt: number | null;
  progressAt: number | null;
  /** The last progress as its record has it. It stays the same when the clock does not, so it shows what is new. */
  progressStamp: number;
  /** The last event that began, advanced or ended a turn. */
  lastEventAt: number | null;
  eventStamp: number;
  /** The last prompt that gave new work, which a background task's report does not. */
  promptAt: number | null;
  personPromptAt: number | null;
  personPromptId: string | null;
  firstPromptSinceProgress: { at: number; scheduled: boolean } | null;
  /** The last nudge of ours, as its record dates it. */
  nudgeStamp: number | null;
  /** Set while nudges have started every turn since `progressAt`, and none of those has called a tool. */
  nudged: { progressAt: number | null; isForFault: boolean } | null;
  /** How the last turn ended, while a note of ours has started every turn since, and none of those has called a tool. */
  endedBeforeNote: Pick<Activity, 'lastWords' | 'isGoalMet'> | null;
  /** The turns that a hook has started since the last tool call or typed prompt. */
  hookWakes: number;
  turn: 'open' | 'ended' | 'maybe-ended';
  stepsInTurn: number;
  isScheduledTurn: boolean;
  /** A person ended the last turn. */
  interrupted: boolean;
  /** These four are about how the last turn ended, and go when another begins. */
  lastWords: LastWords | null;
  isGoalMet: boolean;
  stoppedBy: StoppedBy | null;
  continuedIn: string | null;
  /** When the latest replies began. One reply is written as several records. */
  replies: { lastId: string | null; times: number[] };
  failure: StandingFailure | null;
  unansweredAttempts: number;
  calls: (Call & { startedAt: number })[];
  repeats: Repeats;
  opening: Opening;
  tasks: (Task & { startedAt: number; command: string | null })[];
  endedTasks: string[];
  wakes: (Wake & { setAt: number })[];
  /** The client wrote its closing record, and nothing has happened since. */
  closed: boolean;
}

const NOT_ENDED = { lastWords: null, isGoalMet: false, stoppedBy: null, continuedIn: null };

const HANDED_IN: LastWords = { ...readLastWords(''), wording: 'finished' };

export function emptyActivity(): Activity {
  return {
    isHeadless: false,
    firstPromptId: null,
    promptId: null,
    pauses: [],
    firstEventAt: null,
    calledToolAt: null,
    progressAt: null,
    progressStamp: 0,
    lastEventAt: null,
    eventStamp: 0,
    promptAt: null,
    personPromptAt: null,
    personPromptId: null,
    firstPromptSinceProgress: null,
    nudgeStamp: null,
    nudged: null,
    endedBeforeNote: null,
    hookWakes: 0,
    turn: 'ended',
    stepsInTurn: 0,
    isScheduledTurn: false,
    interrupted: false,
    replies: { lastId: null, times: [] },
    failure: null,
    unansweredAttempts: 0,
    calls: [],
    repeats: NO_REPEATS,
    opening: { steps: [], total: 0 },
    tasks: [],
    endedTasks: [],
    wakes: [],
    closed: false,
    ...NOT_ENDED,
  };
}

/** The loop that it is in. One that kept within a turn is over when that turn is. */
export function loopOf({ repeats, turn, stepsInTurn }: Activity): Streak | null {
  const loop = loopIn(repeats);
  return loop && (loop.spansTurns || (turn === 'open' && stepsInTurn > 0)) ? loop : null;
}

/** Whatever a looping session repeats is not progress, and nor is mere talk in reply to a nudge. */
export function progressOf(activity: Activity): number | null {
  const { nudged, progressAt } = activity;
  // A record from the future is dated back, and what came before it with it.
  const workedAt = nudged ? nudged.progressAt && Math.min(nudged.progressAt, progressAt ?? Infinity) : progressAt;
  return loopOf(activity)?.beganAt ?? workedAt;
}

/** Its last prompt came through us, so a turn that fails to start is not a person's Escape. */
export function isPromptedByUs({ nudged, lastWords }: Activity): boolean {
  return nudged !== null || lastWords !== null;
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
    repeats: {
      ...repeats,
      last: repeats.last && { ...repeats.last, at: cap(repeats.last.at) },
      streak: repeats.streak && { ...repeats.streak, beganAt: cap(repeats.streak.beganAt) },
    },
  };
}

export function fold(activity: Activity, event: SessionEvent): Activity {
  switch (event.type) {
    case 'prompt':
      return {
        ...(nudged(activity, event) ?? prompted(activity, event)),
        hookWakes: event.origin === 'person' ? 0 : activity.hookWakes + Number(event.byHook === true),
      };
    case 'turn-started':
      return {
        ...moved(activity, event),
        turn: 'open',
        closed: activity.closed,
        firstPromptSinceProgress: activity.firstPromptSinceProgress ?? { at: event.at, scheduled: false },
      };
    case 'reply':
      return replied(activity, event);
    case 'call':
      return {
        ...progressed(activity, event),
        calls: withEntry(activity.calls, { ...event.call, startedAt: event.at }),
        calledToolAt: event.at,
        nudged: null,
        endedBeforeNote: null,
        hookWakes: 0,
      };
    case 'call-started':
      return {
        ...activity,
        calls: activity.calls.map((call) => (call.id === event.id ? { ...call, startedAt: event.at } : call)),
      };
    case 'call-lost':
      return { ...activity, calls: without(activity.calls, event.id) };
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
      return { ...turnOver(moved(activity, event)), lastWords: event.isComplete ? HANDED_IN : activity.lastWords };
    case 'goal-met':
      return { ...activity, isGoalMet: true };
    case 'stopped':
      return { ...turnOver(moved(activity, event)), stoppedBy: event.by };
    case 'continued-in':
      return { ...turnOver(activity), continuedIn: event.sessionId, closed: true };
    case 'driven':
      return activity.isHeadless === event.isHeadless ? activity : { ...activity, isHeadless: event.isHeadless };
    case 'interrupted':
      return {
        ...turnOver(moved(activity, event)),
        firstPromptSinceProgress: null,
        interrupted: true,
        repeats: NO_REPEATS,
      };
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
    case 'wake-set': {
      const asked = event.wake.dueAt === null ? activity.calls.find(({ id }) => id === event.callId)?.firesAt : null;
      return { ...activity, wakes: withEntry(activity.wakes, { ...event.wake, ...asked, setAt: event.at }) };
    }
    case 'wake-fired':
      return wakeFired(activity, event);
    case 'wake-cancelled':
      return { ...activity, wakes: without(activity.wakes, event.id) };
  }
}

function moved(activity: Activity, { at, stamp = at }: SessionEvent): Activity {
  const firstEventAt = activity.firstEventAt ?? at;
  return { ...activity, firstEventAt, lastEventAt: latest(activity.lastEventAt, at), eventStamp: stamp, closed: false };
}

function turnOver(activity: Activity): Activity {
  return { ...activity, turn: 'ended', calls: [], unansweredAttempts: 0 };
}

function progressed(activity: Activity, event: SessionEvent): Activity {
  const { at, stamp = at } = event;
  return {
    ...moved(activity, event),
    ...NOT_ENDED,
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

function prompted(activity: Activity, event: EventOf<'prompt'>): Activity {
  const { at, origin, text } = event;
  const { failure } = activity;
  const start = text
    .slice(0, 200)
    .replace(/[\d\s]/g, '')
    .slice(0, PROMPT_START);
  const promptId = text ? fingerprint(start) : null;
  const personPromptId = origin === 'person' ? fingerprint(text) : activity.personPromptId;
  return {
    ...moved(activity, event),
    ...NOT_ENDED,
    // A reply that we passed on may start no turn, and what it answers then stands.
    lastWords: text.includes(REPLY_MARK) ? activity.lastWords : null,
    firstPromptId: activity.firstPromptId ?? promptId,
    promptId: origin === 'task' ? activity.promptId : promptId,
    pauses: origin === 'program' && activity.closed ? resumed(activity, promptId, at) : activity.pauses,
    personPromptId,
    nudged: null,
    endedBeforeNote: null,
    // New orders make old steps new. A script that types "continue" again gives none.
    repeats: personPromptId === activity.personPromptId ? activity.repeats : NO_REPEATS,
    stepsInTurn: 0,
    isScheduledTurn: origin === 'schedule' || (origin === 'task' && activity.isScheduledTurn),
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

/** Our own nudge is nobody's prompt, also when it was pasted. How the last turn ended stands until it is answered. */
function nudged(activity: Activity, event: EventOf<'prompt'>): Activity | null {
  const kind = kindOfNudge(event.text);
  if (kind === null) return null;
  const { progressAt, isForFault = false } = activity.nudged ?? { progressAt: activity.progressAt };
  const { lastWords, isGoalMet, failure } = activity;
  const isNote = kind === 'note';
  return {
    ...prompted(activity, { ...event, origin: isNote ? 'task' : 'program' }),
    lastWords,
    endedBeforeNote: isNote && lastWords ? { lastWords, isGoalMet } : null,
    nudgeStamp: isNote ? activity.nudgeStamp : (event.stamp ?? event.at),
    nudged: { progressAt, isForFault: isForFault || kind === 'for-fault' || (isNote && failure !== null) },
  };
}

function resumed(activity: Activity, promptId: string | null, at: number): Pause[] {
  if (promptId !== activity.promptId) return [];
  const { pauses, promptAt, calledToolAt, lastEventAt } = activity;
  return isAfter(promptAt, calledToolAt)
    ? pauses
    : [...pauses, { from: lastEventAt ?? at, to: at }].slice(-PAUSES_KEPT);
}

function replied(activity: Activity, event: EventOf<'reply'>): Activity {
  const { id, at, turn, text } = event;
  const next = { ...progressed(activity, event), replies: counted(activity.replies, event) };
  if (turn === 'open' || next.calls.length > 0) return next;

  const earlierPart = activity.replies.lastId === id ? (activity.lastWords?.text ?? '') : '';
  const lastWords = readLastWords(`${earlierPart}\n${text}`);
  // "Noted" neither takes back a question nor reopens finished work.
  const ended = { ...turnOver(next), turn, lastWords, ...(lastWords.closingLine ? null : activity.endedBeforeNote) };
  const isTalk = turn === 'ended' && activity.stepsInTurn === 0 && text !== '';
  return isTalk ? stepped(ended, { id: stepId('', text, false), at, tool: null, hasFailed: false }) : ended;
}

function failed(activity: Activity, event: EventOf<'failure'>): Activity {
  // One failure may take two records, of which only the first names its cause.
  const known = event.failure.cause === 'unknown' && activity.turn === 'ended' ? activity.failure : null;
  const isIncurable = event.failure.isIncurable ?? known?.isIncurable;
  const failure = failedAgain(activity.failure, { ...(known ?? event.failure), isIncurable }, event.at);
  // The wait for a reset is not time spent repeating.
  return { ...turnOver(moved(activity, event)), failure, repeats: failure.limit ? NO_REPEATS : activity.repeats };
}

function answered(activity: Activity, event: EventOf<'result'>): Activity {
  const { at, id, hasFailed, text, rest = '' } = event;
  const call = activity.calls.find((pending) => pending.id === id);
  const next = { ...progressed(activity, event), calls: without(activity.calls, id), calledToolAt: at };
  if (!call) return next;
  return stepped(next, { id: stepId(call.fingerprint + rest, text, hasFailed), at, tool: call.tool, hasFailed });
}

function stepped(activity: Activity, made: Omit<Step, 'startsTurn' | 'isScheduled'>): Activity {
  const { repeats, opening, stepsInTurn, isScheduledTurn } = activity;
  const step = { ...made, startsTurn: stepsInTurn === 0, isScheduled: isScheduledTurn };
  return {
    ...activity,
    repeats: withStep(repeats, step),
    opening: withOpeningStep(opening, step),
    stepsInTurn: stepsInTurn + 1,
  };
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
