import fs from 'node:fs';

/** Real lines reach a few megabytes. A longer one is skipped without being held. */
export const LINE_LIMIT = 32 * 1024 * 1024;
const CHUNK = 256 * 1024;
const NEWLINE = 0x0a;

/** One buffer serves every reader: nothing is kept in it across a `yield`. */
const chunk = Buffer.allocUnsafe(CHUNK);

export interface Cursor {
  /** The first byte that has not been dealt with. */
  offset: number;
  /** The offset lies inside a line that is being skipped. */
  skipping: boolean;
}

/**
 * Hands over each whole line from the cursor up to `end`, and moves the cursor past it. Yields after each chunk.
 * Returns the unfinished last line, which stays ahead of the cursor.
 */
export function* readLines(
  file: number,
  cursor: Cursor,
  end: number,
  onLine: (line: string) => void,
): Generator<void, string> {
  let position = cursor.offset;
  while (position < end) {
    const bytes = chunk.subarray(0, fs.readSync(file, chunk, 0, Math.min(CHUNK, end - position), position));
    if (bytes.length === 0) break;

    for (let stop = bytes.indexOf(NEWLINE); stop >= 0; stop = bytes.indexOf(NEWLINE, stop + 1)) {
      const start = cursor.offset - position;
      if (!cursor.skipping && stop - start <= LINE_LIMIT) {
        // A line that began in an earlier chunk is read again, now that its length is known.
        onLine(start >= 0 ? bytes.toString('utf8', start, stop) : readText(file, cursor.offset, position + stop));
      }
      cursor.offset = position + stop + 1;
      cursor.skipping = false;
    }
    position += bytes.length;
    if (cursor.skipping || position - cursor.offset > LINE_LIMIT) {
      cursor.offset = position;
      cursor.skipping = true;
    }
    yield;
  }
  return readText(file, cursor.offset, position);
}

export function readText(file: number, start: number, end: number, encoding: BufferEncoding = 'utf8'): string {
  const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
  return bytes.toString(encoding, 0, bytes.length && fs.readSync(file, bytes, 0, bytes.length, start));
}

/** The JSON objects on a line. A crash can leave half a record, or a run of NULs, in front of a whole one. */
export function recordsOn(line: string): unknown[] {
  const whole = parseObject(line);
  if (whole) return [whole];

  return line.split(/\0+/).flatMap((piece) => {
    const found: unknown[] = [];
    for (let rest = piece.trimEnd(); rest.endsWith('}'); ) {
      const start = startOfLastObject(rest);
      const record = start < 0 ? null : parseObject(rest.slice(start));
      if (!record) break;
      found.push(record);
      rest = rest.slice(0, start).trimEnd();
    }
    return found.reverse();
  });
}

function parseObject(text: string): unknown {
  const trimmed = text.trim();
  if (!trimmed.startsWith('{') || !trimmed.endsWith('}')) return null;
  try {
    return JSON.parse(trimmed);
  } catch {
    return null;
  }
}

/** Reads backwards, since whatever stands in front may have broken off inside a string. */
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
