import path from 'node:path';
import { removeQuietly } from '../files.ts';
import { describeFailure, IN_ENGLISH, outputOf, runOrThrow, succeeded } from '../runner.ts';
import { posix, shellQuote } from './common.ts';
import { type Account, CHECK_EVERY_MINUTES, type Scheduler } from './platform.ts';

const CRON_MARK = '# session-watchdog';

/** The cron scheduler. Variables are awkward in a crontab, so it runs a script. */
export function cron({ places, run, write }: Account): Scheduler {
  const script = path.join(places.home, 'bin', 'scheduled-check');
  const command = `${shellQuote(script).replaceAll('%', '\\%')} >/dev/null 2>&1`;
  const isOurs = (line: string): boolean => line.endsWith(CRON_MARK);
  const isInstalled = async (): Promise<boolean> =>
    ((await outputOf(run, 'crontab', '-l')) ?? '').split('\n').some(isOurs);

  async function rewrite(added: string[]): Promise<void> {
    const current = await run(['crontab', '-l'], IN_ENGLISH);
    if (current.ended === 'not-started')
      throw new Error('Neither systemd nor cron was found. Install cron, then try again.');
    // Taking a failure for an empty table would wipe the user's own jobs.
    const isEmpty = current.ended === 'exit' && /no crontab|no such file/i.test(current.stderr);
    if (!succeeded(current) && !isEmpty) throw new Error(`crontab failed: ${describeFailure(current)}`);
    const table = current.ended === 'exit' ? current.stdout.trimEnd() : '';
    const kept = table === '' ? [] : table.split('\n').filter((line) => !isOurs(line));
    await runOrThrow(run, ['crontab', '-'], [...kept, ...added].map((line) => `${line}\n`).join(''));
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
