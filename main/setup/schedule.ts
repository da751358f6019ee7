import fs from 'node:fs';
import path from 'node:path';
import { replaceFile } from '../storage/text-file.ts';
import { removeQuietly } from '../system/files.ts';
import { describeFailure, succeeded } from '../system/run.ts';
import { ask, demand, type Machine } from './machine.ts';
import * as files from './schedule-files.ts';

export interface ScheduleStatus {
  scheduler: 'systemd' | 'cron' | 'launchd' | 'task-scheduler';
  installed: boolean;
  runsLoggedOut: boolean;
}

interface Scheduler {
  name: ScheduleStatus['scheduler'];
  install(job: files.Job): Promise<void>;
  uninstall(): Promise<void>;
  isInstalled(): Promise<boolean>;
  runsLoggedOut(): Promise<boolean>;
}

export async function installSchedule(machine: Machine): Promise<ScheduleStatus> {
  const [preferred, ...others] = await schedulersOf(machine);
  await preferred.install(files.jobOf(machine));
  for (const other of others) {
    if (await other.isInstalled()) await other.uninstall();
  }
  return scheduleStatus(machine);
}

export async function uninstallSchedule(machine: Machine): Promise<void> {
  for (const scheduler of await schedulersOf(machine)) await scheduler.uninstall();
}

export async function scheduleStatus(machine: Machine): Promise<ScheduleStatus> {
  const schedulers = await schedulersOf(machine);
  for (const scheduler of schedulers) {
    if (!(await scheduler.isInstalled())) continue;
    return { scheduler: scheduler.name, installed: true, runsLoggedOut: await scheduler.runsLoggedOut() };
  }
  return { scheduler: schedulers[0].name, installed: false, runsLoggedOut: false };
}

async function schedulersOf(machine: Machine): Promise<[Scheduler, ...Scheduler[]]> {
  if (machine.platform === 'win32') return [taskScheduler(machine)];
  if (machine.platform === 'darwin') return [launchd(machine)];
  const hasSystemd = (await ask(machine, 'systemctl', '--user', 'show-environment')) !== null;
  return hasSystemd ? [systemd(machine), cron(machine)] : [cron(machine)];
}

function systemd(machine: Machine): Scheduler {
  const { env, userHome } = machine.places;
  const unit = path.join(env.XDG_CONFIG_HOME ?? path.join(userHome, '.config'), 'systemd', 'user', files.UNIT);
  const timer = `${files.UNIT}.timer`;
  return {
    name: 'systemd',
    async install(job) {
      replaceFile(`${unit}.service`, files.systemdService(job));
      replaceFile(`${unit}.timer`, files.systemdTimer());
      await demand(machine, ['systemctl', '--user', 'daemon-reload']);
      await demand(machine, ['systemctl', '--user', 'enable', '--now', timer]);
    },
    async uninstall() {
      if (!fs.existsSync(`${unit}.timer`)) return;
      await demand(machine, ['systemctl', '--user', 'disable', '--now', timer]);
      for (const kind of ['timer', 'service']) removeQuietly(`${unit}.${kind}`);
      await ask(machine, 'systemctl', '--user', 'daemon-reload');
    },
    isInstalled: async () =>
      fs.existsSync(`${unit}.timer`) && (await ask(machine, 'systemctl', '--user', 'is-active', timer)) !== null,
    runsLoggedOut: async () =>
      /=yes/.test((await ask(machine, 'loginctl', 'show-user', String(machine.uid), '-p', 'Linger')) ?? ''),
  };
}

function cron(machine: Machine): Scheduler {
  const script = path.join(machine.places.home, 'bin', 'scheduled-check');
  const isOurs = (line: string): boolean => line.endsWith(files.CRON_MARK);
  const isInstalled = async (): Promise<boolean> =>
    ((await ask(machine, 'crontab', '-l')) ?? '').split('\n').some(isOurs);

  async function rewrite(added: string[]): Promise<void> {
    const current = await machine.run(['crontab', '-l'], { timeoutMs: 15_000, env: { LC_ALL: 'C' } });
    if (current.ended === 'not-started')
      throw new Error('Neither systemd nor cron was found. Install cron, then try again.');
    // Taking a failure for an empty table would wipe the user's own jobs.
    const isEmpty = current.ended === 'exit' && /no crontab|no such file/i.test(current.stderr);
    if (!succeeded(current) && !isEmpty) throw new Error(`crontab failed: ${describeFailure(current)}`);
    const table = current.ended === 'exit' ? current.stdout.trimEnd() : '';
    const kept = table === '' ? [] : table.split('\n').filter((line) => !isOurs(line));
    await demand(machine, ['crontab', '-'], [...kept, ...added].map((line) => `${line}\n`).join(''));
  }

  return {
    name: 'cron',
    async install(job) {
      replaceFile(script, files.shellScript(job, 'check'), 0o755);
      await rewrite([files.cronLine(script)]);
    },
    async uninstall() {
      if (await isInstalled()) await rewrite([]);
      removeQuietly(script);
    },
    isInstalled,
    runsLoggedOut: async () => true,
  };
}

function launchd(machine: Machine): Scheduler {
  const plist = path.join(machine.places.userHome, 'Library', 'LaunchAgents', `${files.LAUNCHD_LABEL}.plist`);
  const service = `gui/${machine.uid}/${files.LAUNCHD_LABEL}`;
  return {
    name: 'launchd',
    async install(job) {
      replaceFile(plist, files.launchdPlist(job), 0o644);
      await ask(machine, 'launchctl', 'bootout', service);
      await demand(machine, ['launchctl', 'bootstrap', `gui/${machine.uid}`, plist]);
    },
    async uninstall() {
      await ask(machine, 'launchctl', 'bootout', service);
      removeQuietly(plist);
    },
    isInstalled: async () => (await ask(machine, 'launchctl', 'print', service)) !== null,
    runsLoggedOut: async () => false,
  };
}

function taskScheduler(machine: Machine): Scheduler {
  const script = path.join(machine.places.home, 'bin', 'scheduled-check.cmd');
  const definition = path.join(machine.places.home, 'bin', 'scheduled-check.xml');
  const query = (): Promise<string | null> => ask(machine, 'schtasks', '/Query', '/TN', files.TASK_NAME, '/XML');
  return {
    name: 'task-scheduler',
    async install(job) {
      replaceFile(script, files.windowsScript(job, 'check'));
      fs.writeFileSync(definition, `\uFEFF${files.windowsTask(script)}`, 'utf16le');
      await demand(machine, ['schtasks', '/Create', '/F', '/TN', files.TASK_NAME, '/XML', definition]);
    },
    async uninstall() {
      if ((await query()) !== null) await demand(machine, ['schtasks', '/Delete', '/F', '/TN', files.TASK_NAME]);
      for (const file of [script, definition]) removeQuietly(file);
    },
    isInstalled: async () => !((await query()) ?? '<Enabled>false').includes('<Enabled>false'),
    runsLoggedOut: async () => false,
  };
}
