const HOUR = /^(\d{1,2})(?:[:.h]?00)?\s*(?:([ap])\.?m\.?|h)?$/i;

/** Reads "23-7", "23:00 to 07:00" or "11pm - 7am". Throws unless it is two whole hours. */
export function parseSleepHours(typed: string): [start: number, end: number] {
  const [start, end, ...more] = typed
    .trim()
    .split(/\s*(?:\p{Pd}|to|until)\s*/iu)
    .map(hourOf);
  if (start === undefined || end === undefined || more.length > 0)
    throw new Error('Give two whole hours, such as 23-7 or 11pm-7am.');
  return [start, end];
}

function hourOf(text: string): number | undefined {
  const [, digits, half] = HOUR.exec(text) ?? [];
  const hour = Number(digits);
  if (!half) return hour <= 24 ? hour : undefined;
  return hour <= 12 ? (hour % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : undefined;
}
