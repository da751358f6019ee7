import * as z from 'zod';
import { splitCommand } from '../system/command-line.ts';
import { essential } from './coerce-settings.ts';

// The kinds of field that settings share. The window shows a field's `title`, `description` and `unit`.

const REFERENCE = /^(file|env):./;

export function isSecretReference(text: string): boolean {
  return REFERENCE.test(text);
}

export const text = z.string().trim().min(1);

/** A path with a letter lost would lead nowhere. */
export const filePath = text.refine(
  (path) => !path.includes('\uFFFD'),
  'has an unreadable letter: save the file as UTF-8',
);

/** Written as is, or as `file:PATH` or `env:NAME`. The window can replace it, but never read it. */
export function secret(title: string, pattern?: { test: RegExp; text: string }): z.ZodString {
  const isValid = (value: string): boolean => !pattern || isSecretReference(value) || pattern.test.test(value);
  return text.refine(isValid, pattern?.text).meta({ title, writeOnly: true });
}

export const HTTP_URL = { test: /^https?:\/\/[^\s/]\S*$/i, text: 'must be an http:// or https:// address' };

/** A private server's token must never go to the public one that is the default. */
export const serverUrl = essential(text.regex(HTTP_URL.test, HTTP_URL.text).meta({ title: 'Server address' }));

export const commandLine = z
  .union([text, z.array(z.string()).min(1)])
  .refine((command) => Boolean(splitCommand(command)?.[0]), 'must name a program, and close its quotes')
  .meta({ title: 'Command' });

export function minutes(title: string, description?: string): z.ZodNumber {
  return z
    .number()
    .min(0)
    .max(7 * 24 * 60)
    .meta({ title, description, unit: 'minutes' });
}

export function count(title: string, least: number, most: number, unit?: string): z.ZodNumber {
  return z.number().int().min(least).max(most).meta({ title, unit });
}

export const HOUR_OF_DAY = "o'clock";

export function hourOfDay(title: string, description?: string): z.ZodNumber {
  return z.number().int().min(0).max(24).meta({ title, description, unit: HOUR_OF_DAY });
}

export function toggle(title: string, usual: boolean, description?: string): z.ZodDefault<z.ZodBoolean> {
  return z.boolean().default(usual).meta({ title, description });
}

/** `words` holds each value, and what the window calls it. */
export function choice<Value extends string>(
  title: string,
  words: Record<Value, string>,
  description?: string,
): z.ZodEnum<{ [Key in Value]: Key }> {
  const values = Object.keys(words) as [Value];
  return z.enum(values).meta({ title, description, enumDescriptions: Object.values(words) });
}
