import { isDeepStrictEqual } from 'node:util';
import { parse } from 'yaml';
import * as z from 'zod';
import { errorText } from '../base/text.ts';
import { type Edit, editConfig, readWritten } from '../config/editor.ts';
import { CONFIG_LIMIT } from '../config/loading.ts';
import { coerce, complaintText } from '../storage/coerce-settings.ts';
import { commandLine, text } from '../storage/fields.ts';
import type { Places } from '../storage/places.ts';
import { readTextFile } from '../storage/text-file.ts';
import { entryOf, listOf } from '../storage/written-json.ts';

const supervisorSchema = z.object({
  triage: z.object({ command: commandLine.optional(), model: text.optional() }).optional(),
  notify: z.object({ command: commandLine.optional() }).optional(),
});

/** Takes over a `.claude-code-supervisor.yml`. Returns what it changed, and what it left out. */
export function importSupervisor(places: Places, file: string): { changes: string[]; skipped: string[] } {
  const { value, complaints } = coerce(supervisorSchema, readYaml(file), {});
  const { triage, notify } = supervisorSchema.parse(value ?? {});
  const { json } = readWritten(places);
  const edits: Edit[] = [];
  const changes: string[] = [];

  const judge = { type: 'command', ...(triage?.command ? {} : { preset: 'claude' }), ...triage };
  const before = entryOf(json, 'judge');
  if ((triage?.command || triage?.model) && !isDeepStrictEqual(before, judge)) {
    edits.push({ path: ['judge'], value: judge });
    changes.push(`judge ${before ? `(was of type ${entryOf(before, 'type')}) ` : ''}is now ${JSON.stringify(judge)}`);
  }
  const pager = { type: 'command', command: notify?.command };
  const isKnown = listOf(entryOf(json, 'pagers')).some((known) =>
    isDeepStrictEqual(entryOf(known, 'command'), pager.command),
  );
  if (pager.command && !isKnown) {
    edits.push({ path: ['pagers', -1], value: pager });
    changes.push(`pagers has gained ${JSON.stringify(pager)}`);
  }

  if (edits.length > 0) editConfig(places, edits);
  return { changes, skipped: complaints.map(complaintText) };
}

function readYaml(file: string): unknown {
  try {
    const value: unknown = parse(readTextFile(file, CONFIG_LIMIT), { logLevel: 'error' }) ?? {};
    if (typeof value !== 'object' || Array.isArray(value)) throw new Error('holds no settings');
    return value;
  } catch (error) {
    throw new Error(`${file}: ${errorText(error).split('\n')[0]?.replace(/:$/, '')}`);
  }
}
