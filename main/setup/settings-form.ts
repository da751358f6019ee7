import { join } from 'shlex';
import * as z from 'zod';
import type { Field, SettingsForm } from '../contract.ts';
import { errorText } from '../core/text.ts';
import { readWritten } from '../storage/config-editor.ts';
import { isSecretReference } from '../storage/fields.ts';
import { type Complaint, keyLike, type Path, pathText } from '../storage/lenient.ts';
import type { Places } from '../storage/places.ts';
import { settingsSchema } from '../storage/settings.ts';

type Schema = z.core.JSONSchema.JSONSchema;

export function settingsJsonSchema(): Schema {
  return { ...z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' }), title: 'Session Watchdog settings' };
}

/** Every setting as a field to show, with its error in place. A secret's value never leaves here. */
export function settingsForm(places: Places): SettingsForm {
  try {
    const { json, complaints } = readWritten(places);
    const unknown = complaints.filter(({ text }) => text === 'is not a known setting');
    const notes = unknown.map(({ path, text }) => `${pathText(path)} ${text}`);
    return { file: places.config, fields: fieldsOf(settingsJsonSchema(), json, [], complaints), notes };
  } catch (error) {
    return { file: places.config, fields: [], notes: [errorText(error)] };
  }
}

function fieldsOf(schema: Schema, value: unknown, path: Path, complaints: Complaint[]): Field[] {
  const properties = Object.entries(schema.properties ?? {}).filter(([key]) => key !== 'type');
  return properties.map(([key, inner]) => fieldOf(inner as Schema, entryOf(value, key), [...path, key], complaints));
}

function fieldOf(schema: Schema, value: unknown, path: Path, complaints: Complaint[]): Field {
  const error = complaints.find((complaint) => pathText(complaint.path) === pathText(path))?.text ?? null;
  const common = { path, title: schema.title ?? String(path.at(-1)), error };
  const item = schema.items as Schema | undefined;

  if (schema.oneOf) {
    const written = String(entryOf(value, 'type')).trim().toLowerCase();
    const chosen = schema.oneOf.find((option) => typeOf(option) === written);
    const fields = chosen ? fieldsOf(chosen, value, path, complaints) : [];
    const typeError = value !== undefined && !chosen ? 'has an unknown type' : error;
    return {
      ...common,
      kind: 'variant',
      error: typeError,
      types: schema.oneOf.map(typeOf),
      type: chosen ? written : null,
      fields,
    };
  }
  if (item?.oneOf) {
    const items = listOf(value).map((entry, index) => fieldOf(item, entry, [...path, index], complaints));
    return { ...common, kind: 'items', types: item.oneOf.map(typeOf), items };
  }
  if (schema.type === 'object') return { ...common, kind: 'group', fields: fieldsOf(schema, value, path, complaints) };
  if (schema.type === 'boolean')
    return { ...common, kind: 'switch', on: /^(true|yes|on|1)$/i.test(String(value ?? schema.default).trim()) };
  if (schema.enum) {
    return {
      ...common,
      kind: 'choice',
      options: schema.enum.map(String),
      value: String(value ?? schema.default ?? '').toLowerCase(),
    };
  }
  if (schema.type === 'array')
    return { ...common, kind: 'lines', value: listOf(value).join('\n'), usual: listOf(schema.default).join('\n') };

  const text = Array.isArray(value) ? join(value.map(String)) : String(value ?? '');
  const hasPassword = /:\/\/[^/]*@/.test(text);
  if (schema.writeOnly || hasPassword)
    return { ...common, kind: 'secret', isSet: text !== '', reference: isSecretReference(text) ? text : null };
  const kind = schema.type === 'number' || schema.type === 'integer' ? 'number' : 'text';
  return { ...common, kind, value: text, usual: String(schema.default ?? '') };
}

function typeOf(option: Schema): string {
  return String((option.properties?.type as Schema | undefined)?.const);
}

export function entryOf(owner: unknown, key: string): unknown {
  if (typeof owner !== 'object' || owner === null) return undefined;
  return (owner as Record<string, unknown>)[keyLike(owner, key) ?? key] ?? undefined;
}

export function listOf(value: unknown): unknown[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}
