import * as z from 'zod';
import { splitCommand } from '../system/command-line.ts';
import { essential } from './lenient.ts';

// The kinds of field that settings share.

const REFERENCE = /^(file|env):./;

export function isSecretReference(text: string): boolean {
  return REFERENCE.test(text);
}

export const text = z.string().trim().min(1);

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

export function minutes(title: string): z.ZodNumber {
  return z
    .number()
    .min(0)
    .max(7 * 24 * 60)
    .meta({ title });
}

export function count(title: string, least: number, most: number): z.ZodNumber {
  return z.number().int().min(least).max(most).meta({ title });
}
