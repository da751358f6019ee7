import fs from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { writeFileSync } from 'atomically';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { causeOf } from '../system/files.ts';

// The errors that are thrown here say what is wrong with a file, and read well after its name.

/** Reads UTF-8, or the UTF-16 that a BOM announces. A byte that is neither becomes U+FFFD. */
export function readTextFile(file: string, limit: number): string {
  let stats: fs.Stats;
  try {
    stats = fs.statSync(file);
    if (stats.isFile() && stats.size <= limit) return legacyHookDecode(fs.readFileSync(file));
  } catch (error) {
    throw new Error(`cannot be read: ${causeOf(error)}`);
  }
  throw new Error(stats.isFile() ? `is larger than the limit of ${limit / 1024} KB` : 'is not a file');
}

/** Parses a JSON object as people write it, with comments, trailing commas and invisible NULs or BOMs. */
export function parseObject(written: string): Record<string, unknown> {
  const text = written.replace(/[\0\uFEFF]/g, '');
  if (text.trim() === '') throw new Error('is empty');
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    throw new Error('is nested too deeply');
  }
  const [error] = errors;
  if (error) throw new Error(`line ${text.slice(0, error.offset).split(/\r\n?|\n/).length}: ${explain(error, text)}`);
  if (value === undefined) return {};
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new Error('must hold one JSON object, in { }');
  }
  return value as Record<string, unknown>;
}

function explain({ error, offset }: ParseError, text: string): string {
  const code = printParseErrorCode(error);
  if (code === 'InvalidEscapeCharacter' || code === 'InvalidUnicode')
    return 'a backslash must be doubled, as in "C:\\\\Users"';
  if (/['“”‘’]/.test(text.charAt(offset))) return 'text must stand in straight double quotes';
  if (text.charAt(offset) === '\u00a0') return 'a non-breaking space stands where a plain one belongs';
  if (text.startsWith('```', offset)) return 'a Markdown code fence was pasted in with the JSON';
  return code.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
}

/** Replaces a file in one step, so that a crash leaves the old or the new. A symlink stays one. */
export function replaceFile(file: string, content: string | Buffer, mode?: number): void {
  writeFileSync(file, content, { timeout: 250, ...(mode === undefined ? {} : { mode }) });
}

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** For a file that we can do without. It never throws. */
export function tryWriteJson(file: string, value: unknown, mode?: number): void {
  try {
    replaceFile(file, jsonText(value), mode);
  } catch {
    // The state's own save reports a disk that cannot be written.
  }
}
