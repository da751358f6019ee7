import fs from 'node:fs/promises';
import * as z from 'zod';
import type { Night } from '../contract.ts';
import { recordsOn } from '../sessions/json-lines.ts';
import { Log, type LogLine } from '../storage/log.ts';
import { nightsIn } from './night.ts';
import { isKnownEvent } from './words.ts';

const utc = z.iso.datetime();
const lineSchema = z.looseObject({
  timeUtc: utc,
  outcome: z.string(),
  reason: z.string(),
  by: z.string(),
  mission: utc.optional(),
  expiresUtc: utc.optional(),
  events: z.array(z.looseObject({ event: z.string() })).optional(),
});

/** The last 30 nights, newest first. `unwritten` is a line that is still to come. */
export async function readNights(home: string, now: number, unwritten: LogLine[] = []): Promise<Night[]> {
  const lines: LogLine[] = [];
  for (const file of new Log(home).files()) {
    const text = await fs.readFile(file, 'utf8').catch(() => '');
    // Foreign lines, such as the PowerShell tool's, are skipped, and so are events of a later release.
    for (const record of text.split('\n').flatMap(recordsOn)) {
      const line = lineSchema.safeParse(record).data as LogLine | undefined;
      if (line) lines.push({ ...line, events: line.events?.filter(isKnownEvent) });
    }
  }
  return nightsIn([...lines, ...unwritten], now);
}
