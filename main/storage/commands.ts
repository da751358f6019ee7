import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { plainLine } from '../base/text.ts';
import { DAY } from '../base/time.ts';
import { pathsIn, removeOlderThan } from '../system/files.ts';
import { JsonFolder } from '../system/json-folder.ts';
import type { Places } from './places.ts';
import { jsonText, replaceFile } from './text-file.ts';

/** As long as the longest mission. */
const KEPT_FOR = 30 * DAY;

const processSchema = z.object({ pid: z.number(), startToken: z.string().nullable() });

const commandSchema = z.object({
  id: z.string(),
  name: z.string().transform((name) => plainLine(name, 60)),
  lineId: z.string(),
  cwd: z.string(),
  host: z.string(),
  pidDomain: z.string(),
  wrapper: processSchema,
  child: processSchema,
  startedAt: z.number(),
  /** To the minute. It dates an end that the wrapper did not live to see. */
  aliveAt: z.number().default(0),
  /** The command was seen alive after its wrapper had died, so nobody learns how it ends. */
  hasOutlivedWrapper: z.boolean().default(false),
  outputAt: z.number().nullable(),
  sessions: z.array(z.string()),
  strangers: z.array(z.string()),
  /** What still ran of it when it exited. */
  leftovers: z.array(processSchema).default(() => []),
  exit: z
    .object({ at: z.number(), code: z.number().nullable(), signal: z.string().nullable(), isByCtrlC: z.boolean() })
    .nullable(),
});

export type CommandRecord = z.infer<typeof commandSchema>;

/** What each `session-watchdog run` says of its command, a file for each. Only that wrapper writes it, while it lives. */
export class CommandFiles {
  private readonly folder: string;
  private readonly files: JsonFolder<CommandRecord>;

  constructor({ home }: Places) {
    this.folder = path.join(home, 'commands');
    this.files = new JsonFolder(this.folder, (json) => commandSchema.safeParse(json).data);
  }

  read(): CommandRecord[] {
    return this.files.read((name) => name.endsWith('.json')).map(([, record]) => record);
  }

  write(record: CommandRecord): void {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    replaceFile(path.join(this.folder, `${record.id}.json`), jsonText(record), 0o600);
  }

  prune(now: number): void {
    removeOlderThan(now - KEPT_FOR, pathsIn(this.folder));
  }
}
