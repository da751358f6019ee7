import * as z from 'zod';

/** Jev always chooses, however little it knows. */
export const SURE_ENOUGH = 0.5;

export const listed = (meanings: Record<string, string>): string =>
  Object.entries(meanings)
    .map(([label, meaning]) => `- ${label}: ${meaning}`)
    .join('\n');

/** A schema for one of these labels, in any letter case. */
export function oneOf<const Labels extends readonly [string, ...string[]]>(labels: Labels) {
  const spelled = (value: unknown): unknown =>
    labels.find((label) => label.toLowerCase() === String(value).trim().toLowerCase());
  return z.preprocess(spelled, z.enum(labels));
}
