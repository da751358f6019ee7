import { join } from 'shlex';
import * as z from 'zod';
import { zoneName } from '../base/time.ts';
import type { Field, Option } from '../contract/settings.ts';
import { type Complaint, MEANS_ON } from '../storage/coerce-settings.ts';
import { HOUR_OF_DAY, isSecretReference } from '../storage/fields.ts';
import { entryOf, listOf, type Path, pathText, writtenType } from '../storage/written-json.ts';
import { destinationsOf } from './destinations.ts';
import { USUAL_PAGER_KEYS } from './layout.ts';
import { settingsSchema, TIME_ZONE } from './settings.ts';

type Schema = z.core.JSONSchema.JSONSchema;

export function settingsJsonSchema(): Schema {
  return { ...z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' }), title: 'Session Watchdog settings' };
}

interface FormContext {
  complaints: Complaint[];
  /** Gives a pager, judge or heartbeat its id. */
  identify(path: Path, value: unknown): number;
  /** The one that is being read. */
  entry: number | null;
}

/** Every setting as a field to show, with its error in place. A secret's value never leaves here. */
export function settingsFields(json: unknown, complaints: Complaint[], identify: FormContext['identify']): Field[] {
  return fieldsOf(settingsJsonSchema(), json, [], { complaints, identify, entry: null });
}

function fieldsOf(schema: Schema, value: unknown, path: Path, context: FormContext): Field[] {
  // Hosts are added by connecting to them, and so have a list of their own.
  const properties = Object.entries(schema.properties ?? {}).filter(([key]) => key !== 'type' && key !== 'hosts');
  return properties.map(([key, inner]) => ({
    ...fieldOf(inner as Schema, entryOf(value, key), [...path, key], context),
    isRare: !schema.required?.includes(key) && !USUAL_PAGER_KEYS.includes(key),
  }));
}

function fieldOf(schema: Schema, value: unknown, path: Path, context: FormContext): Field {
  const error = context.complaints.find((complaint) => pathText(complaint.path) === pathText(path))?.text ?? null;
  const title = schema.title ?? String(path.at(-1));
  const common = { path, entry: context.entry, title, hint: schema.description ?? null, error };
  const item = schema.items as Schema | undefined;

  if (schema.oneOf) {
    const written = writtenType(value);
    const chosen = schema.oneOf.find((option) => typeOf(option).value === written);
    const entry = value === undefined ? null : context.identify(path, value);
    return {
      ...common,
      entry,
      kind: 'variant',
      error: value !== undefined && !chosen ? 'has an unknown type' : error,
      types: schema.oneOf.map(typeOf),
      type: chosen ? written : null,
      fields: chosen ? fieldsOf(chosen, value, path, { ...context, entry }) : [],
    };
  }
  if (item?.oneOf) {
    const items = listOf(value).map((entry, index) => fieldOf(item, entry, [...path, index], context));
    const destinations = destinationsOf(listOf(value));
    return {
      ...common,
      kind: 'items',
      types: item.oneOf.map(typeOf),
      items: items.map(numbered).map((field, index) => ({ ...field, destination: destinations[index] ?? '' })),
    };
  }
  if (schema.type === 'object') return { ...common, kind: 'group', fields: fieldsOf(schema, value, path, context) };

  const inForce = String(value ?? schema.default ?? '')
    .trim()
    .toLowerCase();
  if (schema.type === 'boolean') return { ...common, kind: 'switch', on: MEANS_ON.test(inForce) };
  if (schema.enum) return { ...common, kind: 'choice', options: optionsOf(schema), value: inForce };
  if (schema.unit === HOUR_OF_DAY) return { ...common, kind: 'hour', value: inForce };
  if (schema.unit === TIME_ZONE) return { ...common, kind: 'zone', value: String(value ?? ''), usual: zoneName() };
  const unit = typeof schema.unit === 'string' ? schema.unit : null;
  if (schema.type === 'array') {
    const usual = listOf(schema.default).join('\n');
    return { ...common, kind: 'lines', value: listOf(value).join('\n'), usual, unit };
  }

  const text = Array.isArray(value) ? join(value.map(String)) : String(value ?? '');
  if (isSecret(schema, text))
    return { ...common, kind: 'secret', isSet: text !== '', reference: isSecretReference(text) ? text : null };
  const kind = schema.type === 'number' || schema.type === 'integer' ? 'number' : 'text';
  return { ...common, kind, value: text, usual: String(schema.default ?? ''), unit };
}

/** Whether a setting's text must not be shown. Any address may hold a password. */
export function isSecret(schema: Schema, text: string): boolean {
  return schema.writeOnly === true || /:\/\/[^/]*@/.test(text);
}

/** "webhook" and "webhook 2", as pages and the log name them. */
function numbered(item: Field, index: number, items: Field[]): Field {
  const [type, ...earlier] = [item, ...items.slice(0, index)].map(
    (field) => (field.kind === 'variant' && field.type) || 'pager',
  );
  const number = earlier.filter((other) => other === type).length + 1;
  return { ...item, title: number === 1 ? `${type}` : `${type} ${number}` };
}

function optionsOf(schema: Schema): Option[] {
  const labels = listOf(schema.enumDescriptions);
  return listOf(schema.enum).map((value, index) => ({ value: String(value), label: String(labels[index] ?? value) }));
}

function typeOf(option: Schema): Option {
  const { const: value, title } = (option.properties?.type ?? {}) as Schema;
  return { value: String(value), label: title ?? String(value) };
}
