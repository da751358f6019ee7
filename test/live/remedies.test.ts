import { describe, expect, it } from 'vitest';
import { pause, until } from '../support/home.ts';
import { liveHome, SECONDS, startClient } from './client.ts';
import { mockApi, OUTAGE, runs, says } from './mock-api.ts';

const NUDGING = { nudge: { enabled: true, message: 'Carry on, please.' } };
/** The first nudge comes after a fifth of it, and by then a busy machine must have started the client's hook. */
const GRACE_SECONDS = 15;
const PATIENT = { ...NUDGING, graceMinutes: GRACE_SECONDS * SECONDS };

describe('with the real client', () => {
  it.each(['the hook', 'tmux'])('500s are cured by a nudge through %s, and nobody is paged', async (way) => {
    const api = await mockApi((text, index) => {
      if (index === 0) return [runs('echo 1 failing')];
      if (!text.includes('Carry on, please.')) return OUTAGE;
      return [text.includes('3 passing') ? says('Done.') : runs('echo 3 passing')];
    });
    const home = liveHome(api, PATIENT);
    if (way === 'the hook') await home.cli('hooks', 'install');
    await home.watch();
    await startClient(home);
    await until(() => home.events('recovered').length > 0, 60_000);
    await pause(GRACE_SECONDS * 1000);
    expect(home.events('nudge')).toMatchObject([{ text: `shop: nudged through ${way}` }]);
    expect(home.messages('page')).toEqual([]);
  });

  it('a lasting outage pages, and says what was tried', async () => {
    const home = liveHome(await mockApi(() => OUTAGE), PATIENT);
    await home.cli('hooks', 'install');
    await home.watch();
    await startClient(home);
    const { reason } = await until(() => home.messages('page')[0], 90_000);
    expect(reason).toMatch(/^shop: API server error since \d\d:\d\d \(nudged 3 times\)$/);
  });

  it('a permission dialog pages, and gets no key', async () => {
    const api = await mockApi(() => [runs('rm cart.js')]);
    const home = liveHome(api, NUDGING);
    home.write('shop/cart.js', 'keep me');
    await home.cli('hooks', 'install');
    await home.watch();
    const client = await startClient(home);
    expect((await until(() => home.messages('page')[0], 60_000)).reason).toBe(
      'shop: waiting for permission to run Bash',
    );
    expect([home.read('shop/cart.js'), client.entry().status, api.asked.length, home.events('nudge')]).toEqual([
      'keep me',
      'waiting',
      1,
      [],
    ]);
  });

  it('SIGKILL pages, and nothing is typed into the shell that is left', async () => {
    const home = liveHome(await mockApi(() => [runs('echo begun > begun; cat <(sleep 20)')]), NUDGING);
    await home.watch();
    const client = await startClient(home);
    await until(() => home.read('shop/begun'), 60_000);
    await pause(500);
    process.kill(client.pid, 'SIGKILL');
    expect((await until(() => home.messages('page')[0])).reason).toMatch(/^shop: Claude died mid-turn/);
    expect(client.screen()).not.toContain('Carry on');
  });

  it('a finished mission, judged DONE by claude -p, wakes nobody', async () => {
    const verdict = (text) =>
      text.includes('The total is right now') && text.includes('Why did it stop')
        ? '```json\n{"verdict":"DONE","reason":"All done."}\n```'
        : 'A title';
    const api = await mockApi(
      (_, index) => [index === 0 ? runs('echo 3 passing') : says('The total is right now.')],
      verdict,
    );
    const home = liveHome(api, {
      judge: { type: 'command', preset: 'claude' },
      inactivityThresholdMinutes: 30 * SECONDS,
    });
    await home.cli('hooks', 'install');
    await home.watch();
    await startClient(home);
    await until(() => home.events('quiet').length > 0 && home.messages('verdict').length > 0, 60_000);
    expect([home.messages('verdict')[0].verdict, home.messages('page')]).toEqual(['DONE', []]);
    expect((await home.json('status')).sessions).toHaveLength(1);
  });

  it('an agent that runs done finishes its run, and claude -p is not kept waiting by the hooks', async () => {
    const api = await mockApi((_, index) => [
      index === 0 ? runs('"$HOME/.claude-watchdog/bin/session-watchdog" done') : says('Done.'),
    ]);
    const home = liveHome(api, {});
    await home.cli('hooks', 'install');
    const { code } = await home.spawn(home.path('bin/claude'), ['-p', 'Fix the cart'], { cwd: home.project, input: '' })
      .ended;
    // The mission stays armed for a while, as another headless session may follow.
    const { armed, runs: found } = await home.json('status');
    expect([code, armed, found.map(({ role }) => role)]).toEqual([0, true, ['finished']]);
  });
});
