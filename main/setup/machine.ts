import type { Places } from '../storage/places.ts';
import { replaceFile } from '../storage/text-file.ts';
import { linuxDisplay } from '../system/display.ts';
import { platform } from '../system/platform/current.ts';
import type { Account, Platform } from '../system/platform/platform.ts';
import { run } from '../system/run.ts';

/** The system to set up. Tests put another platform, and a recorder for its programs, in its place. */
export interface Machine extends Account {
  platform: Platform;
  places: Places;
}

export function thisMachine(places: Places): Machine {
  return { platform, places, uid: process.getuid?.() ?? 0, run, write: replaceFile };
}

/** Whether this login has a desktop for the tray. */
export function hasDisplay({ platform, places: { env } }: Machine): boolean {
  if (platform.name === 'win32') return true;
  // A display that ssh forwards is gone at the next login.
  return !env.SSH_CONNECTION && (platform.name === 'darwin' || linuxDisplay(env) !== null);
}

export type PowerSource = 'mains' | 'laptop-on-mains' | 'battery' | 'unknown';

export async function powerSource(machine: Machine): Promise<PowerSource> {
  const battery = await machine.platform.battery(machine.run).catch(() => null);
  if (!battery?.isPresent) return battery ? 'mains' : 'unknown';
  return battery.isDischarging ? 'battery' : 'laptop-on-mains';
}

/** Enabled tasks that run the PowerShell tool. It shares our marker, so it would page beside us. */
export async function oldWatchdogTasks(machine: Machine): Promise<string[] | null> {
  const tasks = await machine.platform.scheduledTasks?.(machine.run);
  const isOld = (text: string): boolean =>
    [/watchdog/i, /claude|session/i, /\.ps1\b/i].every((sign) => sign.test(text));
  return tasks?.filter(({ name, args }) => isOld(`${name} ${args}`)).map(({ name }) => name) ?? null;
}
