import type { Call, StoppedBy, Task, Wake } from './events.ts';
import type { StandingFailure } from './failure.ts';
import type { LastWords } from './last-words.ts';
import type { LatestStep } from './latest-steps.ts';
import { NO_PROGRESS, type Opening, type Progress } from './results.ts';

export const REPLIES_COUNTED = 200;

export interface Interval {
  from: number;
  to: number;
}

/** All that the rules need to know of a transcript, in constant space. */
export interface Activity {
  isHeadless: boolean;
  /** A server runs it for a caller, which need not be among that server's ancestors. */
  isServed: boolean;
  /** Equal for sessions whose first prompts begin alike. */
  firstPromptId: string | null;
  /** The start of the last prompt that said what to do, masked. It is transcript text, so it is never saved. */
  task: string | null;
  /** Like `firstPromptId`, for its latest prompt. */
  promptId: string | null;
  /** The pauses after which a program has resumed it with that prompt again, as a `--continue` loop does. */
  pauses: Interval[];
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
  /** The last prompt that led to a tool call. */
  workPromptAt: number | null;
  /** The last prompt of any kind. */
  turnBeganAt: number | null;
  personPromptAt: number | null;
  personPromptId: string | null;
  firstPromptSinceProgress: { at: number; scheduled: boolean } | null;
  /** The last nudge of ours, as its record dates it. */
  nudgeStamp: number | null;
  /** Set while nudges have started every turn since `progressAt`, and none of those has called a tool. */
  nudged: { progressAt: number | null; isForFault: boolean } | null;
  /** How the last turn ended, while a note of ours has started every turn since, and none of those has called a tool. */
  endedBeforeNote: Pick<Activity, 'lastWords' | 'isGoalMet'> | null;
  /** How the last turn before this one ended, of those that called a tool or had a closing line. */
  earlierEnding: (Pick<Activity, 'lastWords' | 'isGoalMet'> & { at: number }) | null;
  /** The turns that a hook has started since the last tool call or typed prompt. */
  hookWakes: number;
  turn: 'open' | 'ended' | 'maybe-ended';
  stepsInTurn: number;
  /** What began the turn. A background task's report goes on with what a schedule began. */
  turnOrigin: 'person' | 'program' | 'schedule' | 'task';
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
  /** The open calls. One that was recalled from the state has no `summary`. */
  calls: (Call & { startedAt: number; action: string; summary?: string | undefined })[];
  latestSteps: LatestStep[];
  /** How many calls have had their result, and whether any of those succeeded. */
  callsEnded: number;
  hasCallSucceeded: boolean;
  /** The latest calls and background tasks that are over, and took long enough to have run another agent. */
  waits: Interval[];
  /** What it has left lying since its last prompt: open items of its task list, and subagents that ended or died. */
  sincePrompt: { openItems: number; agentsEnded: number; agentsDied: number };
  /** A fingerprint for each Markdown file that its prompts and calls have lately named. */
  namedFiles: string[];
  compactedAt: number | null;
  /** The schedule that fired last did so far sooner than its period. */
  hasFiredEarly: boolean;
  progress: Progress;
  opening: Opening;
  tasks: (Task & { startedAt: number; command: string | null })[];
  endedTasks: string[];
  wakes: (Wake & { setAt: number })[];
  /** The client wrote its closing record, and nothing has happened since. */
  closed: boolean;
}

export const NOT_ENDED = { lastWords: null, isGoalMet: false, stoppedBy: null, continuedIn: null };

export const NOTHING_LEFT = { openItems: 0, agentsEnded: 0, agentsDied: 0 };

export function emptyActivity(): Activity {
  return {
    isHeadless: false,
    isServed: false,
    firstPromptId: null,
    task: null,
    promptId: null,
    pauses: [],
    firstEventAt: null,
    calledToolAt: null,
    progressAt: null,
    progressStamp: 0,
    lastEventAt: null,
    eventStamp: 0,
    promptAt: null,
    workPromptAt: null,
    turnBeganAt: null,
    personPromptAt: null,
    personPromptId: null,
    firstPromptSinceProgress: null,
    nudgeStamp: null,
    nudged: null,
    endedBeforeNote: null,
    earlierEnding: null,
    hookWakes: 0,
    turn: 'ended',
    stepsInTurn: 0,
    turnOrigin: 'program',
    interrupted: false,
    replies: { lastId: null, times: [] },
    failure: null,
    unansweredAttempts: 0,
    calls: [],
    latestSteps: [],
    callsEnded: 0,
    hasCallSucceeded: false,
    waits: [],
    sincePrompt: NOTHING_LEFT,
    namedFiles: [],
    compactedAt: null,
    hasFiredEarly: false,
    progress: NO_PROGRESS,
    opening: { steps: [], total: 0 },
    tasks: [],
    endedTasks: [],
    wakes: [],
    closed: false,
    ...NOT_ENDED,
  };
}

/** Its last reply or result. Mere talk in reply to a nudge is none. */
export function progressOf({ nudged, progressAt }: Activity): number | null {
  // Capped by `progressAt`, which has been moved back if its record was dated in the future.
  return nudged ? nudged.progressAt && Math.min(nudged.progressAt, progressAt ?? Infinity) : progressAt;
}

/** Its last result. Before its first step, any reply counts. */
export function resultOf(activity: Activity): number | null {
  const [progressAt, { resultAt }] = [progressOf(activity), activity.progress];
  return progressAt && Math.min(progressAt, resultAt ?? Infinity);
}

/** Whether its last prompt came through us. A turn that then fails to start is not a person's Escape. */
export function isPromptedByUs({ nudged, lastWords }: Activity): boolean {
  return nudged !== null || lastWords !== null;
}

/** Moves back to `limit` whatever was dated later, of the times that deadlines count from. */
export function noLaterThan(activity: Activity, limit: number): Activity {
  const cap = (time: number): number => Math.min(time, limit);
  const { progressAt, lastEventAt, firstPromptSinceProgress: prompt, failure, calls, progress } = activity;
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
    progress: {
      ...progress,
      resultAt: progress.resultAt && cap(progress.resultAt),
      last: progress.last && { ...progress.last, at: cap(progress.last.at) },
      failures: progress.failures && { ...progress.failures, since: cap(progress.failures.since) },
    },
  };
}
