import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { SECOND } from '../base/time.ts';
import { errorCode, listOrEmpty, readJsonOrNull, removeQuietly, statOrNull, tryRename } from '../system/files.ts';
import { pidDomain, pidExists, quickStartToken } from '../system/processes.ts';
import { type Places, readableFolders, writeSomewhere } from './places.ts';

const FROZEN_AFTER = 90 * SECOND;
const BEAT_EVERY = 5 * SECOND;
/** How long a taker may need to write its name into the file that it has just made. */
const NAMELESS_FOR = 2 * SECOND;

/** A number and, in a file that was taken over on a full disk, its holder. */
const FILE_NAME = /^\d+(?:\.([\w-]+))?\.json$/;

const holderSchema = z.object({
  role: z.enum(['tray', 'watch', 'check', 'command']),
  pid: z.number(),
  startToken: z.string().nullable(),
  domain: z.string(),
});

export type Holder = z.infer<typeof holderSchema>;
export type Role = Holder['role'];

/** `taken` means that another engine may have acted since this one last did. */
export type Claim = 'held' | 'taken' | 'elsewhere';

/**
 * Lets one engine act at a time. Each taking makes a new file with the next number, and the highest number holds.
 * So of two takers only one can win, and a holder that thaws after a takeover can tell that it has lost: neither is
 * so with the lock libraries that break a stale lock by deleting it. The file's mtime is the heartbeat.
 */
export class Lock {
  private own: { file: string | null; number: number } | null = null;
  private beatAt = 0;

  constructor(
    private readonly places: Places,
    private readonly role: Role,
    private readonly name: 'lock' | 'arming' = 'lock',
  ) {}

  /** Keeps the lock, or takes it if its holder is gone or frozen. */
  claim(): Claim {
    if (this.isHeld() && this.beat()) return 'held';
    const top = this.top();
    const wasOurs = this.isHeld();
    this.own = null;
    if (top && !wasOurs && inUse(top.file)) return 'elsewhere';

    const number = (top?.number ?? 0) + 1;
    const file = this.create(number) ?? (top ? this.takeOver(top.file, number) : null);
    if (file === 'beaten') return 'elsewhere';
    // Where no lock can be written at all, paging twice is better than not paging.
    this.own = { file, number: file ? number : number - 1 };
    this.beatAt = Date.now();
    if (!this.isHeld()) return 'elsewhere';
    for (const old of this.entries()) {
      if (file && old.number < number) removeQuietly(old.file);
    }
    return wasOurs ? 'held' : 'taken';
  }

  isHeld(): boolean {
    if (!this.own) return false;
    const top = this.top();
    if (this.own.file === null) return (top?.number ?? 0) <= this.own.number;
    // A folder that was deleted starts its numbers again, so the name alone is no proof.
    return top?.file === this.own.file && readHolder(top.file)?.pid === process.pid;
  }

  /** The file stays, so that numbers never go back. */
  release(): void {
    const file = this.isHeld() ? this.own?.file : null;
    this.own = null;
    if (file) touch(file, 0);
  }

  /** The live process that holds it, if it has said who it is. */
  holder(): Holder | null {
    const top = this.top();
    return top && inUse(top.file) ? readHolder(top.file) : null;
  }

  private beat(): boolean {
    if (Math.abs(Date.now() - this.beatAt) < BEAT_EVERY) return true;
    this.beatAt = Date.now();
    return Boolean(this.own?.file && touch(this.own.file, this.beatAt));
  }

  private create(number: number): string | null | 'beaten' {
    const fileIn = (folder: string): string => path.join(folder, this.name, `${number}.json`);
    let isBeaten = false;
    const { folder } = writeSomewhere(this.places, (folder) => {
      fs.mkdirSync(path.dirname(fileIn(folder)), { recursive: true });
      try {
        fs.writeFileSync(fileIn(folder), this.identity(), { flag: 'wx' });
      } catch (error) {
        isBeaten = errorCode(error) === 'EEXIST';
        if (isBeaten) return;
        // A full disk can take the name and refuse the content.
        removeQuietly(fileIn(folder));
        throw error;
      }
    });
    return isBeaten ? 'beaten' : folder && fileIn(folder);
  }

  /** A full disk takes no new file, but lets the last one be renamed. That, too, only one taker can do. */
  private takeOver(last: string, number: number): string | null | 'beaten' {
    const file = path.join(path.dirname(last), `${number}.${Buffer.from(this.identity()).toString('base64url')}.json`);
    touch(last, Date.now());
    if (tryRename(last, file)) return file;
    touch(last, 0);
    return statOrNull(last) ? null : 'beaten';
  }

  private identity(): string {
    const { pid } = process;
    const holder: Holder = { role: this.role, pid, startToken: quickStartToken(pid), domain: pidDomain() };
    return JSON.stringify(holder);
  }

  private entries(): { file: string; number: number }[] {
    return readableFolders(this.places).flatMap((home) =>
      listOrEmpty(path.join(home, this.name))
        .filter((name) => FILE_NAME.test(name))
        .map((name) => ({ file: path.join(home, this.name, name), number: Number.parseInt(name, 10) })),
    );
  }

  private top(): { file: string; number: number } | undefined {
    // A file that was taken over outranks the empty one that a loser makes for a moment.
    const nameLength = (file: string): number => path.basename(file).length;
    return this.entries().sort((a, b) => b.number - a.number || nameLength(b.file) - nameLength(a.file))[0];
  }
}

function readHolder(file: string): Holder | null {
  const inName = FILE_NAME.exec(path.basename(file))?.[1];
  try {
    return holderSchema.parse(inName ? JSON.parse(Buffer.from(inName, 'base64url').toString()) : readJsonOrNull(file));
  } catch {
    return null;
  }
}

function inUse(file: string): boolean {
  const silence = Math.abs(Date.now() - (statOrNull(file)?.mtimeMs ?? 0));
  const holder = readHolder(file);
  if (silence >= (holder ? FROZEN_AFTER : NAMELESS_FOR)) return false;
  if (holder?.domain !== pidDomain()) return true;
  return pidExists(holder.pid) && holder.startToken === quickStartToken(holder.pid);
}

function touch(file: string, time: number): boolean {
  try {
    fs.utimesSync(file, time / 1000, time / 1000);
    return true;
  } catch {
    return false;
  }
}
