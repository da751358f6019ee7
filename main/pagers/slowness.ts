import { durationText, SECOND } from '../base/time.ts';

/** A third of a request's time limit. */
const SLOW = 5 * SECOND;

/** Words for an answer that was slow, and null for one that was not. */
export function slowness(tookMs: number): string | null {
  return tookMs < SLOW ? null : `it took ${durationText(tookMs)} to answer`;
}
