import { groupBy } from '../../base/lists.ts';
import { HOUR, MINUTE } from '../../base/time.ts';

/** A share of a subscription, which starts afresh every so many minutes. */
export interface LimitWindow {
  minutes: number;
  usedPercent: number;
  resetAt: number;
}

/** What a provider said of an account's limits at one time. */
export interface LimitReading {
  at: number;
  windows: LimitWindow[];
}

/** Where a window stands now. */
export interface LimitForecast {
  minutes: number;
  usedPercent: number;
  /** Null if it has reset since its last reading. */
  resetAt: number | null;
  /** When it is used up at the present pace. Null if it resets first, or nothing is using it. */
  runsOutAt: number | null;
}

type Sample = LimitWindow & { at: number };

/** The present pace is that of this much time before the last reading. */
const PACE_SPAN = HOUR;
/** Providers count in whole percents, so a shorter time would make a pace out of one tick. */
const SHORTEST_SPAN = 20 * MINUTE;
const READINGS_APART = 10 * MINUTE;
/** A provider may name the same reset a little differently each time. */
const SAME_RESET = 5 * MINUTE;
const NEARLY_USED_UP = 90;

/** Keeps the newest reading, and a few from the hour before it. */
export function withReading(readings: LimitReading[], reading: LimitReading): LimitReading[] {
  const recent = readings.filter(({ at }) => at < reading.at && reading.at - at <= PACE_SPAN);
  const isLastTooClose = (recent.at(-1)?.at ?? 0) - (recent.at(-2)?.at ?? -Infinity) < READINGS_APART;
  return [...(isLastTooClose ? recent.slice(0, -1) : recent), reading];
}

/** The windows of one account's newest reading, the shortest first. The readings may be of several sessions. */
export function limitForecasts(readings: LimitReading[], now: number): LimitForecast[] {
  const ordered = readings.toSorted((a, b) => a.at - b.at);
  const samples = ordered.flatMap(({ at, windows }) => windows.map((window) => ({ at, ...window })));
  const byLength = groupBy(samples, ({ minutes }) => minutes);
  const newest = ordered.at(-1);
  if (!newest) return [];
  return newest.windows
    .toSorted((a, b) => a.minutes - b.minutes)
    .map((window) => forecastOf({ at: newest.at, ...window }, byLength.get(window.minutes) ?? [], now));
}

/** Whether work may stop at this limit before `nightEndsAt`. A pace can rise, so one that is nearly used up counts. */
export function endangersNight(
  { usedPercent, resetAt, runsOutAt }: LimitForecast,
  now: number,
  nightEndsAt: number,
): boolean {
  const isNearlyUsedUp = usedPercent >= NEARLY_USED_UP && (resetAt ?? now) > now + HOUR;
  return isNearlyUsedUp || (runsOutAt ?? Infinity) < nightEndsAt;
}

function forecastOf(last: Sample, samples: Sample[], now: number): LimitForecast {
  const { minutes, resetAt, at } = last;
  if (resetAt <= now) return { minutes, usedPercent: 0, resetAt: null, runsOutAt: null };
  const usedPercent = Math.min(Math.max(last.usedPercent, 0), 100);
  if (usedPercent === 100) return { minutes, usedPercent, resetAt, runsOutAt: now };
  const pace = now - at > PACE_SPAN ? 0 : paceOf(last, samples);
  const usedUpAt = pace > 0 ? now + Math.round((100 - usedPercent) / pace) : Infinity;
  return { minutes, usedPercent, resetAt, runsOutAt: usedUpAt < resetAt ? usedUpAt : null };
}

/** In percent a millisecond. Without a reading that is old enough, it is the average since the window began empty. */
function paceOf(last: Sample, samples: Sample[]): number {
  const isOldEnough = (at: number): boolean => last.at - at >= SHORTEST_SPAN;
  const first = samples.find(
    ({ at, resetAt }) => isOldEnough(at) && last.at - at <= PACE_SPAN && Math.abs(resetAt - last.resetAt) < SAME_RESET,
  ) ?? { at: last.resetAt - last.minutes * MINUTE, usedPercent: 0 };
  return (last.usedPercent - first.usedPercent) / Math.max(last.at - first.at, SHORTEST_SPAN);
}
