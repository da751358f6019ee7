import fs from 'node:fs';
import path from 'node:path';
import { removeQuietly } from '../files.ts';
import { ask, demand, describeFailure, IN_ENGLISH, succeeded } from '../runner.ts';
import { posix, shellQuote } from './common.ts';
import { CHECK_EVERY_MINUTES, type Host, type Job, type Scheduler } from './platform.ts';

const CRON_MARK = '# session-watchdog';
const TIMER = 'session-watchdog.timer';
const TIMER_UNIT = `[Unit]
Description=Session Watchdog check every ${CHECK_EVERY_MINUTES} minutes

[Timer]
OnCalendar=*:0/${CHECK_EVERY_MINUTES}
AccuracySec=5s
Persistent=true

[Install]
WantedBy=timers.target
`;

export function configFolder({ places: { env, userHome } }: Host): string {
  return env.XDG_CONFIG_HOME ?? path.join(userHome, '.config');
}

export async function schedulers(host: Host): Promise<[Scheduler, ...Scheduler[]]> {
  const hasSystemd = (await ask(host.run, 'systemctl', '--user', 'show-environment')) !== null;
  return hasSystemd ? [systemd(host), cron(host)] : [cron(host)];
}

function systemd(host: Host): Scheduler {
  const { run, write, uid } = host;
  const unit = path.join(configFolder(host), 'systemd', 'user', 'session-watchdog');
  return {
    name: 'systemd',
    async install(job) {
      write(`${unit}.service`, serviceUnit(job), 0o600);
      write(`${unit}.timer`, TIMER_UNIT);
      await demand(run, ['systemctl', '--user', 'daemon-reload']);
      await demand(run, ['systemctl', '--user', 'enable', '--now', TIMER]);
    },
    async uninstall() {
      if (!fs.existsSync(`${unit}.timer`)) return;
      await demand(run, ['systemctl', '--user', 'disable', '--now', TIMER]);
      for (const kind of ['timer', 'service']) removeQuietly(`${unit}.${kind}`);
      await ask(run, 'systemctl', '--user', 'daemon-reload');
    },
    isInstalled: async () =>
      fs.existsSync(`${unit}.timer`) && (await ask(run, 'systemctl', '--user', 'is-active', TIMER)) !== null,
    runsLoggedOut: async () => /=yes/.test((await ask(run, 'loginctl', 'show-user', `${uid}`, '-p', 'Linger')) ?? ''),
  };
}

/**
 * The systemd unit of a check. It goes through sh, as systemd refuses quotes and backslashes in a program's path, but
 * not in an argument.
 */
function serviceUnit({ argv, env }: Job): string {
  const quote = (text: string): string =>
    `"${text.replace(/[\\"]/g, '\\$&').replaceAll('%', '%%').replaceAll('\n', '\\n')}"`;
  const variables = Object.entries(env).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}\n`);
  return `[Unit]
Description=Session Watchdog check

[Service]
Type=oneshot
TimeoutStartSec=10min
# A client that a check has restarted must outlive the check.
KillMode=process
${variables.join('')}ExecStart=/bin/sh ${argv.map(quote).join(' ').replaceAll('$', '$$$$')}
`;
}

/** The cron scheduler. Variables are awkward in a crontab, so it runs a script. */
function cron({ places, run, write }: Host): Scheduler {
  const script = path.join(places.home, 'bin', 'scheduled-check');
  const command = `${shellQuote(script).replaceAll('%', '\\%')} >/dev/null 2>&1`;
  const isOurs = (line: string): boolean => line.endsWith(CRON_MARK);
  const isInstalled = async (): Promise<boolean> => ((await ask(run, 'crontab', '-l')) ?? '').split('\n').some(isOurs);

  async function rewrite(added: string[]): Promise<void> {
    const current = await run(['crontab', '-l'], IN_ENGLISH);
    if (current.ended === 'not-started')
      throw new Error('Neither systemd nor cron was found. Install cron, then try again.');
    // Taking a failure for an empty table would wipe the user's own jobs.
    const isEmpty = current.ended === 'exit' && /no crontab|no such file/i.test(current.stderr);
    if (!succeeded(current) && !isEmpty) throw new Error(`crontab failed: ${describeFailure(current)}`);
    const table = current.ended === 'exit' ? current.stdout.trimEnd() : '';
    const kept = table === '' ? [] : table.split('\n').filter((line) => !isOurs(line));
    await demand(run, ['crontab', '-'], [...kept, ...added].map((line) => `${line}\n`).join(''));
  }

  return {
    name: 'cron',
    async install(job) {
      write(script, posix.script(job), 0o700);
      await rewrite([`*/${CHECK_EVERY_MINUTES} * * * * ${command} ${CRON_MARK}`]);
    },
    async uninstall() {
      if (await isInstalled()) await rewrite([]);
      removeQuietly(script);
    },
    isInstalled,
    runsLoggedOut: async () => true,
  };
}
