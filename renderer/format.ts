import type { SessionState } from '../main/contract/snapshot.ts';
import type { View } from '../main/contract/view.ts';

type Clock = Pick<View, 'locale' | 'hour12' | 'snapshot'>;

function format(time: string | number, { locale, snapshot }: Clock, options: Intl.DateTimeFormatOptions): string {
  return new Date(time).toLocaleString(locale, { ...options, timeZone: snapshot.timeZone ?? undefined });
}

export function timeText(time: string | number, clock: Clock): string {
  const hours = clock.hour12
    ? ({ hour: 'numeric', hourCycle: 'h12' } as const)
    : ({ hour: '2-digit', hourCycle: 'h23' } as const);
  return format(time, clock, { ...hours, minute: '2-digit' });
}

/** An hour of any day, such as 22. */
export function hourText(hour: number, clock: Clock): string {
  return timeText(hour * 3_600_000, { ...clock, snapshot: { ...clock.snapshot, timeZone: 'UTC' } });
}

export function dayText(time: string, clock: Clock): string {
  return format(time, clock, { weekday: 'short', day: 'numeric', month: 'short' });
}

/** A time, with its day if that is not obvious. */
export function whenText(utc: string, clock: Clock): string {
  const isNear = Math.abs(Date.parse(utc) - Date.now()) < 20 * 3_600_000;
  return isNear ? timeText(utc, clock) : `${dayText(utc, clock)}, ${timeText(utc, clock)}`;
}

export function minutesText(minutes: number): string {
  const [hours, rest] = [Math.floor(Math.round(minutes) / 60), Math.round(minutes) % 60];
  return hours === 0 ? `${rest} min` : rest === 0 ? `${hours} h` : `${hours} h ${rest} min`;
}

export function agoText(utc: string): string {
  const minutes = (Date.now() - Date.parse(utc)) / 60_000;
  return minutes < 1 ? 'just now' : `${minutesText(minutes)} ago`;
}

type Tone = 'good' | 'slow' | 'bad' | 'asleep' | 'still';

export const TONES: Record<SessionState, Tone> = {
  working: 'good',
  retrying: 'slow',
  waiting: 'slow',
  limited: 'slow',
  stalled: 'bad',
  looping: 'bad',
  failed: 'bad',
  crashed: 'bad',
  sleeping: 'asleep',
  idle: 'still',
  exited: 'still',
};
