import fs from 'node:fs';
import path from 'node:path';
import { statOrNull } from '../system/files.ts';
import type { Places } from './places.ts';

// Room for a full disk. A block that is freed may be taken at once by whatever fills the disk, so these files are
// made in advance and are then only renamed and written over, never cut short or deleted.

export function reserveFiles({ home }: Places, name: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => path.join(home, 'reserve', `${name}.${index}`));
}

/** Makes each file at least this long, as far as the disk allows. */
export function preallocate(files: string[], size: number): void {
  try {
    for (const file of files) {
      const missing = size - (statOrNull(file)?.size ?? 0);
      if (missing <= 0) continue;
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      fs.appendFileSync(file, Buffer.alloc(missing), { mode: 0o600 });
    }
  } catch {
    // The state's own save reports a disk that cannot be written.
  }
}

/** Writes over a file in place, and pads the rest of it. A crash can tear it, which its reader must survive. */
export function writeOver(file: string, content: Buffer, padding: string): void {
  const descriptor = fs.openSync(file, 'r+');
  try {
    const padded = Buffer.alloc(Math.max(content.length, fs.fstatSync(descriptor).size), padding);
    content.copy(padded);
    fs.writeFileSync(descriptor, padded);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
