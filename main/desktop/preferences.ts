import { nativeTheme } from 'electron';
import Store from 'electron-store';
import { type Preferences, preferencesSchema } from '../contract/preferences.ts';

const DEFAULTS: Preferences = { welcomed: false, theme: 'system', clock: 'system' };

/** The window's preferences. A file that cannot be read or written never stops the app. */
export class PreferenceStore {
  private readonly store = quietly(
    () => new Store({ name: 'preferences', defaults: DEFAULTS, clearInvalidConfig: true }),
  );
  current = preferencesSchema.catch(DEFAULTS).parse(this.store?.store);

  constructor() {
    nativeTheme.themeSource = this.current.theme;
  }

  change(changes: { [Key in keyof Preferences]?: Preferences[Key] | undefined }): void {
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    this.current = { ...this.current, ...Object.fromEntries(given) };
    nativeTheme.themeSource = this.current.theme;
    quietly(() => this.store?.set(this.current));
  }
}

/** Ignores a failure to open or write the file. The preferences then hold until the app quits. */
function quietly<Result>(work: () => Result): Result | null {
  try {
    return work();
  } catch {
    return null;
  }
}
