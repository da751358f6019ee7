/**
 * A parsed value takes far more memory than its text: a 30 MB line of `{},` needs gigabytes. Real records are large
 * because of their texts, which cost no more than their length, so it is values that are limited.
 */
const MOST_VALUES = 50_000;
const MOST_RECORDS = 32;
/** Whatever lies deeper counts towards the list or object at this depth. */
const DEEPEST = 64;

/** The JSON objects on a line. A crash can leave half a record, or a run of NULs, in front of a whole one. */
export function recordsOn(line: string): unknown[] {
  const whole = parseObject(line);
  if (whole) return [whole];

  const found: unknown[] = [];
  for (let end = line.length, tries = 0; end > 0 && tries < MOST_RECORDS; tries++) {
    const pieceStart = line.lastIndexOf('\0', end - 1) + 1;
    const piece = line.slice(pieceStart, end).trimEnd();
    const start = piece.endsWith('}') ? startOfLastObject(piece) : -1;
    const record = start < 0 ? null : parseObject(piece.slice(start));
    if (record) found.push(record);
    end = pieceStart + (record ? start : 0);
    while (line[end - 1] === '\0') end -= 1;
  }
  return found.reverse();
}

function parseObject(text: string): unknown {
  const trimmed = text.trim();
  if (!trimmed.startsWith('{') || !trimmed.endsWith('}')) return null;
  try {
    return JSON.parse(trimmed.length > 2 * MOST_VALUES ? thinned(trimmed) : trimmed);
  } catch {
    return null;
  }
}

/**
 * Empties the innermost lists and objects that hold too many values, so that the rest of the record is still read.
 * Gives no text for what is not one whole object.
 */
function thinned(text: string): string {
  const open: { start: number; valuesBefore: number }[] = [];
  const cuts: { start: number; end: number }[] = [];
  let [values, depth] = [0, 0];
  for (let index = 0; index < text.length; index++) {
    const letter = text[index];
    if (letter === '"') index = endOfString(text, index);
    else if (letter === ',') values += 1;
    else if (letter === '{' || letter === '[') {
      values += 1;
      if (++depth <= DEEPEST) open.push({ start: index + 1, valuesBefore: values });
    } else if ((letter === '}' || letter === ']') && depth-- <= DEEPEST) {
      const { start = 0, valuesBefore = 0 } = open.pop() ?? {};
      if (depth === 0 && index < text.length - 1) return '';
      if (values - valuesBefore <= MOST_VALUES) continue;
      while ((cuts.at(-1)?.start ?? 0) > start) cuts.pop();
      cuts.push({ start, end: index });
      values = valuesBefore;
    }
  }
  if (depth !== 0) return '';
  return [...cuts, undefined].map((cut, index) => text.slice(cuts[index - 1]?.end, cut?.start)).join('');
}

function endOfString(text: string, start: number): number {
  let end = text.indexOf('"', start + 1);
  while (end >= 0 && isEscaped(text, end)) end = text.indexOf('"', end + 1);
  return end < 0 ? text.length : end;
}

/**
 * Where the last whole object on a line begins. It reads backwards, since what stands in front may have broken off
 * inside a string.
 */
function startOfLastObject(text: string): number {
  let depth = 0;
  let inString = false;
  for (let index = text.length - 1; index >= 0; index--) {
    const letter = text[index];
    if (letter === '"' && !isEscaped(text, index)) inString = !inString;
    else if (!inString && letter === '}') depth += 1;
    else if (!inString && letter === '{' && --depth === 0) return index;
  }
  return -1;
}

function isEscaped(text: string, index: number): boolean {
  let backslashes = 0;
  while (text[index - backslashes - 1] === '\\') backslashes += 1;
  return backslashes % 2 === 1;
}
