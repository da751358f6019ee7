import fs from 'node:fs';
import { errorCode } from '../../system/files.ts';
import { recordsOn } from './json-records.ts';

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
  return position > cursor.offset ? readText(file, cursor.offset, position) : '';
}

/** The bytes from `start` to the end of a file, valid until the next read. Null if they are many, or cannot be read. */
export function peekRest(path: string, start: number): Buffer | null {
  let file: number | undefined;
  try {
    // A pipe that has taken the file's place must not block.
    file = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const length = fs.readSync(file, chunk, 0, CHUNK, start);
    return length < CHUNK ? chunk.subarray(0, length) : null;
  } catch {
    return null;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

export function readText(file: number, start: number, end: number, encoding: BufferEncoding = 'utf8'): string {
  const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
  return bytes.toString(encoding, 0, bytes.length && fs.readSync(file, bytes, 0, bytes.length, start));
}

/** A part of a file that is not open. Empty if it cannot be read. */
export function readPart(path: string, start: number, end: number): string {
  return partOrNull(path, start, end) ?? '';
}

/** A file that is gone is empty. */
function partOrNull(path: string, start: number, end: number): string | null {
  let file: number | undefined;
  try {
    file = fs.openSync(path, 'r');
    return readText(file, start, end);
  } catch (error) {
    return errorCode(error) === 'ENOENT' ? '' : null;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

/** Null if the first line is no record or cannot be read, and undefined while it is being written. */
export function firstRecord(path: string): unknown {
  const start = partOrNull(path, 0, CHUNK);
  if (start === null) return null;
  const [line = ''] = start.split('\n', 1);
  return recordsOn(line)[0] ?? (line === start && Buffer.byteLength(start) < CHUNK ? undefined : null);
}
