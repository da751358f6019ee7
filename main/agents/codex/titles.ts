import fs from 'node:fs';
import path from 'node:path';
import { asObject, asText } from '../json.ts';

/** A session's title. Titles are kept apart from the transcripts, a line for each change. */
export function titleOf(root: string, sessionId: string): string | null {
  try {
    const index = fs.readFileSync(path.join(root, '..', 'session_index.jsonl'));
    const at = index.lastIndexOf(`"${sessionId}"`);
    if (at < 0) return null;
    const [line = ''] = index.toString('utf8', index.lastIndexOf('\n', at) + 1, at + 4096).split('\n');
    return asText(asObject(JSON.parse(line)).thread_name);
  } catch {
    return null;
  }
}
