import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { MINUTE } from '../base/time.ts';
import { type UserCommand, userCommandSchema } from '../core/model/inputs.ts';
import { causeOf, pathsIn, readJsonOrNull, removeQuietly, tryRename } from '../system/files.ts';
import { type Places, readableFolders, writeSomewhere } from './places.ts';
import { preallocate, reserveFiles, writeOver } from './reserve.ts';
import { replaceFile } from './text-file.ts';

export type DatedUserCommand = UserCommand & { at: number };

const datedUserCommandSchema = z.intersection(userCommandSchema, z.object({ at: z.number() }));

const BLANKS = { count: 4, size: 4096 };
/** The name of a user command that was written on a blank says which one. */
const ON_BLANK = /\.blank-(\d)\.json$/;

/** Carries commands to whichever process holds the lock, a file each. On a full disk it uses blanks made in advance. */
export class Inbox {
  /** Commands that were obeyed but could not be deleted. */
  private readonly stuck = new Set<string>();
  private readonly blanks: string[];
  private stockedAt = 0;
  readonly folder: string;

  constructor(private readonly places: Places) {
    this.folder = path.join(places.home, 'inbox');
    this.blanks = reserveFiles(places, 'order', BLANKS.count);
  }

  /** Returns the file, which is gone once the command has been obeyed. */
  post(userCommand: DatedUserCommand): string {
    const name = `${userCommand.at}-${randomUUID()}`;
    const content = JSON.stringify(userCommand);
    const fileIn = (folder: string): string => path.join(folder, 'inbox', `${name}.json`);
    const { folder, error } = writeSomewhere(this.places, (folder) => replaceFile(fileIn(folder), content));
    const file = folder ? fileIn(folder) : this.postOnBlank(name, content);
    if (!file) throw new Error(`The running watchdog cannot be reached through ${this.places.home}: ${causeOf(error)}`);
    return file;
  }

  hasMail(): boolean {
    return this.files().length > 0;
  }

  /** Call `discard` once what the commands did is saved, so that a crash loses none. */
  collect(): { userCommands: DatedUserCommand[]; discard: () => void } {
    this.stockBlanks();
    const files = this.files();
    const userCommands = files.flatMap((file) => datedUserCommandSchema.safeParse(readJsonOrNull(file)).data ?? []);
    const discard = (): void => {
      for (const file of files) {
        const blank = this.blanks[Number(ON_BLANK.exec(file)?.[1])];
        if (!blank || !tryRename(file, blank)) removeQuietly(file);
        if (fs.existsSync(file)) this.stuck.add(file);
      }
    };
    return { userCommands: userCommands.sort((a, b) => a.at - b.at), discard };
  }

  private postOnBlank(name: string, content: string): string | null {
    for (const [index, blank] of this.blanks.entries()) {
      // Of two senders only one can rename a blank, and the command shows in the inbox only once it is whole.
      const draft = `${blank}.${name}`;
      if (!tryRename(blank, draft)) continue;
      try {
        const file = path.join(this.folder, `${name}.blank-${index}.json`);
        writeOver(draft, Buffer.from(content), ' ');
        fs.renameSync(draft, file);
        return file;
      } catch {
        tryRename(draft, blank);
      }
    }
    return null;
  }

  private stockBlanks(): void {
    if (Math.abs(Date.now() - this.stockedAt) < MINUTE) return;
    this.stockedAt = Date.now();
    writeSomewhere(this.places, (folder) => fs.mkdirSync(path.join(folder, 'inbox'), { recursive: true }));
    preallocate(this.blanks, BLANKS.size);
  }

  private files(): string[] {
    return readableFolders(this.places)
      .flatMap((home) => pathsIn(path.join(home, 'inbox'), '.json'))
      .filter((file) => !this.stuck.has(file));
  }
}
