import path from 'node:path';
import * as z from 'zod';
import { readJsonOrNull, removeQuietly } from '../system/files.ts';
import type { Places } from './places.ts';
import { tryWriteJson } from './text-file.ts';

const clockSetting = z.object({
  /** What to add to its times to get ours. */
  offsetMs: z.number(),
  /** When it was first and last seen in force, by our clock. */
  firstAt: z.number(),
  lastAt: z.number(),
});

export type ClockSetting = z.infer<typeof clockSetting>;

const schema = z.object({
  /** How its clock has been set, the present way last. */
  clockSettings: z.array(clockSetting).default(() => []),
  /** The sets of pids that it has had, the present one last. */
  pidDomains: z.array(z.string()).default(() => []),
});

/** What has been learnt of another host. It is kept so that each check dates that host's records alike. */
export type KnownHost = z.infer<typeof schema>;

const fileOf = ({ home }: Places, name: string): string => path.join(home, 'hosts', `${name}.json`);

export function readKnownHost(places: Places, name: string): KnownHost {
  return schema.safeParse(readJsonOrNull(fileOf(places, name))).data ?? schema.parse({});
}

export function keepKnownHost(places: Places, name: string, known: KnownHost): void {
  tryWriteJson(fileOf(places, name), known);
}

/** For a name that may next lead to another machine. */
export function forgetHost(places: Places, name: string): void {
  removeQuietly(fileOf(places, name));
}
