import fs from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { type State, stateSchema } from '../core/model/state.ts';
import { migrateState } from './migrations/state.ts';
import type { Places } from './places.ts';
import { preallocate, reserveFiles, writeOver } from './reserve.ts';

/** Far more than the limit on runs lets a state grow to. */
export const STATE_LIMIT = 256 * 1024 * 1024;
const STEP = 48 * 1024;

/**
 * Takes the state while the disk is full. Two slots are written in turn, so that a crash tears only the older one.
 * Each holds gzip, whose checksum shows a tear and which leaves the state room to grow.
 */
export class StateReserve {
  private readonly slots: string[];
  /** False once both slots are known to be blank, which spares an ordinary save from reading them. */
  private mayHoldState = true;

  constructor(places: Places) {
    this.slots = reserveFiles(places, 'state', 2);
  }

  load(): State[] {
    const states = this.slots.flatMap((slot) => this.read(slot) ?? []);
    this.mayHoldState = states.length > 0;
    return states;
  }

  /** False if this fails too. */
  save(state: State): boolean {
    const [older] = this.slots
      .map((slot) => ({ slot, revision: this.read(slot)?.revision ?? -1 }))
      .sort((a, b) => a.revision - b.revision);
    this.mayHoldState = true;
    return older !== undefined && write(older.slot, gzipSync(JSON.stringify(state)));
  }

  /** After an ordinary save: forgets what the slots hold, and keeps each as large as the state is uncompressed. */
  renew(stateSize: number): void {
    for (const slot of this.mayHoldState ? this.slots : []) {
      if (this.read(slot)) write(slot, Buffer.alloc(0));
    }
    this.mayHoldState = false;
    preallocate(this.slots, Math.ceil(stateSize / STEP) * STEP);
  }

  private read(slot: string): State | null {
    try {
      const text = gunzipSync(fs.readFileSync(slot), { maxOutputLength: STATE_LIMIT }).toString();
      return stateSchema.parse(migrateState(JSON.parse(text)));
    } catch {
      return null;
    }
  }
}

function write(slot: string, content: Buffer): boolean {
  try {
    writeOver(slot, content, '\0');
    return true;
  } catch {
    return false;
  }
}
