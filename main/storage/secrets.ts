import { errorText } from '../core/text.ts';
import { type Places, settingPath } from './places.ts';
import { readTextFile } from './text-file.ts';

const SECRET_LIMIT = 16 * 1024;

/** Resolves secrets when they are needed, and keeps every one that it has handed out from showing in a text. */
export class Secrets {
  private readonly revealed = new Set<string>();

  constructor(private readonly places: Places) {}

  /** Throws an error that names the reference, never the value. */
  reveal(written: string): string {
    const value = this.resolve(written).trim();
    if (value === '') throw new Error(`the secret ${written} is empty or not set`);
    if (/[\p{Cc}]/u.test(value)) throw new Error('a secret holds a line break or a control character');
    // A service may quote only part of a secret address, or a token without its prefix.
    const parts = value.split(/[\s/?&=:@]/).filter((part) => part.length >= 12 && !part.includes('.'));
    for (const form of [value, encodeURIComponent(value), value.replace(/^Bearer\s+/i, ''), ...parts])
      this.revealed.add(form);
    return value;
  }

  redact(text: string): string {
    const longestFirst = [...this.revealed].filter(({ length }) => length >= 4).sort((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
  }

  private resolve(written: string): string {
    if (written.startsWith('env:')) return this.places.env[written.slice('env:'.length).trim()] ?? '';
    if (!written.startsWith('file:')) return written;
    try {
      return readTextFile(settingPath(written.slice('file:'.length), this.places), SECRET_LIMIT);
    } catch (error) {
      throw new Error(`the secret ${written} ${errorText(error)}`);
    }
  }
}
