import fs from 'node:fs';
import path from 'node:path';
import type { Problem } from '../base/problem.ts';
import { DAY } from '../base/time.ts';
import type { SilenceHold } from '../core/model/fault-cause.ts';
import type { LogEvent } from '../core/model/log-events.ts';
import type { Outcome, Wait } from '../core/paging/outcome.ts';
import { causeOf, listOrEmpty, removeOlderThan, statOrNull } from '../system/files.ts';
import type { Role } from './lock.ts';

const NAME = 'watchdog.log.jsonl';
const ROTATED = /^watchdog\.log\.\d+\.jsonl$/;
const ROTATE_AT = 1024 * 1024;
/** A rotated file goes only when it is both this old and this far back, so rare nights are kept too. */
const KEEP = { time: 31 * DAY, files: 10 };

export interface LogLine extends Outcome {
  timeUtc: string;
  by: Role;
  /** The mission's `startedUtc`, while one is armed. */
  mission?: string | undefined;
  expiresUtc?: string | undefined;
  inWindow?: boolean | undefined;
  /** Why the silence rule waits, while it does. */
  hold?: SilenceHold | undefined;
  /** Why each open fault is not paging. */
  waits?: Wait[] | undefined;
  events?: LogEvent[] | undefined;
  problems?: string[] | undefined;
}

/** What the hook says of an Allow. It has no outcome, as no pass was taken, so a night's story passes over it. */
interface HookLogLine extends Pick<LogLine, 'timeUtc' | 'reason'> {
  by: 'hook';
  events: { event: 'hook-allowed' | 'hook-refused'; id: string; requestId: string; tool: string | null }[];
}

export class Log {
  private readonly file: string;

  constructor(private readonly home: string) {
    this.file = path.join(home, NAME);
  }

  /** Never throws: a log that cannot be written stops nothing. */
  append(line: LogLine | HookLogLine): Problem | null {
    try {
      fs.mkdirSync(this.home, { recursive: true, mode: 0o700 });
      if ((statOrNull(this.file)?.size ?? 0) >= ROTATE_AT) this.rotate();
      const file = fs.openSync(this.file, 'a+', 0o600);
      try {
        fs.writeFileSync(file, `${endsInMidLine(file) ? '\n' : ''}${JSON.stringify(line)}\n`);
      } finally {
        fs.closeSync(file);
      }
      return null;
    } catch (error) {
      return { text: `${NAME} cannot be written: ${causeOf(error)}` };
    }
  }

  /** Oldest first. */
  files(): string[] {
    const rotated = listOrEmpty(this.home).filter((name) => ROTATED.test(name));
    return [...rotated.sort().map((name) => path.join(this.home, name)), this.file];
  }

  private rotate(): void {
    const now = Date.now();
    removeOlderThan(now - KEEP.time, this.files().slice(0, -KEEP.files));
    fs.renameSync(this.file, path.join(this.home, `watchdog.log.${now}.jsonl`));
  }
}

function endsInMidLine(file: number): boolean {
  const { size } = fs.fstatSync(file);
  const last = Buffer.alloc(1);
  return size > 0 && fs.readSync(file, last, 0, 1, size - 1) === 1 && last.toString() !== '\n';
}
