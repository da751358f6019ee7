import path from 'node:path';
import * as z from 'zod';
import { readJsonOrNull } from '../system/files.ts';
import type { Places } from './places.ts';
import { jsonText, replaceFile } from './text-file.ts';

const windowSchema = z.object({ minutes: z.number(), usedPercent: z.number(), resetAt: z.number() });
const entrySchema = z.object({
  askedAt: z.number(),
  /** Its client answered, and named no limit, as with an API key. */
  hasNone: z.boolean(),
  readings: z.array(z.object({ at: z.number(), windows: z.array(windowSchema) })),
});

/** What an account's client said when it was asked for its limits. */
type AskedLimits = z.infer<typeof entrySchema>;

const fileIn = ({ home }: Places): string => path.join(home, 'limits.json');

/** By account. The app and the commands share the file, so that none asks what another just has. */
export function readAskedLimits(places: Places): Record<string, AskedLimits> {
  return z.record(z.string(), entrySchema).safeParse(readJsonOrNull(fileIn(places))).data ?? {};
}

export function saveAskedLimits(places: Places, account: string, limits: AskedLimits): void {
  replaceFile(fileIn(places), jsonText({ ...readAskedLimits(places), [account]: limits }));
}
