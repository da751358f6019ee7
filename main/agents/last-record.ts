import fs from 'node:fs';
import { parseJson } from '../system/http.ts';
import { asObject, type Json } from './json.ts';

/** The last whole record of a transcript that has each of these fields, such as `"type":"message"`. */
export async function lastRecord(transcript: string, ...fields: string[]): Promise<Json> {
  let last: unknown;
  for await (const line of (await fs.promises.open(transcript)).readLines()) {
    // Inside a text the quotes would be escaped.
    if (fields.every((field) => line.includes(field))) last = parseJson(line) ?? last;
  }
  return asObject(last);
}
