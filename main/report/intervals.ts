import { utcText } from '../base/time.ts';
import type { Span } from '../contract/night.ts';

export interface Interval {
  from: number;
  to: number;
}

export function spanOf({ from, to }: Interval): Span {
  return { fromUtc: utcText(from), toUtc: utcText(to) };
}

/** The parts of some intervals that lie before `end`. */
export function before(intervals: Interval[], end: number): Interval[] {
  return intervals.map(({ from, to }) => ({ from, to: Math.min(to, end) })).filter(({ from, to }) => to > from);
}

export function lengthOutside({ from, to }: Interval, gaps: Interval[]): number {
  return gaps.reduce((rest, gap) => rest - Math.max(0, Math.min(to, gap.to) - Math.max(from, gap.from)), to - from);
}
