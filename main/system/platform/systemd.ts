import fs from 'node:fs';
import path from 'node:path';
import { removeQuietly } from '../files.ts';
import { outputOf, runOrThrow } from '../runner.ts';
import {
  type Account,
  CHECK_EVERY_MINUTES,
  type Job,
  RESTART_AFTER_SECONDS,
  type Scheduler,
  type Service,
} from './platform.ts';

const SYSTEMCTL = ['systemctl', '--user'];
const CHECK = 'session-watchdog.service';
const TIMER = 'session-watchdog.timer';
const WATCH = 'session-watchdog-watch.service';

const TIMER_UNIT = `[Unit]
Description=Session Watchdog check every ${CHECK_EVERY_MINUTES} minutes

[Timer]
OnCalendar=*:0/${CHECK_EVERY_MINUTES}
AccuracySec=5s
Persistent=true

[Install]
WantedBy=timers.target
`;

function checkUnit(job: Job): string {
  return `[Unit]
Description=Session Watchdog check

[Service]
Type=oneshot
TimeoutStartSec=10min
${jobLines(job)}
`;
}

function watchUnit(script: string): string {
  return `[Unit]
Description=Session Watchdog
# It is never given up on. RestartSec keeps a failing one from spinning.
StartLimitIntervalSec=0

[Service]
Restart=always
RestartSec=${RESTART_AFTER_SECONDS}
# A restarted client that runs out of memory must not take the watchdog with it.
OOMPolicy=continue
${jobLines({ argv: [script], env: {} })}

[Install]
WantedBy=default.target
`;
}

/** It goes through sh, as systemd refuses quotes and backslashes in a program's path, but not in an argument. */
function jobLines({ argv, env }: Job): string {
  const quote = (text: string): string =>
    `"${text.replace(/[\\"]/g, '\\$&').replaceAll('%', '%%').replaceAll('\n', '\\n')}"`;
  return [
    '# A client that the watchdog has restarted must outlive it.',
    'KillMode=process',
    ...Object.entries(env).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`),
    `ExecStart=/bin/sh ${argv.map(quote).join(' ').replaceAll('$', '$$$$')}`,
  ].join('\n');
}

export function configFolder({ places: { env, userHome } }: Account): string {
  return env.XDG_CONFIG_HOME ?? path.join(userHome, '.config');
}

/** Whether this user's own manager answers. */
export async function hasSystemd({ run }: Account): Promise<boolean> {
  return (await outputOf(run, ...SYSTEMCTL, 'show-environment')) !== null;
}

export function systemdTimer(account: Account): Scheduler {
  return {
    name: 'systemd',
    async install(job) {
      await writeUnits(account, { [CHECK]: checkUnit(job), [TIMER]: TIMER_UNIT });
      await runOrThrow(account.run, [...SYSTEMCTL, 'enable', '--now', TIMER]);
    },
    uninstall: () => removeUnits(account, TIMER, CHECK),
    isInstalled: () => unitIs(account, 'active', TIMER),
    runsLoggedOut: () => lingers(account),
  };
}

export function systemdService(account: Account): Service {
  const { run, uid } = account;
  return {
    name: 'systemd',
    isAvailable: () => hasSystemd(account),
    async install(script) {
      await writeUnits(account, { [WATCH]: watchUnit(script) });
      await runOrThrow(run, [...SYSTEMCTL, 'enable', WATCH]);
      // One that is running already has the old variables, and maybe the old release.
      await runOrThrow(run, [...SYSTEMCTL, 'restart', WATCH]);
      // Not every system leaves this to the user. `runsLoggedOut` tells what came of it.
      await outputOf(run, 'loginctl', '--no-ask-password', 'enable-linger', `${uid}`);
    },
    uninstall: () => removeUnits(account, WATCH),
    isInstalled: () => unitIs(account, 'enabled', WATCH),
    isRunning: () => unitIs(account, 'active', WATCH),
    runsLoggedOut: () => lingers(account),
  };
}

function unitFile(account: Account, unit: string): string {
  return path.join(configFolder(account), 'systemd', 'user', unit);
}

async function writeUnits(account: Account, units: Record<string, string>): Promise<void> {
  for (const [unit, text] of Object.entries(units)) account.write(unitFile(account, unit), text, 0o600);
  await runOrThrow(account.run, [...SYSTEMCTL, 'daemon-reload']);
}

/** The files stay if the unit cannot be stopped, so that it can be tried again. */
async function removeUnits(account: Account, enabled: string, ...others: string[]): Promise<void> {
  if (!fs.existsSync(unitFile(account, enabled))) return;
  await runOrThrow(account.run, [...SYSTEMCTL, 'disable', '--now', enabled]);
  for (const unit of [enabled, ...others]) removeQuietly(unitFile(account, unit));
  await outputOf(account.run, ...SYSTEMCTL, 'daemon-reload');
}

async function unitIs(account: Account, state: 'active' | 'enabled', unit: string): Promise<boolean> {
  return (
    fs.existsSync(unitFile(account, unit)) && (await outputOf(account.run, ...SYSTEMCTL, `is-${state}`, unit)) !== null
  );
}

/** Whether the user's manager starts at boot, and stays after the last logout. */
async function lingers({ run, uid }: Account): Promise<boolean> {
  return /=yes/.test((await outputOf(run, 'loginctl', 'show-user', `${uid}`, '-p', 'Linger')) ?? '');
}
