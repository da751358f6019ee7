import path from 'node:path';
import { jobOf } from './job.ts';
import type { Machine } from './machine.ts';

export function startsAtLogin(machine: Machine): Promise<boolean> {
  return machine.platform.loginEntry(machine).isInstalled();
}

/** Adds or removes the login entry. That cannot set variables, so it runs a script. */
export async function setStartAtLogin(machine: Machine, on: boolean): Promise<void> {
  const { platform, places, write } = machine;
  if (!on) return platform.loginEntry(machine).uninstall();
  const script = path.join(places.home, 'bin', `start-tray${platform.scriptEnding}`);
  write(script, platform.script(jobOf(machine, 'tray', '--hidden')), 0o700);
  await platform.loginEntry(machine).install(script);
}
