import path from 'node:path';
import { listOrEmpty, readJsonOrNull, signatureOf, statOrNull } from './files.ts';

/** A folder of small JSON files, each parsed again only when it changes. */
export class JsonFolder<Value> {
  private files = new Map<string, { signature: string; value: Value }>();

  constructor(
    private readonly folder: string,
    private readonly parse: (json: unknown) => Value | null | undefined,
  ) {}

  /** A file caught half written leaves its last content in force. */
  read(isWanted: (name: string) => boolean): [name: string, value: Value][] {
    const known = this.files;
    this.files = new Map();
    for (const name of listOrEmpty(this.folder).filter(isWanted)) {
      const file = path.join(this.folder, name);
      const [signature, before] = [signatureOf(statOrNull(file)), known.get(name)];
      const value = (before?.signature === signature ? null : this.parse(readJsonOrNull(file))) ?? before?.value;
      if (value) this.files.set(name, { signature, value });
    }
    return [...this.files].map(([name, { value }]) => [name, value]);
  }
}
