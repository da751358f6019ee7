import { describe, expect, it } from 'vitest';
import { pidExists } from '../../main/system/processes.ts';
import { pause, until } from '../support/home.ts';
import { liveHome, SECONDS, startClient } from './client.ts';
import { mockApi, runs, says } from './mock-api.ts';

const WATCHING = {
  graceMinutes: 60,
  judge: { type: 'command', command: 'judge' },
  stuckTools: { enabled: true, firstCheckMinutes: 2 * SECONDS, intervalMinutes: 2 * SECONDS },
};
const BACKGROUND = { run_in_background: true };

/** Its judge calls everything stuck, and takes whatever printed "listening" for a service. */
async function watching(api) {
  const home = liveHome(api, WATCHING);
  const verdict = `JSON.stringify({ state: 'stuck', confidence: 0.95, service: +/\\nlistening/.test(fs.readFileSync(0, 'utf8')), reason: 'It waits for a lock.' })`;
  home.judged = home.program('judge', `console.log(${verdict})`);
  home.write('shop/job.sh', 'echo $$ >> pids; echo "$1"; exec sleep 90\n');
  home.pids = () => home.read('shop/pids').split('\n').filter(Boolean).map(Number);
  await home.cli('hooks', 'install');
  await home.watch();
  return home;
}

describe('with the real client', () => {
  it('a hung command is killed, the client carries on, and the model is told why', async () => {
    const api = await mockApi((_, index) => [
      index === 0 ? runs(`sh job.sh "it's locked" 2>&1`) : says('I will take another way.'),
    ]);
    const home = await watching(api);
    const client = await startClient(home);
    await until(() => api.asked.length > 1, 60_000);
    expect(api.asked[1]).toMatch(
      /Session Watchdog stopped your command `sh job.sh .* after \d+ s, because it looked stuck.*It waits for a lock.*Do not run it again unchanged/,
    );
    await until(() => client.screen().includes('I will take another way.'));
    expect([home.pids().map(pidExists), pidExists(client.pid), home.judged().length]).toEqual([[false], true, 2]);
  });

  it('a quiet dev server is spared, while the hung job beside it is not', async () => {
    const steps = [runs('sh job.sh listening', BACKGROUND), runs('sh job.sh locked', BACKGROUND)];
    const home = await watching(await mockApi((_, index) => [steps[index] ?? says('Waiting.')]));
    await startClient(home);
    await until(() => home.events('stuck').length > 0 && home.judged().length >= 6, 60_000);
    expect([home.pids().map(pidExists), home.events('stuck').length]).toEqual([[true, false], 1]);
  });

  it('two identical commands give a warning, and both live', async () => {
    const home = await watching(
      await mockApi((_, index) => [index < 2 ? runs('sh job.sh locked', BACKGROUND) : says('Waiting.')]),
    );
    await startClient(home);
    await until(() => home.events('stuck').length === 2, 60_000);
    for (const { text } of home.events('stuck'))
      expect(text).toContain('was not stopped: the same command is running twice');
    expect(home.pids().map(pidExists)).toEqual([true, true]);
  });

  it('a drift note arrives once, in mid-turn', async () => {
    const NOTE = 'It says that the tests pass, but their last run failed.';
    let repliesSinceNote = 0;
    const api = await mockApi(async (text, index) => {
      if (index === 0) return [runs('sh test.sh')];
      if (index === 1) return [says('All tests pass.'), runs('echo next')];
      await pause(1000);
      if (text.includes(NOTE)) repliesSinceNote += 1;
      return [repliesSinceNote > 4 ? says('Over.') : runs(`echo step ${index}`)];
    });
    const home = liveHome(api, { drift: { enabled: true, warmUpMinutes: 0, executionEveryTurns: 2 } });
    home.write('shop/test.sh', 'echo 2 failing; exit 1\n');
    await home.cli('hooks', 'install');
    await home.watch();
    const client = await startClient(home);
    await until(() => client.screen().includes('Over.'), 60_000);
    expect(api.asked.at(-1).split(NOTE)).toHaveLength(2);
    expect(home.read(`.claude/watchdog/${client.entry().sessionId}.md`).split(NOTE)).toHaveLength(2);
  });
});
