import fs from 'node:fs';
import path from 'node:path';
import { app, nativeTheme } from 'electron';
import Store from 'electron-store';
import { type Preferences, preferencesSchema } from '../contract.ts';

const DEFAULTS: Preferences = { welcomed: false, theme: 'system', clock: 'system' };
const NAME = 'preferences';

/** Preferences are a comfort: a file that cannot be read or written never stops the app. */
export class PreferenceStore {
  current: Preferences;
  private readonly store = open();

  constructor() {
    const saved = Object.entries(preferencesSchema.shape).map(([key, schema]) => [
      key,
      schema.safeParse(this.store?.get(key)).data,
    ]);
    this.current = merged(DEFAULTS, Object.fromEntries(saved));
    nativeTheme.themeSource = this.current.theme;
  }

  change(changes: { [Key in keyof Preferences]?: Preferences[Key] | undefined }): void {
    this.current = merged(this.current, changes);
    nativeTheme.themeSource = this.current.theme;
    try {
      this.store?.set(this.current);
    } catch {
      // They hold until the app quits.
    }
  }
}

function merged(base: Preferences, changes: object): Preferences {
  return { ...base, ...Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)) };
}

function open(): Store | null {
  const file = path.join(app.getPath('userData'), `${NAME}.json`);
  try {
    return new Store({ name: NAME });
  } catch {
    try {
      fs.renameSync(file, `${file}.set-aside-${Date.now()}`);
      return new Store({ name: NAME });
    } catch {
      return null;
    }
  }
}
