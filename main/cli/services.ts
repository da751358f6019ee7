import { refreshLaunchers } from '../setup/installation.ts';
import { type Machine, thisMachine } from '../setup/machine.ts';
import { installSchedule, scheduleStatus, uninstallSchedule } from '../setup/schedule.ts';
import {
  installService,
  type ServiceStatus,
  serviceScriptPath,
  serviceSecrets,
  serviceStatus,
  uninstallService,
  WITHOUT_SERVICE,
} from '../setup/watch-service.ts';
import { serviceLasts } from '../setup/watcher-readiness.ts';
import type { Places } from '../storage/places.ts';
import { printJson, say, warn } from './output.ts';

// The commands that have the system run the watchdog.

export type InstallAction = 'install' | 'uninstall' | 'status';

export async function schedule(places: Places, action: InstallAction, { json }: { json?: boolean }): Promise<void> {
  const machine = thisMachine(places);
  if (action === 'install') refreshLaunchers(places);
  if (action === 'uninstall') await uninstallSchedule(machine);
  const status = await (action === 'install' ? installSchedule(machine) : scheduleStatus(machine));
  if (json) return printJson(status);
  say(status.installed ? `The check runs every 5 minutes, from ${status.scheduler}.` : 'No check is scheduled.');
  if (status.installed && status.scheduler === 'systemd' && !status.runsLoggedOut) {
    say('To keep it running after you log out, run: loginctl enable-linger');
  }
}

export async function service(places: Places, action: InstallAction, { json }: { json?: boolean } = {}): Promise<void> {
  const machine = thisMachine(places);
  if (action === 'install') {
    await installService(machine);
    tellOfSecrets(machine);
  }
  if (action === 'uninstall') await uninstallService(machine);
  const status = await serviceStatus(machine);
  if (json) printJson(status);
  else say(...statusLines(status, machine));
}

function statusLines(status: ServiceStatus, machine: Machine): string[] {
  if (!status.manager) return [WITHOUT_SERVICE[machine.platform.name]];
  const finding = status.installed && serviceLasts(status, machine);
  if (!finding) return ['No service is installed.'];
  const { text, fix } = finding;
  if (!fix) return [`${text}.`];
  return [...(status.running ? [`The service runs from ${status.manager}.`] : []), `${text}.`, fix];
}

function tellOfSecrets(machine: Machine): void {
  const { kept, lacking } = serviceSecrets(machine);
  for (const name of Object.keys(kept))
    warn(`env:${name} is copied to ${serviceScriptPath(machine)}, which only you can read.`);
  for (const name of lacking)
    warn(`WARNING: env:${name} is not set here, so the service lacks it. Set it, and install again.`);
}
