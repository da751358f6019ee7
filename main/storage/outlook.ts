import path from 'node:path';
import * as z from 'zod';
import { readJsonOrNull } from '../system/files.ts';
import { jsonText, replaceFile } from './text-file.ts';

const outlookSchema = z.object({ roots: z.array(z.string()), pagers: z.array(z.string()) });

/** The folders that a process reads, and the pagers that work for it. Both depend on its environment. */
export type Outlook = z.infer<typeof outlookSchema>;

const fileIn = (home: string): string => path.join(home, 'outlook.json');

/** A running engine leaves its own, so that `doctor` can tell when it sees less than the user's shell does. */
export function publishOutlook(home: string, outlook: Outlook): void {
  try {
    if (JSON.stringify(readOutlook(home)) !== JSON.stringify(outlook)) replaceFile(fileIn(home), jsonText(outlook));
  } catch {
    // The state's own save reports a disk that cannot be written.
  }
}

export function readOutlook(home: string): Outlook | undefined {
  return outlookSchema.safeParse(readJsonOrNull(fileIn(home))).data;
}
