import { fingerprint } from '../../base/fingerprint.ts';
import { isAfter, latest, MINUTE, SECOND } from '../../base/time.ts';
import { type Activity, type Interval, NOT_ENDED, NOTHING_LEFT, REPLIES_COUNTED } from './activity.ts';
import type { SessionEvent, Wake } from './events.ts';
import { failedAgain } from './failure.ts';
import { type LastWords, readLastWords } from './last-words.ts';
import { stepSummaryOf, withLatestStep } from './latest-steps.ts';
import { filesNamedIn } from './named-files.ts';
import { kindOfNudge, REPLY_MARK } from './nudge-text.ts';
import { promptIdOf } from './prompt-id.ts';
import { withOpeningStep, withResultAt, withStep } from './results.ts';
import { actionOf, type MadeStep, stepOfCall, stepOfTalk } from './steps.ts';

/** Lists in an activity keep their newest entries only, so that no transcript can grow one without end. */
const LIST_LIMIT = 64;
const PAUSES_KEPT = 16;
const SHORTEST_TASK = 24;
const SHORTEST_WAIT = SECOND;
/** A client rounds the time of a wake-up. */
const FIRES_EARLY_BY = 2 * MINUTE;

type EventOf<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;

const HANDED_IN: LastWords = { ...readLastWords(''), wording: 'finished' };

