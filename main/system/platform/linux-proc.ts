import fs from 'node:fs';

/** A file of /proc or /sys. Empty if it cannot be read. */
export function read(file: string, how: (file: string, encoding: 'utf8') => string = fs.readFileSync): string {
  try {
    return how(file, 'utf8');
  } catch {
    return '';
  }
}
