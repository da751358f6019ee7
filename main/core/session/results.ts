import * as z from 'zod';
import { isAfter, MINUTE } from '../../base/time.ts';
import { deadline, maybeDeadline } from '../model/deadlines.ts';
import type { Policy } from '../policy.ts';
import type { Step } from './steps.ts';

// Whether a run is getting somewhere. Each step adds time to the run's clock, and only a result sets it back to zero.

/** A step is new if it is not among this many of the run's last. */
export const STEPS_REMEMBERED = 256;
/** Of the last 16 steps, 6 must be new for a new one to be a result, and fewer than 8 dead. */
const WINDOW = { steps: 16, newShare: 6 / 16, deadShare: 8 / 16 };
/** One long command must not run the clock out. */
const MOST_FOR_A_STEP = 10 * MINUTE;
const IDENTICAL_FAILURES = 5;
/** After this many new steps in a row, earlier failures no longer shorten a run's time. */
const STEPS_TO_RECOVER = 3;
const [NEW, DEAD, REPEAT, CHAT] = ['n', 'd', 'r', 'c'];

export const progressSchema = z.object({
  /** The ids of the last steps, each followed by a space. */
  seen: z.string().default(''),
  /** A letter for each of the last 16 steps: new, dead, a repeat, or chat that it had not said before. */
  window: z.string().default(''),
  clockMs: z.number().default(0),
  resultAt: maybeDeadline,
  /** The next step is a result whatever it is, as a person has said something new. */
  isPrompted: z.boolean().default(false),
  /** Its last scheduled turn found nothing new, and no step has followed. */
  isPolling: z.boolean().default(false),
  last: z.object({ id: z.string(), at: deadline, tool: z.string().nullable() }).nullable().default(null),
  /** The same call has failed in the same way this many times in a row. */
  failures: z.object({ count: z.number(), since: deadline }).nullable().default(null),
});
export type Progress = z.infer<typeof progressSchema>;

export const NO_PROGRESS: Progress = progressSchema.parse({});

export function withStep(progress: Progress, step: Step): Progress {
  const { seen, last, failures } = progress;
  const { id, at, tool, isEdit, hasFailed, isDead } = step;
  const isKnown = seen.includes(`${id} `);
  const isNew = !isKnown && !hasFailed && !isDead;
  if (step.isPoll && !isNew && !hasFailed && last) return { ...progress, isPolling: true };

  const letter = step.isChat && !isKnown ? CHAT : isNew ? NEW : isDead ? DEAD : REPEAT;
  const window = (progress.window + letter).slice(-WINDOW.steps);
  const isOnTrack = shareOf(NEW, window) >= WINDOW.newShare && shareOf(DEAD, window) < WINDOW.deadShare;
  const isResult = !last || progress.isPrompted || (isNew && (isEdit || isOnTrack));
  const isSameFailure = hasFailed && isDead && last?.id === id && failures;
  return {
    seen: `${seen}${id} `.slice(-STEPS_REMEMBERED * (id.length + 1)),
    window,
    clockMs: isResult || !last ? 0 : progress.clockMs + Math.min(Math.max(0, at - last.at), MOST_FOR_A_STEP),
    resultAt: isResult ? at : progress.resultAt,
    isPrompted: false,
    isPolling: false,
    last: { id, at, tool },
    failures: isSameFailure ? { ...failures, count: failures.count + 1 } : hasFailed ? { count: 1, since: at } : null,
  };
}

/** Counts something outside the run's own steps as a result: a child's, a ticked box, or the owner's Continue. */
export function withResultAt(progress: Progress, at: number | null): Progress {
  if (at === null || !isAfter(at, progress.resultAt)) return progress;
  const clockMs = Math.min(progress.clockMs, Math.max(0, (progress.last?.at ?? at) - at));
  return { ...progress, clockMs, resultAt: at, failures: isAfter(at, progress.last?.at) ? null : progress.failures };
}

/** A run that is going nowhere. It pages at `dueAt`. */
export interface Looping {
  since: number;
  dueAt: number;
  /** `failing` is one call that fails alike each time, `dead` mostly failures or talk, and `repeating` anything else. */
  doing: 'failing' | 'dead' | 'repeating';
}

/** Whether the run was looping at its last step. */
export function loopingIn({ window, clockMs, resultAt, last, failures }: Progress, policy: Policy): Looping | null {
  if (!last || resultAt === null) return null;
  const stall = policy.stallMinutes * MINUTE;
  if (failures && failures.count >= IDENTICAL_FAILURES) {
    const since = Math.max(failures.since, resultAt);
    return { since, dueAt: since + stall, doing: 'failing' };
  }
  const isMostlyDead = shareOf(DEAD, window) >= WINDOW.deadShare && !window.endsWith(NEW.repeat(STEPS_TO_RECOVER));
  // A person may say "yes" to one reply after another, but only a script keeps that up for a whole window.
  const hasDead = window.includes(DEAD) || (window.length === WINDOW.steps && window.includes(CHAT));
  const isDead = isMostlyDead || (hasDead && !window.includes(NEW));
  const limit = Math.min(isDead ? stall : Infinity, policy.inactivityThresholdMinutes * MINUTE);
  const doing = isDead || window.endsWith(CHAT) ? 'dead' : 'repeating';
  return clockMs >= limit ? { since: resultAt, dueAt: last.at - (clockMs - limit), doing } : null;
}

/** A session's first steps, and how many it has made in all. With them a run's clock goes on into its next session. */
export interface Opening {
  steps: Step[];
  total: number;
}

export function withOpeningStep({ steps, total }: Opening, step: Step, isKept: boolean): Opening {
  return { steps: isKept && total < STEPS_REMEMBERED ? [...steps, step] : steps, total: total + 1 };
}

/** What a session's progress would be, had it known the steps of the sessions `before` it. */
export function progressAfter(before: Progress, own: Progress, { steps, total }: Opening): Progress {
  if (own.last === null) return before;
  return total === steps.length && total > 0 ? steps.reduce(withStep, before) : own;
}

function shareOf(letter: string, window: string): number {
  return (window.split(letter).length - 1) / window.length;
}
