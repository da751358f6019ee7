import * as z from 'zod';
import { keyLike, listOf, type Path, pathText, writtenType } from './written-json.ts';

type Schema = z.core.$ZodType;
type Plain = Record<string, unknown>;

export interface Complaint {
  path: Path;
  text: string;
}

/** The ways in which people write `true`. */
export const MEANS_ON = /^(true|yes|on|1)$/;

const essentials = new WeakSet<Schema>();

/** Marks a field whose default would be unsafe in place of a mistake. When it is wrong, its whole section is. */
export function essential<Field extends Schema>(field: Field): Field {
  essentials.add(field);
  return field;
}

export function complaintText({ path, text }: Complaint): string {
  return `${pathText(path)} ${text}`;
}

/**
 * Brings a hand-written value into the form that `schema` wants: keys and choices in any case, "120" for 120, one item
 * for a list. A part that is still wrong is reported and falls back alone, to its part of `lastGood` or to nothing.
 */
export function coerce(
  schema: Schema,
  written: unknown,
  lastGood?: unknown,
): { value: unknown; complaints: Complaint[] } {
  const complaints: Complaint[] = [];
  return { value: coercePart(schema, written, lastGood, complaints, []), complaints };
}

/** A hand-written value with its defaults, or undefined if too much is wrong with it. */
export function parseWritten<Value>(schema: z.ZodType<Value>, written: unknown): Value | undefined {
  return schema.safeParse(coerce(schema, written).value).data;
}

function coercePart(schema: Schema, value: unknown, lastGood: unknown, complaints: Complaint[], path: Path): unknown {
  if (value === null || value === undefined) return undefined;
  const earlier = complaints.length;
  const coerced = reshape(unwrap(schema), value, lastGood, complaints, path);
  const [issue] = z.safeParse(schema, coerced, { error: explain }).error?.issues ?? [];
  if (!issue) return coerced;

  const at = [...path, ...(issue.path as Path)];
  const isReported = complaints.slice(earlier).some((complaint) => pathText(complaint.path) === pathText(at));
  if (!isReported) complaints.push({ path: at, text: issue.message });
  // When one pager is removed, another moves up into its place in the list.
  const isOtherKind =
    isPlain(coerced) &&
    isPlain(lastGood) &&
    pathText(at) !== pathText([...path, 'type']) &&
    coerced.type !== lastGood.type;
  if (lastGood !== undefined && !isOtherKind && z.safeParse(schema, lastGood).success) return lastGood;
  return essentials.has(unwrap(schema)) ? coerced : undefined;
}

function unwrap(schema: Schema): Schema {
  const isWrapper =
    schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional;
  return isWrapper ? unwrap(schema.def.innerType) : schema;
}

function reshape(schema: Schema, value: unknown, lastGood: unknown, complaints: Complaint[], path: Path): unknown {
  if (schema instanceof z.ZodDiscriminatedUnion && isPlain(value)) {
    const type = writtenType(value);
    const option = schema.options.find((option) => (option as z.ZodObject).shape.type.safeParse(type).success);
    const sameKind = isPlain(lastGood) && lastGood.type === type ? lastGood : undefined;
    return option ? reshape(option, value, sameKind, complaints, path) : value;
  }
  if (schema instanceof z.ZodObject && isPlain(value)) {
    return reshapeObject(schema, value, isPlain(lastGood) ? lastGood : {}, complaints, path);
  }
  if (schema instanceof z.ZodArray) {
    // PowerShell writes a list of one as the item alone.
    const items = listOf(value);
    const element = unwrap(schema.element);
    if (element instanceof z.ZodString) return items.map((item) => reshapeScalar(element, item));
    const before = Array.isArray(lastGood) ? lastGood : [];
    const coerced = items.map((item, index) => coercePart(element, item, before[index], complaints, [...path, index]));
    return coerced.filter((item) => item !== undefined);
  }
  if (schema instanceof z.ZodUnion && Array.isArray(value)) {
    return value.map((item) => (typeof item === 'number' ? String(item) : item));
  }
  return reshapeScalar(schema, value);
}

function reshapeObject(schema: z.ZodObject, value: Plain, lastGood: Plain, complaints: Complaint[], path: Path): Plain {
  const result: Plain = {};
  for (const [written, item] of Object.entries(value)) {
    const key = keyLike(schema.shape, written);
    if (key === undefined) {
      // "$schema", "_comment" and "//" are how people annotate JSON.
      const isIgnorable = /^[$_/#]/.test(written) || schema.def.catchall !== undefined;
      if (!isIgnorable) complaints.push({ path: [...path, written], text: 'is not a known setting' });
      continue;
    }
    const coerced = coercePart(schema.shape[key], item, lastGood[key], complaints, [...path, key]);
    if (coerced !== undefined) result[key] = coerced;
  }
  return result;
}

function reshapeScalar(schema: Schema, value: unknown): unknown {
  if (schema instanceof z.ZodString) return typeof value === 'number' ? String(value) : value;
  if (schema instanceof z.ZodBoolean && (value === 0 || value === 1)) return value === 1;
  if (typeof value !== 'string') return value;
  const text = value.trim().toLowerCase();
  if (schema instanceof z.ZodNumber) return /^[+-]?\d+(\.\d+)?$/.test(text) ? Number(text) : value;
  if (schema instanceof z.ZodBoolean) return MEANS_ON.test(text) || (/^(false|no|off|0)$/.test(text) ? false : value);
  return schema instanceof z.ZodEnum || schema instanceof z.ZodLiteral ? text : value;
}

/** A mistake in words. It never repeats the value, which may be a secret. */
function explain(issue: z.core.$ZodRawIssue): string | undefined {
  const oneOf = (values: readonly unknown[]): string => `must be one of ${values.join(', ')}`;
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'too_small':
      return issue.origin === 'number'
        ? `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`
        : 'must not be empty';
    case 'too_big':
      return issue.origin === 'number' ? `must be at most ${issue.maximum}` : 'is too long';
    case 'invalid_value':
      return oneOf(issue.values);
    case 'invalid_union':
      return issue.inst instanceof z.ZodDiscriminatedUnion
        ? oneOf(issue.inst.options.map((option) => (option as z.ZodObject).shape.type.value))
        : 'must be a text or a list of texts';
    default:
      return undefined;
  }
}

const TYPE_NAMES: Record<string, string> = {
  number: 'a number',
  int: 'a whole number',
  string: 'a text',
  boolean: 'true or false',
  object: 'an object, in { }',
  array: 'a list, in [ ]',
};

function isPlain(value: unknown): value is Plain {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
