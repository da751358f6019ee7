import { type DateTime, IANAZone } from 'luxon';
import { localTime } from '../base/time.ts';
import { asTime } from './json.ts';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
const MONTH_NAME = `(?<month>${MONTHS.join('|')})[a-z]*\\.?`;

const EPOCH = /\|(\d{10,13})\b/;
const RESET_CLAUSE = /\b(?:resets?|try again)\b(.*)/is;
const ISO_DATE = /(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)/;
const MONTH_FIRST = new RegExp(`\\b${MONTH_NAME} (?<day>\\d{1,2})(?![\\d:]|\\s*[ap]m)`, 'i');
const DAY_FIRST = new RegExp(`\\b(?<day>\\d{1,2}) ${MONTH_NAME}`, 'i');
const WEEKDAY = new RegExp(`\\b(${WEEKDAYS.join('|')})(?:[a-z]*day)?\\b`, 'i');
const TWELVE_HOUR = /(?<!\d)(?<hour>\d{1,2})(?::(?<minute>\d\d))?\s*(?<half>[ap])\.?m\b/i;
const TWENTY_FOUR_HOUR = /(?<!\d)(?<hour>\d{1,2}):(?<minute>\d\d)/;
const ZONE = /\(([A-Za-z_]+(?:\/[\w+-]+)+)\)|\b(UTC|GMT)\b|\d(Z)\b/;
const RELATIVE = /^\s*in\s+~?(?:(\d+)\s*d[a-z]*,?\s*)?(?:(\d+)\s*h[a-z]*,?\s*)?(?:(\d+)\s*m)?/i;

/**
 * The reset time in a usage-limit message: the first such time after the record was written, so that "resets 3am"
 * read at 03:10 is overdue. A time without a zone is in the client's, which is taken to be this machine's.
 */
export function resetTimeIn(text: string, writtenAt: number, clientZone?: string): number | null {
  const epoch = EPOCH.exec(text)?.[1];
  if (epoch) return asTime(Number(epoch));
  const clause = RESET_CLAUSE.exec(text)?.[1]?.slice(0, 120);
  if (!clause) return null;

  const [, days, hours, minutes] = RELATIVE.exec(clause) ?? [];
  if (days || hours || minutes) {
    return asTime(writtenAt + ((Number(days ?? 0) * 24 + Number(hours ?? 0)) * 60 + Number(minutes ?? 0)) * 60_000);
  }

  const [, named, universal, zulu] = ZONE.exec(clause) ?? [];
  if (named && !IANAZone.isValidZone(named)) return null;
  const written = localTime(writtenAt, named ?? (universal || zulu ? 'utc' : clientZone));
  const time = timeOfDay(clause);
  if (!time) return null;
  const matches = dayTest(clause.replace(ZONE, ''));
  for (let ahead = 0; ahead <= 366; ahead++) {
    const day = written.plus({ days: ahead });
    const reset = matches(day) ? day.set({ ...time, second: 0, millisecond: 0 }).toMillis() : 0;
    if (reset > writtenAt) return reset;
  }
  return null;
}

function timeOfDay(clause: string): { hour: number; minute: number } | null {
  const { hour, minute = 0, half } = (TWELVE_HOUR.exec(clause) ?? TWENTY_FOUR_HOUR.exec(clause))?.groups ?? {};
  if (hour === undefined || Number(hour) > (half ? 12 : 23) || Number(minute) > 59) return null;
  const afternoon = half?.toLowerCase() === 'p' ? 12 : 0;
  return { hour: half ? (Number(hour) % 12) + afternoon : Number(hour), minute: Number(minute) };
}

function dayTest(clause: string): (day: DateTime) => boolean {
  const date = (ISO_DATE.exec(clause) ?? MONTH_FIRST.exec(clause) ?? DAY_FIRST.exec(clause))?.groups;
  if (date?.month) {
    const month = Number(date.month) || MONTHS.indexOf(date.month.toLowerCase()) + 1;
    return (day) => day.month === month && day.day === Number(date.day) && day.year === Number(date.year ?? day.year);
  }
  const weekday = WEEKDAY.exec(clause)?.[1];
  return weekday ? (day) => day.weekday === WEEKDAYS.indexOf(weekday.toLowerCase()) + 1 : () => true;
}
