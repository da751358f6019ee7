import { localTime } from '../../base/time.ts';
import type { Policy } from '../policy.ts';

export interface Span {
  start: number;
  end: number;
}

export type PagingHoursPolicy = Pick<Policy, 'windowStartHour' | 'windowEndHour' | 'timeZone'>;

/** Arithmetic in a named zone is the slowest part of a pass. The system's zone is quick, and may change. */
let lastFound: { key: string; at: number; window: Span } | undefined;

/** The watch window that holds `now`, or else the next one. Null when the window is all day. */
export function comingPagingHours(policy: PagingHoursPolicy, now: number): Span | null {
  const startHour = policy.windowStartHour % 24;
  const endHour = policy.windowEndHour % 24;
  if (startHour === endHour) return null;

  const key = `${startHour} ${endHour} ${policy.timeZone}`;
  const isKnown = policy.timeZone && lastFound?.key === key && lastFound.at <= now && now < lastFound.window.end;
  if (!lastFound || !isKnown)
    lastFound = { key, at: now, window: findPagingHours(startHour, endHour, policy.timeZone, now) };
  return lastFound.window;
}

function findPagingHours(startHour: number, endHour: number, zone: string | undefined, now: number): Span {
  // Calendar arithmetic, so that a night with a clock change is an hour shorter or longer.
  const today = localTime(now, zone).startOf('day');
  const at = (days: number, hour: number): number => today.plus({ days }).set({ hour }).toMillis();
  const crossesMidnight = endHour < startHour;
  for (let endDay = 0; ; endDay++) {
    const end = at(endDay, endHour);
    if (end <= now) continue;
    const start = at(crossesMidnight ? endDay - 1 : endDay, startHour);
    if (start < end) return { start, end };
  }
}

/** The first time after `now` that the local clock shows this hour and minute. */
export function nextTimeOfDay(hour: number, minute: number, zone: string | undefined, now: number): number {
  const today = localTime(now, zone).set({ hour, minute, second: 0, millisecond: 0 });
  return (today.toMillis() > now ? today : today.plus({ days: 1 }).set({ hour, minute })).toMillis();
}
