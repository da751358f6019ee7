import fs from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { pause, until } from '../support/home.ts';
import { launchClient } from '../support/launching.ts';
import { liveHome, SECONDS, startClient } from './client.ts';
import { mockApi, OUTAGE, runs, says } from './mock-api.ts';

const HANGS = 'echo begun > begun; cat <(sleep 20)';
const texts = (home, event) => home.events(event).map(({ text }) => text);
const transcriptOf = (home) => {
  const folder = home.transcriptPath('', home.project).replace(/\.jsonl$/, '');
  return home.jsonLines(folder + fs.readdirSync(folder).find((name) => name.endsWith('.jsonl')));
};

async function killInMidTurn(home, pid) {
  await until(() => home.read('shop/begun'), 60_000);
  await until(() => Object.values(home.state().mission?.remedies ?? {}).some(({ started }) => started));
  await pause(500);
  process.kill(pid, 'SIGKILL');
}

describe('with the real client', () => {
  it('an outage that outlasts the quick tries and the hook ends in resumed work, and nobody is paged', async () => {
    const nudgesIn = (text) => text.split('It approves nothing.').length - 1;
    const api = await mockApi((text) => {
      if (text.includes('"back at work"')) return [says('WATCHDOG: DONE')];
      return nudgesIn(text) < 9 ? OUTAGE : [runs('echo back at work')];
    });
    // The pace leaves the client time to start its next hook.
    const nudge = { enabled: true, retryEveryMinutes: 4 * SECONDS, patienceMinutes: 5 };
    const home = liveHome(api, { graceMinutes: 15 * SECONDS, nudge });
    home.env.CLAUDE_CODE_MAX_RETRIES = '0';
    await home.cli('hooks', 'install');
    await home.watch();
    await startClient(home);
    await until(() => home.events('finished').length > 0, 150_000);
    expect(texts(home, 'nudge')).toEqual([
      ...Array(8).fill('shop: nudged through the hook'),
      'shop: nudged through tmux',
    ]);
    expect([home.events('recovered').length, home.messages('page')]).toEqual([1, []]);
  });

  it('an unclear ending is settled by the closing question', async () => {
    const steps = [runs('echo 3 passing'), says('The total comes from cart.js.'), says('WATCHDOG: DONE')];
    const api = await mockApi((_, index) => [steps[index]]);
    const home = liveHome(api, { graceMinutes: 15 * SECONDS, nudge: { enabled: true } });
    await home.cli('hooks', 'install');
    await home.watch();
    await startClient(home);
    await until(() => home.events('quiet').length > 0, 60_000);
    expect(api.asked[2]).toContain('If work remains');
    expect([texts(home, 'nudge'), home.messages('page')]).toEqual([
      ['shop: asked the closing question through the hook'],
      [],
    ]);
  });

  it('a SIGKILL in mid-turn is resumed, with its flags and its permission mode, and claude stop is then no crash', async () => {
    let tools = [];
    const api = await mockApi((_, index, request) => {
      tools = request.tools.map(({ name }) => name);
      return [runs(index === 0 ? HANGS : 'sleep 9')];
    });
    const home = liveHome(api, { graceMinutes: 20 * SECONDS, restart: { enabled: true } });
    home.write('.claude/settings.json', { permissions: { allow: ['Bash'], defaultMode: 'acceptEdits' } });
    const stopDaemon = () => home.spawn(home.path('bin/claude'), ['daemon', 'stop', '--any']).ended;
    onTestFinished(stopDaemon);
    await home.watch();
    const client = await startClient(home, '--permission-mode manual --disallowedTools WebFetch');
    await killInMidTurn(home, client.pid);
    await until(() => api.asked.length > 1, 60_000);
    await until(() => home.events('recovered').length > 0, 60_000);
    expect([texts(home, 'restart'), home.messages('page')]).toEqual([['shop: restarted'], []]);
    expect([tools.includes('Bash'), tools.includes('WebFetch')]).toEqual([true, false]);
    expect(transcriptOf(home).findLast(({ turnOrigin }) => turnOrigin).permissionMode).toBe('default');

    await home.spawn(home.path('bin/claude'), ['stop', transcriptOf(home)[0].sessionId.slice(0, 8)]).ended;
    await until(() => transcriptOf(home).at(-1).type === 'cost-state');
    expect((await home.json('status')).sessions).toMatchObject([{ state: 'exited' }]);
  });

  it('a client whose mode a person narrowed in the killed turn comes back in that mode', async () => {
    const api = await mockApi(async (_, index) => {
      // The client notes its mode again only when much has been written, as at the start.
      if (index < 2) return [runs(`echo step ${index}`)];
      if (index > 2) return new Promise(() => {});
      await until(() => home.read('narrowed'));
      return [runs('echo 3 passing')];
    });
    const home = liveHome(api, { graceMinutes: 20 * SECONDS, restart: { enabled: true } });
    onTestFinished(() => home.spawn(home.path('bin/claude'), ['daemon', 'stop', '--any']).ended);
    await home.cli('hooks', 'install');
    await home.watch();
    const client = await startClient(home, '--permission-mode acceptEdits');
    await until(() => api.asked[2], 60_000);
    const mode = () => until(() => /(\w+ \w+) on\b.*\s*$/.exec(client.screen())?.[1]);
    for (let shown = await mode(); shown !== 'manual mode'; shown = await mode()) {
      client.tmux('send-keys', 'BTab');
      await until(async () => (await mode()) !== shown);
    }
    home.write('narrowed', 'yes');
    await until(() => api.asked[3], 60_000);
    home.write('shop/begun', 'yes');
    await killInMidTurn(home, client.pid);
    const prompts = () => transcriptOf(home).filter(({ turnOrigin }) => turnOrigin);
    await until(() => prompts().length > 1, 60_000);
    expect(prompts().map(({ permissionMode }) => permissionMode)).toEqual(['acceptEdits', 'default']);
  });

  it('a killed claude -p is resumed as one, within its limit of turns', async () => {
    const api = await mockApi((_, index) => [runs(index === 0 ? HANGS : `echo step ${index}`)]);
    const home = liveHome(api, { restart: { enabled: true }, graceMinutes: 10 * SECONDS });
    await home.watch();
    const args = ['-p', 'Fix the cart', '--max-turns', '2'];
    await killInMidTurn(
      home,
      (await launchClient(home, [home.path('bin/claude'), ...args], { cwd: home.project })).pid,
    );
    await until(() => transcriptOf(home).at(-1).type === 'cost-state', 60_000);
    expect([api.asked.length, home.messages('page')]).toEqual([3, []]);
    expect((await home.json('status')).sessions).toMatchObject([{ state: 'exited', ending: 'paused' }]);
  });
});
