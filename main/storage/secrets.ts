import querystring from 'node:querystring';
import { errorText } from '../base/text.ts';
import { loginOf } from '../system/http.ts';
import { proxiesOf } from '../system/proxy.ts';
import { type Places, settingPath } from './places.ts';
import { readTextFile } from './text-file.ts';

const SECRET_LIMIT = 16 * 1024;

/** Resolves secrets when they are needed, and keeps every one that it has handed out from showing in a text. */
export class Secrets {
  private readonly revealed = new Set<string>();

  /** Any address among `settings` may hold a password, and so may the proxy's. */
  constructor(
    private readonly places: Places,
    settings: object = {},
  ) {
    for (const value of Object.values({ ...settings, ...proxiesOf(places.env) })) this.hide(loginIn(String(value)));
  }

  /** Throws an error that names the reference, never the value. */
  reveal(written: string): string {
    const value = this.resolve(written).trim();
    if (value === '') throw new Error(`the secret ${written} is empty or not set`);
    if (/[\p{Cc}]/u.test(value)) throw new Error('a secret holds a line break or a control character');
    // A service may quote only part of a secret address, or a token without its prefix.
    const parts = value.split(/[\s/?&=:@]/).filter((part) => part.length >= 12 && !part.includes('.'));
    this.hide([value, value.replace(/^Bearer\s+/i, ''), ...parts, ...loginIn(value)]);
    return value;
  }

  redact(text: string): string {
    const longestFirst = [...this.revealed].filter(({ length }) => length >= 4).sort((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
  }

  /** A service may quote a secret inside an address, or inside JSON. */
  private hide(secrets: string[]): void {
    for (const secret of secrets) {
      for (const form of [secret, querystring.escape(secret), JSON.stringify(secret).slice(1, -1)])
        this.revealed.add(form);
    }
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

/** The names of the variables that settings refer to as `env:NAME`, at any depth. */
export function secretVariables(setting: unknown): string[] {
  if (typeof setting === 'string') return setting.startsWith('env:') ? [setting.slice('env:'.length).trim()] : [];
  return Object.values(setting ?? {}).flatMap(secretVariables);
}

/** Each form in which the `user:password@` of an address could come back. A user alone is a token. */
function loginIn(address: string): string[] {
  const login = URL.canParse(address) ? loginOf(new URL(address)) : null;
  if (!login) return [];
  const { user, password, basic } = login;
  return [`${user}:${password}`, password || user, basic, basic.replace(/=+$/, '')];
}
