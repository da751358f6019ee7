import { fingerprint } from '../../base/fingerprint.ts';

// Progress is something new. A session that only does again what it has just done is going nowhere.

const LOOP_LENGTH = 10;
const IDENTICAL_FAILURES = 5;
/** How many different steps count as "just done". */
const RECENT_STEPS = 16;
const EDGE_LENGTH = 2000;

const TIMES_AND_IDS = new RegExp(
  [
    /\d{4}-\d\d-\d\d(?:T[\d:.]{1,20})?|\b\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,9})?/,
    /(?:\d{1,9}(?:\.\d{1,9})? ?(?:[nµm]?s|m|h|sec(?:ond)?s?|min(?:ute)?s?|hours?)(?![a-z]) ?)+/,
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=\d{0,64}[a-f])[\da-f]{7,64}\b|\b\d{10,19}\b|\b0x[\da-f]{6,16}\b/,
    /\b[a-z]{2,8}_(?=[a-z]{0,40}\d)[a-z\d]{12,40}\b|(?:\bp?id|_id)\b["':=# ]{1,4}[\w-]{1,40}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);
/** Any decimal in a failure may be a timing. In a success it may be a training's loss, which is news. */
const DECIMALS = /\d{1,9}\.\d{1,9}/g;

/** A call with its result, or the reply of a turn that made no call. */
export interface Step {
  /** Equal for steps that differ only in times and ids. */
  id: string;
  at: number;
  /** Null for a reply. */
  tool: string | null;
  hasFailed: boolean;
  startsTurn: boolean;
  /** A scheduled wake-up started its turn. */
  isScheduled: boolean;
}

/** Steps in a row that were nothing new. */
export interface Streak {
  count: number;
  beganAt: number;
  /** Of the last call in it, or the last failing one. */
  tool: string | null;
  hasFailed: boolean;
  spansTurns: boolean;
}

export interface Repeats {
  recent: string[];
  last: { id: string; at: number; failuresRunning: number } | null;
  streak: Streak | null;
}

export const NO_REPEATS: Repeats = { recent: [], last: null, streak: null };

export function stepId(action: string, outcome: string, hasFailed: boolean): string {
  const edges =
    outcome.length > 2 * EDGE_LENGTH ? outcome.slice(0, EDGE_LENGTH) + outcome.slice(-EDGE_LENGTH) : outcome;
  const gist = edges.replace(TIMES_AND_IDS, '');
  return fingerprint(`${action} ${hasFailed} ${hasFailed ? gist.replace(DECIMALS, '') : gist}`);
}

export function withStep(repeats: Repeats, step: Step): Repeats {
  const { recent, last, streak } = repeats;
  const { id, at, tool, hasFailed, startsTurn } = step;
  const isRepeat = recent.includes(id);
  // New words about the same calls change nothing.
  if (tool === null && !isRepeat && streak?.tool) return repeats;

  const failuresRunning = hasFailed ? 1 + (last?.id === id ? last.failuresRunning : 0) : 0;
  const noted = {
    recent: [...recent.filter((other) => other !== id), id].slice(-RECENT_STEPS),
    last: { id, at, failuresRunning },
  };
  const isScheduledPoll = step.isScheduled && !hasFailed && !streak?.hasFailed;
  if (!isRepeat || isScheduledPoll) return { ...noted, streak: null };
  return {
    ...noted,
    streak: {
      count: (streak?.count ?? 0) + 1,
      beganAt: streak?.beganAt ?? (startsTurn ? at : (last?.at ?? at)),
      tool: streak?.hasFailed && !hasFailed ? streak.tool : (tool ?? streak?.tool ?? null),
      hasFailed: hasFailed || (streak?.hasFailed ?? false),
      spansTurns: streak !== null && (streak.spansTurns || startsTurn),
    },
  };
}

/** The streak, once it is long enough to be a loop. */
export function loopIn({ streak, last }: Repeats): Streak | null {
  const isLong = (streak?.count ?? 0) >= LOOP_LENGTH || (last?.failuresRunning ?? 0) >= IDENTICAL_FAILURES;
  return isLong ? streak : null;
}

/** A session's first steps, and how many it has made in all. They let a run's repeats go on into its next session. */
export interface Opening {
  steps: Step[];
  total: number;
}

export function withOpeningStep({ steps, total }: Opening, step: Step): Opening {
  return { steps: total < 2 * RECENT_STEPS ? [...steps, step] : steps, total: total + 1 };
}

/** What a session's repeats would be, had it known those of the session `before` it. */
export function repeatsAfter(before: Repeats, own: Repeats, { steps, total }: Opening): Repeats {
  if (own.last === null) return before;
  if (total === 0) return own;
  const replayed = steps.reduce(withStep, before);
  if (total === steps.length) return replayed;
  const isUnbroken = own.streak && replayed.streak && own.streak.count >= total - steps.length;
  if (!own.streak || !replayed.streak || !isUnbroken) return own;
  const count = replayed.streak.count + total - steps.length;
  return {
    ...own,
    streak: { ...replayed.streak, count, hasFailed: replayed.streak.hasFailed || own.streak.hasFailed },
  };
}