export function fold(activity: Activity, event: SessionEvent): Activity {
  switch (event.type) {
    case 'prompt':
      return {
        ...(nudged(activity, event) ?? prompted(activity, event)),
        task: taskAfter(activity.task, event),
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
        calls: withEntry(activity.calls, {
          startedAt: event.at,
          action: actionOf(event.call, event.input),
          summary: stepSummaryOf(event.call.command ?? event.input),
          ...event.call,
        }),
        namedFiles: withNamedFiles(
          activity.namedFiles,
          event.call.effect === 'edit' ? event.input.slice(0, 1000) : event.input,
        ),
        calledToolAt: event.at,
        workPromptAt: activity.promptAt ?? event.at,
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
      return withResult(activity, event);
    case 'attempt':
      return { ...activity, unansweredAttempts: activity.unansweredAttempts + 1 };
    case 'retry':
      // A retry counts as two attempts, the failed one and the next, since not every client records attempts.
      return { ...activity, unansweredAttempts: Math.max(2, activity.unansweredAttempts) };
    case 'failure':
      return failed(activity, event);
    case 'turn-ended':
      return { ...turnOver(moved(activity, event)), lastWords: event.isComplete ? HANDED_IN : activity.lastWords };
    case 'compacted':
      return { ...activity, compactedAt: event.at };
    case 'task-list':
      return { ...activity, sincePrompt: { ...activity.sincePrompt, openItems: event.open } };
    case 'goal-met':
      return { ...activity, isGoalMet: true };
    case 'stopped':
      return { ...turnOver(moved(activity, event)), stoppedBy: event.by };
    case 'continued-in':
      return { ...turnOver(activity), continuedIn: event.sessionId, closed: true };
    case 'driven': {
      const { isHeadless, isServed = false } = event;
      return activity.isHeadless === isHeadless ? activity : { ...activity, isHeadless, isServed };
    }
    case 'interrupted':
      return {
        ...turnOver(moved(activity, event)),
        firstPromptSinceProgress: null,
        interrupted: true,
        progress: withResultAt(activity.progress, activity.progress.last && event.at),
      };
    case 'closed':
      return { ...activity, closed: true };
    case 'task-started': {
      const { command = null, startedAt = event.at } = activity.calls.find((call) => call.id === event.callId) ?? {};
      return { ...activity, tasks: withEntry(activity.tasks, { ...event.task, command, startedAt }) };
    }
    case 'task-ended':
      return taskEnded(activity, event);
    case 'wake-set': {
      const asked = activity.calls.find(({ id }) => id === event.callId)?.firesAt;
      const timing = event.wake.dueAt === null ? asked : { periodMs: asked?.periodMs };
      return { ...activity, wakes: withEntry(activity.wakes, { ...event.wake, ...timing, setAt: event.at }) };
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
  const promptId = promptIdOf(text);
  const personPromptId = origin === 'person' ? fingerprint(text) : activity.personPromptId;
  return {
    ...moved(activity, event),
    ...NOT_ENDED,
    // Keep the last words if this is the owner's reply that we passed on, since that may fail to start a turn.
    lastWords: text.includes(REPLY_MARK) ? activity.lastWords : null,
    firstPromptId: activity.firstPromptId ?? promptId,
    promptId: origin === 'task' ? activity.promptId : promptId,
    pauses: origin === 'program' && activity.closed ? resumed(activity, promptId, at) : activity.pauses,
    personPromptId,
    turnBeganAt: at,
    earlierEnding: endingToKeep(activity) ?? activity.earlierEnding,
    nudged: null,
    endedBeforeNote: null,
    // Reset the clock only for a new prompt, so that a script which keeps typing "continue" cannot.
    progress:
      personPromptId === activity.personPromptId
        ? activity.progress
        : { ...activity.progress, isPrompted: true, clockMs: 0, failures: null },
    namedFiles: withNamedFiles(activity.namedFiles, text),
    sincePrompt: origin === 'task' ? activity.sincePrompt : NOTHING_LEFT,
    stepsInTurn: 0,
    turnOrigin: origin === 'task' && activity.turnOrigin === 'schedule' ? 'schedule' : origin,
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

/** "Continue", a report and a message of ours leave the task as it was. */
function taskAfter(task: string | null, { origin, text, byHook }: EventOf<'prompt'>): string | null {
  if (origin === 'task' || byHook || kindOfNudge(text) !== null || text.includes(REPLY_MARK)) return task;
  const isNewTask = task === null || (origin !== 'schedule' && text.length >= SHORTEST_TASK);
  return (isNewTask && stepSummaryOf(text)) || task;
}

function endingToKeep(activity: Activity): Activity['earlierEnding'] {
  const { lastWords, isGoalMet, turnBeganAt, calledToolAt, lastEventAt: at } = activity;
  const hasWorked = !isAfter(turnBeganAt, calledToolAt);
  return at !== null && (hasWorked || isGoalMet || lastWords?.closingLine) ? { lastWords, isGoalMet, at } : null;
}

/**
 * Folds in a nudge of ours, which is nobody's prompt even if it was pasted. The last turn's ending stands until it is
 * answered.
 */
function nudged(activity: Activity, event: EventOf<'prompt'>): Activity | null {
  const kind = kindOfNudge(event.text);
  if (kind === null) return null;
  const { progressAt, isForFault = false } = activity.nudged ?? { progressAt: activity.progressAt };
  const { lastWords, isGoalMet, failure } = activity;
  const isNote = kind === 'note';
  return {
    ...prompted(activity, { ...event, origin: isNote ? 'task' : 'program' }),
    lastWords,
    sincePrompt: activity.sincePrompt,
    endedBeforeNote: isNote && lastWords ? { lastWords, isGoalMet } : null,
    nudgeStamp: isNote ? activity.nudgeStamp : (event.stamp ?? event.at),
    nudged: { progressAt, isForFault: isForFault || kind === 'for-fault' || (isNote && failure !== null) },
  };
}

function resumed(activity: Activity, promptId: string | null, at: number): Interval[] {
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
  // After a note of ours, restore the ending from before it: "Noted" neither takes back a question nor reopens work.
  const ended = { ...turnOver(next), turn, lastWords, ...(lastWords.closingLine ? null : activity.endedBeforeNote) };
  // Talk about a background task's report is no step.
  const isTalk = turn === 'ended' && activity.stepsInTurn === 0 && activity.turnOrigin !== 'task';
  return isTalk ? stepped(ended, stepOfTalk(text), stepSummaryOf(lastWords.text), at) : ended;
}

function failed(activity: Activity, event: EventOf<'failure'>): Activity {
  // One failure may take two records, of which only the first names its cause.
  const known = event.failure.cause === 'unknown' && activity.turn === 'ended' ? activity.failure : null;
  const isIncurable = event.failure.isIncurable ?? known?.isIncurable;
  const failure = failedAgain(activity.failure, { ...(known ?? event.failure), isIncurable }, event.at);
  return { ...turnOver(moved(activity, event)), failure };
}

function withResult(activity: Activity, event: EventOf<'result'>): Activity {
  const { at, id, hasFailed, text, rest = '' } = event;
  const call = activity.calls.find((pending) => pending.id === id);
  const next = { ...progressed(activity, event), calls: without(activity.calls, id), calledToolAt: at };
  if (!call) return next;
  const ended = {
    ...next,
    callsEnded: activity.callsEnded + 1,
    hasCallSucceeded: activity.hasCallSucceeded || !hasFailed,
    waits:
      call.effect === 'read' || call.effect === 'edit' ? activity.waits : withWait(activity.waits, call.startedAt, at),
  };
  return stepped(ended, stepOfCall(call, rest + text, hasFailed), call.summary ?? '', at);
}

function stepped(activity: Activity, made: MadeStep, summary: string, at: number): Activity {
  const { progress, opening, stepsInTurn, turnOrigin, hasFiredEarly, isHeadless } = activity;
  const isChat = made.tool === null && !isHeadless && turnOrigin === 'person';
  const step = { at, isPoll: turnOrigin === 'schedule' && !hasFiredEarly, isChat, ...made };
  return {
    ...activity,
    progress: withStep(progress, step),
    opening: withOpeningStep(opening, step, isHeadless),
    latestSteps: withLatestStep(activity.latestSteps, { tool: made.tool, summary, hasFailed: made.hasFailed, at }),
    stepsInTurn: stepsInTurn + 1,
  };
}

function taskEnded(activity: Activity, { id, at, hasDied = false }: EventOf<'task-ended'>): Activity {
  const task = activity.tasks.find((running) => running.id === id);
  const { openItems, agentsEnded, agentsDied } = activity.sincePrompt;
  const isAgent = task?.kind === 'agent';
  return {
    ...activity,
    tasks: without(activity.tasks, id),
    endedTasks: [...activity.endedTasks, id].slice(-LIST_LIMIT),
    waits: task ? withWait(activity.waits, task.startedAt, at) : activity.waits,
    sincePrompt: {
      openItems,
      agentsEnded: agentsEnded + Number(isAgent),
      agentsDied: agentsDied + Number(isAgent && hasDied),
    },
  };
}

function withWait(waits: Interval[], from: number, to: number): Interval[] {
  return to - from < SHORTEST_WAIT ? waits : [...waits, { from, to }].slice(-LIST_LIMIT);
}

function withNamedFiles(known: string[], text: string): string[] {
  const named = filesNamedIn(text);
  return named.length === 0
    ? known
    : [...known.filter((id) => !named.includes(id)), ...new Set(named)].slice(-LIST_LIMIT);
}

function wakeFired(activity: Activity, { at, id: statedId, next }: EventOf<'wake-fired'>): Activity {
  const isDue = (wake: Wake): boolean => (wake.dueAt ?? at) <= at + FIRES_EARLY_BY;
  const fired =
    activity.wakes.find((wake) => wake.id === statedId) ??
    activity.wakes.find((wake) => isSpent(wake, at)) ??
    (statedId === null ? activity.wakes.find(isDue) : undefined);
  const id = statedId ?? fired?.id;
  const wakes = without(activity.wakes, fired?.id ?? '');
  if (id === undefined || fired?.recurring === false) return { ...activity, wakes, hasFiredEarly: false };
  const periodMs = next.periodMs ?? fired?.periodMs;
  // A schedule whose creation lies before what was read may not recur, so its next time is no promise.
  const wake = { ...next, id, recurring: true, periodMs, dueAt: fired ? next.dueAt : null, setAt: at };
  const hasFiredEarly = at - (fired?.setAt ?? -Infinity) < (periodMs ?? 0) / 4;
  return { ...activity, wakes: withEntry(wakes, wake), hasFiredEarly };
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
