import type { Failure } from './events.ts';

/** The failures since the last progress. `at` is the first of them; cause and limit are the last one's. */
export interface StandingFailure extends Failure {
  at: number;
  firstRetryAt: number | null;
  /** The earliest reset that was promised and has not passed yet, and how many passed in vain. */
  awaitedResetAt: number | null;
  resetsMissed: number;
}

export function failedAgain(before: StandingFailure | null, failure: Failure, at: number): StandingFailure {
  const { cause, limit, isIncurable } = failure;
  const promised = limit?.resetAt ?? null;
  const awaitedResetAt = promised !== null && promised > at ? promised : null;
  if (!before) return { cause, limit, isIncurable, at, firstRetryAt: null, awaitedResetAt, resetsMissed: 0 };

  // The time spent waiting for a limit to reset is not held against the error that follows.
  const resetAt = before.limit?.resetAt ?? Infinity;
  const isMissed = (before.awaitedResetAt ?? Infinity) <= at;
  return {
    cause,
    limit,
    isIncurable,
    at: resetAt <= at && !limit ? Math.max(before.at, resetAt) : before.at,
    firstRetryAt: before.firstRetryAt,
    awaitedResetAt: isMissed ? awaitedResetAt : (before.awaitedResetAt ?? awaitedResetAt),
    resetsMissed: before.resetsMissed + Number(isMissed),
  };
}
