import { text as readAll } from 'node:stream/consumers';
import { type Edit, editConfig, readWritten } from '../config/editor.ts';
import { checkEdit, editOfKey, valueOfKey } from '../config/keys.ts';
import { markerPathOf, readConfig } from '../config/loading.ts';
import { moveMarker } from '../engine/arming.ts';
import { dryRun } from '../engine/once.ts';
import { passMayAllowToHooks } from '../setup/hooks.ts';
import { passMayAllowToHosts } from '../setup/host-hooks.ts';
import { releasingRemovedHosts } from '../setup/host-stops.ts';
import { complaintText } from '../storage/coerce-settings.ts';
import type { Places } from '../storage/places.ts';
import { valueAt } from '../storage/written-json.ts';
import { printJson, say, warn } from './output.ts';
import { requireOwner } from './owner.ts';

export function getSetting(places: Places, key: string, { json }: { json?: boolean }): void {
  const { settings, problems } = readConfig(places);
  warn(...problems.map(({ text }) => `Problem: ${text}`));
  const value = valueOfKey(settings, key);
  if (json) printJson(value ?? null);
  else if (typeof value === 'string') say(value);
  else if (value !== undefined) console.log(JSON.stringify(value, null, 2));
}

/** The value `-` is read from stdin, which keeps a secret off the command line. */
export async function setSetting(places: Places, key: string, value: string): Promise<void> {
  const typed = value === '-' ? (await readAll(process.stdin)).trim() : value;
  await change(places, editOfKey(places, key, typed));
}

export async function unsetSetting(places: Places, key: string): Promise<void> {
  const edit = editOfKey(places, key);
  if (valueAt(readWritten(places).json, edit.path) !== undefined) await change(places, edit);
}

/** As in the window, an armed mission moves with `markerPath`, and the hooks follow `mayAllow`. */
async function change(places: Places, edit: Edit): Promise<void> {
  await requireOwner(places, 'Changing a setting');
  const lacking = checkEdit(places, edit);
  const write = (): void => editConfig(places, [edit]);
  if (edit.path[0] === 'hosts') say(...(await releasingRemovedHosts(places, write)));
  else if (edit.path[0] !== 'markerPath') write();
  else moveMarker(places, await dryRun(places), markerPathOf(edit.value?.toString().trim(), places), write);
  if (edit.path[0] === 'mayAllow') {
    passMayAllowToHooks(places);
    warn(...(await passMayAllowToHosts(places)));
  }
  warn(...lacking.map((complaint) => `Saved, but not yet in force: ${complaintText(complaint)}`));
}
