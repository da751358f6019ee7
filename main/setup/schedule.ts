import type { Scheduler } from '../system/platform/platform.ts';
import { jobOf } from './job.ts';
import type { Machine } from './machine.ts';

export interface ScheduleStatus {
  scheduler: Scheduler['name'];
  installed: boolean;
  runsLoggedOut: boolean;
}

export async function installSchedule(machine: Machine): Promise<ScheduleStatus> {
  const [preferred, ...others] = await machine.platform.schedulers(machine);
  await preferred.install(jobOf(machine, 'check'));
  for (const other of others) {
    if (await other.isInstalled()) await other.uninstall();
  }
  return scheduleStatus(machine);
}

export async function uninstallSchedule(machine: Machine): Promise<void> {
  for (const scheduler of await machine.platform.schedulers(machine)) await scheduler.uninstall();
}

export async function scheduleStatus(machine: Machine): Promise<ScheduleStatus> {
  const schedulers = await machine.platform.schedulers(machine);
  for (const scheduler of schedulers) {
    if (!(await scheduler.isInstalled())) continue;
    return { scheduler: scheduler.name, installed: true, runsLoggedOut: await scheduler.runsLoggedOut() };
  }
  return { scheduler: schedulers[0].name, installed: false, runsLoggedOut: false };
}
