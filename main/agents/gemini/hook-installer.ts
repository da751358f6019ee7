import fs from 'node:fs';
import path from 'node:path';
import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { errorText } from '../../base/text.ts';
import type { Places } from '../../storage/places.ts';
import { parseObject, replaceFile } from '../../storage/text-file.ts';
import type { HookInstaller, HookSources, HookStatus } from '../agent.ts';
import { entriesFor, type HookEntry, OUR_COMMAND } from '../hook/entries.ts';
import { backUp, formattingOf, readSettings, withoutNode } from '../hook/settings-file.ts';
import { asObject, asObjects, blocksOf, type Json } from '../json.ts';
import { dialect } from './hook.ts';
import { geminiFolder } from './layout.ts';

/** Null where Gemini CLI has never run, and for a project, whose settings are shared while our paths are this machine's. */
export function createInstaller(places: Places, sources: HookSources, project?: string): HookInstaller | null {
  const file = path.join(geminiFolder(places), 'settings.json');
  const entries = entriesFor(dialect, sources);
  // Other programs of Google's make the folder too.
  if (project || !entries || ![file, path.join(geminiFolder(places), 'tmp')].some(fs.existsSync)) return null;

  /** Settings that do not name us are none of our business, however they are written. */
  const namesUs = (): boolean => fs.existsSync(file) && OUR_COMMAND.test(readSettings(file));
  const withSettings = <Result>(use: (text: string) => Result): Result => {
    try {
      return use(readSettings(file));
    } catch (error) {
      throw new Error(`${file} ${errorText(error)}. It was left as it is.`);
    }
  };
  const edit = (change: (text: string) => string): void => {
    const changed = withSettings(change);
    backUp(file);
    replaceFile(file, changed);
  };
  const status = (): HookStatus => {
    const settings = namesUs() ? withSettings(parseObject) : {};
    const installed = entries.every(({ event, command }) =>
      groupsOf(settings, event).some(({ hooks }) => blocksOf(hooks).some((hook) => hook.command === command)),
    );
    return { file, installed, disabled: asObject(settings.hooksConfig).enabled === false, skill: false };
  };
  return {
    status,
    install() {
      if (!status().installed) edit((text) => entries.reduce(withEntry, withoutOurs(text)));
    },
    uninstall() {
      if (namesUs()) edit(withoutOurs);
    },
  };
}

function groupsOf({ hooks }: Json, event: string): Json[] {
  return asObjects(asObject(hooks)[event]);
}

function withEntry(text: string, { event, command, seconds }: HookEntry): string {
  const { hooks = {} } = parseObject(text);
  if (hooks !== asObject(hooks) || !Array.isArray(asObject(hooks)[event] ?? []))
    throw new Error('has "hooks" in a form that Gemini CLI does not define');
  const group = { hooks: [{ name: 'session-watchdog', type: 'command', command, timeout: seconds * 1000 }] };
  return applyEdits(text, modify(text, ['hooks', event, -1], group, formattingOf(text)));
}

function withoutOurs(text: string): string {
  const location = locateOurs(parseObject(text));
  return location ? withoutOurs(withoutNode(text, location)) : text;
}

/** Our first entry or, where that would leave its group, its event or `hooks` empty, the outermost of those. */
function locateOurs(settings: Json): JSONPath | null {
  const events = Object.keys(asObject(settings.hooks));
  for (const event of events) {
    const groups = groupsOf(settings, event);
    for (const [group, { hooks }] of groups.entries()) {
      const entries = asObjects(hooks);
      const index = entries.findIndex(({ command }) => OUR_COMMAND.test(String(command)));
      if (index < 0) continue;
      if (entries.length > 1) return ['hooks', event, group, 'hooks', index];
      if (groups.length > 1) return ['hooks', event, group];
      return events.length > 1 ? ['hooks', event] : ['hooks'];
    }
  }
  return null;
}
