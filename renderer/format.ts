import type { SessionState } from '../main/contract/snapshot.ts';
import type { View } from '../main/contract/view.ts';

const HOUR = 3_600_000;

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
  return timeText(hour * HOUR, { ...clock, snapshot: { ...clock.snapshot, timeZone: 'UTC' } });
}

export function dayText(time: string | number, clock: Clock): string {
  return format(time, clock, { weekday: 'short', day: 'numeric', month: 'short' });
}

/** A time, with its day if that is not obvious. */
export function whenText(utc: string, clock: Clock): string {
  const isNear = Math.abs(Date.parse(utc) - Date.now()) < 20 * HOUR;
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

/** Such as "12 nights since Mon 1 Jun". A night lasts from noon to noon, however often it was armed. Newest first. */
export function nightsText(startsUtc: string[], clock: Clock): string {
  const evenings = new Set(startsUtc.map((utc) => dayText(Date.parse(utc) - 12 * HOUR, clock)));
  if (evenings.size === 1) return `Armed ${startsUtc.length} times in one night`;
  return `${evenings.size} nights since ${[...evenings].at(-1)}`;
}

/** Dollars exactly as the phone and the command line give them. `Intl` rounds some halves the other way. */
export function dollarText(usd: number): string {
  return `$${usd > 0 && usd < 0.01 ? Number(usd.toPrecision(2)) : usd.toFixed(2)}`;
}

/** The noun for a count, such as "page" or "pages". */
export function plural(count: number, noun: string): string {
  return count === 1 ? noun : `${noun}s`;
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
