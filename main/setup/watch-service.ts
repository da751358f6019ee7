import path from 'node:path';
import { readConfig } from '../config/loading.ts';
import { secretVariables } from '../storage/secrets.ts';
import { removeQuietly } from '../system/files.ts';
import type { Platform, Service, Variables } from '../system/platform/platform.ts';
import { refreshLaunchers } from './installation.ts';
import { jobOf } from './job.ts';
import type { Machine } from './machine.ts';

// The service that keeps `watch` running where there is no tray.

export interface ServiceStatus {
  /** Null where no service can be installed. */
  manager: Service['name'] | null;
  installed: boolean;
  running: boolean;
  runsLoggedOut: boolean;
}

/** Why no service can be installed, and what to use instead. */
export const WITHOUT_SERVICE: Record<Platform['name'], string> = {
  linux:
    'A service needs systemd, and none answers for this user. After su or sudo, log in as this user instead. Without systemd, use "session-watchdog schedule install", which takes cron, or have your container or supervisor run "session-watchdog watch".',
  darwin:
    'A service needs you to be logged in at this Mac\'s own screen. Log in there, or keep "session-watchdog watch" running in tmux.',
  win32:
    'There is no service on Windows. Use "session-watchdog setup --login --schedule", for start at login and the outside check.',
};

/** Why an installed service does not outlast the login, and the cure. */
export function logoutAdvice({ manager }: ServiceStatus, { uid }: Machine): [text: string, fix: string] {
  return manager === 'systemd'
    ? ['The service stops when you log out, and does not start at boot', `Run: sudo loginctl enable-linger ${uid}`]
    : [
        "The service stops when you log out at this Mac's screen, and after a reboot waits for your login",
        'Stay logged in; locking the screen is fine. For reboots, switch on automatic login.',
      ];
}

/** The service runs this script, so that no secret stands in its unit. */
export function serviceScriptPath({ places }: Machine): string {
  return path.join(places.home, 'bin', 'start-service');
}

/** The variables that the config names as `env:NAME`: those that this shell can hand to the service, and the rest. */
export function serviceSecrets({ places }: Machine): { kept: Variables; lacking: string[] } {
  const [kept, lacking]: [Variables, string[]] = [{}, []];
  for (const name of new Set(secretVariables(readConfig(places).settings))) {
    const value = /^[a-z_]\w*$/i.test(name) && places.env[name];
    if (value) kept[name] = value;
    else lacking.push(name);
  }
  return { kept, lacking };
}

/** Also starts it, or starts it anew. */
export async function installService(machine: Machine): Promise<void> {
  const { platform, places, write } = machine;
  const service = platform.service?.(machine);
  if (!service || !(await service.isAvailable())) throw new Error(WITHOUT_SERVICE[platform.name]);
  refreshLaunchers(places);
  const { argv, env } = jobOf(machine, 'watch');
  write(serviceScriptPath(machine), platform.script({ argv, env: { ...serviceSecrets(machine).kept, ...env } }), 0o700);
  await service.install(serviceScriptPath(machine));
}

export async function uninstallService(machine: Machine): Promise<void> {
  await machine.platform.service?.(machine).uninstall();
  removeQuietly(serviceScriptPath(machine));
}

export async function serviceStatus(machine: Machine): Promise<ServiceStatus> {
  const service = machine.platform.service?.(machine);
  const absent = { installed: false, running: false, runsLoggedOut: false };
  if (!service || !(await service.isAvailable())) return { manager: null, ...absent };
  if (!(await service.isInstalled())) return { manager: service.name, ...absent };
  const [running, runsLoggedOut] = await Promise.all([service.isRunning(), service.runsLoggedOut()]);
  return { manager: service.name, installed: true, running, runsLoggedOut };
}
