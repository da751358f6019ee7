import * as z from 'zod';
import { plainLine } from '../base/text.ts';
import { type Complaint, complaintText, parseWritten } from '../storage/coerce-settings.ts';
import { isSecretReference } from '../storage/fields.ts';
import type { Places } from '../storage/places.ts';
import { entryOf, isWithin, keyLike, listOf, type Path, valueAt, writtenType } from '../storage/written-json.ts';
import { type Edit, previewEdits, readWritten, SettingRefused } from './editor.ts';
import { isSecret, settingsJsonSchema } from './form.ts';
import type { Settings } from './settings.ts';

// Settings by their dotted keys, such as `pagers.0.topic`. All that is known of them here comes from the schema.

type Schema = z.core.JSONSchema.JSONSchema;

const MASK = '[secret]';

/** The value in force, with its secrets masked. Undefined for a setting that has none. The empty key gives all. */
export function valueOfKey(settings: Settings, key: string): unknown {
  const { path, schema } = findSetting(key, settings);
  return masked(valueAt(settings, path), schema);
}

/** The edit that sets a key to what was typed, or without that unsets it. */
export function editOfKey(places: Places, key: string, typed?: string): Edit {
  const { path, schema } = findSetting(key, readWritten(places).json);
  if (path.length === 0) throw new Error('Name a setting, such as nudge.enabled.');
  if (typed?.includes(MASK)) throw new SettingRefused({ path, text: `holds ${MASK} where the real secret belongs` });
  return { path, value: typed === undefined ? undefined : parseTyped(typed, schema, path) };
}

/**
 * Throws if an edit would bring a mistake into the file. Only an entry that is new, or not yet whole, may be filled in
 * key by key: what that still lacks is returned.
 */
export function checkEdit(places: Places, edit: Edit): Complaint[] {
  const before = readWritten(places);
  const entry = edit.path.slice(0, -1);
  const leavesEntryOut = ({ path, text }: Complaint): boolean =>
    isWithin(path, entry) && (text === 'is missing' || path.length === entry.length);
  const isUnfinished =
    entry.length > 0 && (valueAt(before.json, entry) === undefined || before.complaints.some(leavesEntryOut));
  const isNew = (complaint: Complaint): boolean =>
    !before.complaints.map(complaintText).includes(complaintText(complaint));
  // The entries after a removed one move up, with their mistakes.
  const movesEntries = edit.value === undefined && typeof edit.path.at(-1) === 'number';
  const { complaints } = previewEdits(places, [edit]);
  const refusal = complaints.find((complaint) => {
    if (movesEntries) return isNew(complaint) && complaint.path.length <= entry.length;
    return isWithin(complaint.path, edit.path) || (isNew(complaint) && !(isUnfinished && leavesEntryOut(complaint)));
  });
  if (refusal) throw new SettingRefused(refusal);
  return isUnfinished ? complaints.filter(leavesEntryOut) : [];
}

/** `json` says how long each list is, and which type each entry has. The index after a list's last adds an entry. */
function findSetting(key: string, json: unknown): { path: Path; schema: Schema } {
  const path: Path = [];
  let schema = settingsJsonSchema();
  // Messages write `pagers[0].topic`, so that is taken too.
  for (const word of key.split(/[.[\]]/).filter(Boolean)) {
    const owner = valueAt(json, path);
    const found = childOf(schema, owner, word);
    if (!found) {
      const needsType = schema.oneOf && entryOf(owner, 'type') === undefined;
      const advice = needsType ? `. Set ${[...path, 'type'].join('.')} first` : '';
      throw new Error(`${plainLine(key, 80)} is not a known setting${advice}.`);
    }
    const { length } = listOf(owner);
    if (typeof found.step === 'number' && found.step > length)
      throw new Error(`${[...path, word].join('.')} is past the end of its list, where the next is ${length}.`);
    path.push(found.step);
    schema = found.schema;
  }
  return { path, schema };
}

function childOf(schema: Schema, value: unknown, word: string): { step: Path[number]; schema: Schema } | undefined {
  for (const { items, properties = {} } of formsOf(schema, value)) {
    if (items && /^\d+$/.test(word)) return { step: Number(word), schema: items as Schema };
    const step = keyLike(properties, word);
    if (step) return { step, schema: properties[step] as Schema };
  }
  return undefined;
}

/** The forms that a value may take. Of those that are told apart by `type`, it has only the one that it names. */
function formsOf(schema: Schema, value: unknown): Schema[] {
  const type = writtenType(value);
  const named = schema.oneOf?.find(({ properties }) => (properties?.type as Schema | undefined)?.const === type);
  if (schema.oneOf) return [named ?? { type: 'object', properties: { type: { type: 'string' } } }];
  return schema.anyOf ?? [schema];
}

/** Text that does not fit stays text, for the schema to refuse in its own words. */
function parseTyped(typed: string, schema: Schema, path: Path): unknown {
  const takes = (...types: string[]): boolean =>
    formsOf(schema, undefined).some(({ type }) => types.includes(`${type}`));
  if (takes('array', 'object') && /^\s*[[{]/.test(typed)) {
    try {
      return JSON.parse(typed);
    } catch {
      // The parser's own message would quote the value, which may hold a secret.
      throw new SettingRefused({ path, text: 'is not valid JSON. In a shell, put single quotes around it' });
    }
  }
  if (schema.type === 'array') return [typed];
  if (takes('boolean')) return parseWritten(z.boolean(), typed) ?? typed;
  if (takes('number', 'integer')) return parseWritten(z.number(), typed) ?? typed;
  return typed;
}

function masked(value: unknown, schema: Schema): unknown {
  if (typeof value === 'string') return isSecret(schema, value) && !isSecretReference(value) ? MASK : value;
  if (typeof value !== 'object' || value === null) return value;
  const inner = (item: unknown, word: string | number): unknown =>
    masked(item, childOf(schema, value, `${word}`)?.schema ?? {});
  if (Array.isArray(value)) return value.map(inner);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item, key)]));
}
