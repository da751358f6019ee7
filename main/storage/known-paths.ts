import path from 'node:path';
import * as z from 'zod';
import { readJsonOrNull } from '../system/files.ts';
import type { Places } from './places.ts';
import { tryWriteJson } from './text-file.ts';

const schema = z.object({
  /** Stands for the mission and the paths that it names. */
  key: z.string(),
  realPaths: z.record(z.string(), z.string()),
  planCopies: z.array(z.object({ folder: z.string(), done: z.number(), total: z.number(), modifiedAt: z.number() })),
});

/** What was last read of a mission's paths on other hosts. It is kept for a check that cannot reach them. */
export type KnownPaths = z.infer<typeof schema>;

const fileOf = ({ home }: Places): string => path.join(home, 'known-paths.json');

export function readKnownPaths(places: Places, key: string): KnownPaths | null {
  const known = schema.safeParse(readJsonOrNull(fileOf(places))).data;
  return known?.key === key ? known : null;
}

export function keepKnownPaths(places: Places, known: KnownPaths): void {
  tryWriteJson(fileOf(places), known);
}
