import { DateTime, SystemZone } from 'luxon';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The newest of some times, of which any may be unknown. */
export function latest(...times: (number | null | undefined)[]): number | null {
  let newest: number | null = null;
  for (const time of times) {
    if (typeof time === 'number' && (newest === null || time > newest)) newest = time;
  }
  return newest;
}

/** Whether the first time is the later. An unknown time is older than every known one. */
export function isAfter(time: number | null | undefined, other: number | null | undefined): boolean {
  return (time ?? -Infinity) > (other ?? -Infinity);
}

/** Rounds a time that is noted at every pass, so that the state need not be saved at every pass. */
export function toTheMinute(time: number): number {
  return time - (time % MINUTE);
}

/** A time in a zone. Naming a locale spares luxon a slow look-up of the system's. */
export function localTime(time: number, zone: string | undefined): DateTime {
  return DateTime.fromMillis(time, { zone: zone ?? 'system', locale: 'en-US' });
}

/** The name of a zone that may be the system's, such as Europe/Berlin. */
export function zoneName(zone?: string | null): string {
  return zone ?? SystemZone.instance.name;
}

export function utcText(time: number): string;
export function utcText(time: number | null): string | null;
export function utcText(time: number | null): string | null {
  // biome-ignore lint/style/noRestrictedGlobals: this reads no clock, and is many times quicker than luxon
  return time === null ? null : new Date(Math.round(time)).toJSON();
}

/** Puts a time into words. */
export type Clock = (time: number) => string;

/** Every pass says the same few times again, and formatting them is slow. */
const knownTexts = new Map<string, string>();
const TEXTS_KEPT = 500;

/** "01:50", with the date when the time alone would mislead. */
export function clockText(time: number, now: number, zone: string | undefined, hour12 = false): string {
  const day = Math.abs(time - now) < 20 * HOUR ? '' : 'ccc d LLL ';
  const format = day + (hour12 ? 'h:mm\u00a0a' : 'HH:mm');
  const key = `${Math.floor(time / MINUTE)} ${zone ?? localTime(time, zone).offset} ${format}`;
  const text = knownTexts.get(key) ?? localTime(time, zone).toFormat(format);
  if (knownTexts.size >= TEXTS_KEPT) knownTexts.clear();
  knownTexts.set(key, text);
  return text;
}

export function durationText(duration: number): string {
  const minutes = Math.round(duration / MINUTE);
  if (duration < MINUTE) return `${Math.max(0, Math.round(duration / SECOND))} s`;
  if (minutes < 60) return `${minutes} min`;
  return minutes % 60 === 0 ? `${minutes / 60} h` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** 15 s, 30 s, 1 min and so on, up to 5 min. */
export function backoff(failures: number): number {
  return Math.min(15 * SECOND * 2 ** (failures - 1), 5 * MINUTE);
}
