import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { type Order, orderSchema } from '../core/inputs.ts';
import { causeOf, listOrEmpty, readJsonOrNull, removeQuietly } from '../system/files.ts';
import { type Places, readableFolders, writeSomewhere } from './places.ts';
import { replaceFile } from './text-file.ts';

export type DatedOrder = Order & { at: number };

const letterSchema = z.intersection(orderSchema, z.object({ at: z.number() }));

/** Carries orders to whichever process holds the lock, a file each. */
export class Inbox {
  /** Orders that were obeyed but could not be deleted. */
  private readonly stuck = new Set<string>();

  constructor(private readonly places: Places) {}

  /** Returns the file, which is gone once the order has been obeyed. */
  post(order: DatedOrder): string {
    const fileIn = (folder: string): string => path.join(folder, 'inbox', name);
    const name = `${order.at}-${randomUUID()}.json`;
    const { folder, error } = writeSomewhere(this.places, (folder) =>
      replaceFile(fileIn(folder), JSON.stringify(order)),
    );
    if (!folder)
      throw new Error(`The running watchdog cannot be reached through ${this.places.home}: ${causeOf(error)}`);
    return fileIn(folder);
  }

  hasMail(): boolean {
    return this.files().length > 0;
  }

  /** Call `discard` once what the orders did is saved, so that a crash loses none. */
  collect(): { orders: DatedOrder[]; discard: () => void } {
    const files = this.files();
    const orders = files.flatMap((file) => letterSchema.safeParse(readJsonOrNull(file)).data ?? []);
    const discard = (): void => {
      for (const file of files) {
        removeQuietly(file);
        if (fs.existsSync(file)) this.stuck.add(file);
      }
    };
    return { orders: orders.sort((a, b) => a.at - b.at), discard };
  }

  private files(): string[] {
    return readableFolders(this.places)
      .flatMap((home) => listOrEmpty(path.join(home, 'inbox')).map((name) => path.join(home, 'inbox', name)))
      .filter((file) => file.endsWith('.json') && !this.stuck.has(file));
  }
}
