import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { pidExists } from '../../main/system/processes.ts';
import { ago, Home, IS_WINDOWS, IS_WINE, pause, until } from '../support/home.ts';
import * as record from '../support/records.ts';
import { ntfyServer, serve, TOKEN } from '../support/services.ts';

/** Armed, and silent for three hours. */
function silentNight(settings) {
  const home = new Home().configure(settings).arm();
  home.append('shop', [record.prompt(ago(200)), record.finish(ago(180))]);
  return home;
}

const outcome = async (home, ...flags) => (await home.json('check', ...flags)).outcome;

describe('check', () => {
  it('pages once through pavlok, with a log line for each run', async () => {
    const home = silentNight({ pavlokArgs: ['page', '--level', '{level}', '--why={reason}'] });
    const calls = home.program('pavlok');
    home.register('shop', { status: 'idle' });
    const first = await home.json('check');
    expect(first).toEqual({
      code: 0,
      outcome: 'paged',
      reason: expect.stringMatching(/^shop: no progress since .* \(\d+ live Claude process/),
    });
    expect(await outcome(home)).toBe('awaiting-repage');
    expect(calls()).toMatchObject([
      { args: ['page', '--level', 'urgent', `--why=${first.reason}`], reason: first.reason },
    ]);
    expect(home.log().map((line) => line.outcome)).toEqual(['paged', 'awaiting-repage']);
  });

  // Wine makes no links.
  it.skipIf(IS_WINE)('covers a project that the marker names by a link', async () => {
    const home = new Home().configure();
    fs.mkdirSync(home.path('shop'));
    fs.symlinkSync(home.path('shop'), home.path('link'), 'junction');
    home.arm(60, { projects: ['~/link'] }).append('shop', [record.step(ago(1))], home.path('shop'));
    expect(await home.json('check')).toMatchObject({ outcome: 'healthy', reason: expect.stringMatching(/1 run/) });
  });

  it('keeps an acknowledgement while the transcripts are away', async () => {
    const home = new Home().configure().arm();
    const calls = home.program('pavlok');
    home.register('shop');
    home.append('shop', [record.step(ago(11)), record.apiError(ago(10))]);
    await home.cli('check');
    await home.cli('ack');
    fs.renameSync(home.path('.claude/projects'), home.path('away'));
    const whileAway = await outcome(home);
    fs.renameSync(home.path('away'), home.path('.claude/projects'));
    expect([whileAway, await outcome(home), calls().length]).toEqual(['acknowledged', 'acknowledged', 1]);
  });

  it('pages again up to the cap', async () => {
    const home = silentNight({ repageMinutes: 0.0001, maxPagesPerIncident: 2 });
    const calls = home.program('pavlok');
    const outcomes = [await outcome(home), await outcome(home), await outcome(home)];
    expect([outcomes, calls().length]).toEqual([['paged', 'paged', 'page-cap-reached'], 2]);
  });

  it('keeps to the window unless forced, and to the marker even then', async () => {
    const hour = new Date().getUTCHours();
    const home = silentNight({ windowStartHour: (hour + 2) % 24, windowEndHour: (hour + 3) % 24 });
    home.program('pavlok');
    expect([await outcome(home), await outcome(home, '--force')]).toEqual(['outside-window', 'paged']);
    fs.rmSync(home.markerPath);
    expect(await outcome(home, '--force')).toBe('disarmed');
  });

  it.each([
    ['spends its budget', 'process.exit(3)', { outcome: 'budget-exhausted', code: 0 }],
    [
      'fails',
      'console.error("no band"); process.exit(1)',
      { outcome: 'pavlok-error', code: 1, reason: expect.stringContaining('exit 1: no band') },
    ],
    ['is missing', null, { outcome: 'pavlok-error', code: 1, reason: expect.stringContaining('was not found') }],
  ])('says so when pavlok %s, and counts no page', async (_, script, expected) => {
    const home = silentNight();
    if (script) home.program('pavlok', script);
    expect(await home.json('check')).toMatchObject(expected);
    expect(await home.json('status')).toMatchObject({ incident: { pagesSent: 0 }, shocksLeft: 3 });
    home.program('pavlok');
    expect(await outcome(home)).toBe(expected.code === 1 ? 'paged' : 'budget-exhausted');
  });

  it('takes an unreadable marker for armed, for 16 hours', async () => {
    const home = silentNight();
    home.program('pavlok');
    const writtenHoursAgo = (hours) =>
      fs.utimesSync(home.write(home.markerPath, '{"miss'), new Date(), new Date(ago(hours * 60)));
    writtenHoursAgo(17);
    expect(await outcome(home)).toBe('disarmed');
    writtenHoursAgo(15);
    expect(await outcome(home)).toBe('paged');
  });

  it.each(['{"version":1,"fau', '{"IncidentOpen":true}', '{"version":99}'])(
    'sets the state %s aside, and pages',
    async (content) => {
      const home = silentNight();
      home.program('pavlok');
      home.write('.claude-watchdog/state.json', content);
      expect(await outcome(home)).toBe('paged');
      const aside = fs.readdirSync(home.places.home).find((name) => name.includes('set-aside'));
      expect(home.read(`.claude-watchdog/${aside}`)).toBe(content);
    },
  );

  it('pages once, and heeds ack, when its folder cannot be written', async () => {
    const home = silentNight().arm(600, { watchNow: true });
    const calls = home.program('pavlok');
    fs.rmSync(home.places.home, { recursive: true });
    home.write(home.places.home, 'in the way');
    expect([await outcome(home), await outcome(home), calls().length]).toEqual(['paged', 'awaiting-repage', 1]);
    await home.cli('ack');
    expect(await outcome(home)).toBe('acknowledged');
  });

  it('waits for pavlok, and ends it on ack', async () => {
    const home = silentNight();
    const calls = home.blockingPavlok();
    const check = home.start(['check', '--json']);
    const [{ pid }] = await until(() => calls().length > 0 && calls());
    expect((await home.cli('ack')).out).toMatch(/^Acknowledged: shop/);
    expect(await check.ended).toMatchObject({ code: 0, out: expect.stringContaining('"acknowledged"') });
    expect(pidExists(pid)).toBe(false);
  });

  it("reads the phone's acknowledgement before it pages again", async () => {
    const phone = await ntfyServer();
    const home = silentNight({
      repageMinutes: 0.0001,
      maxPagesPerIncident: 100,
      pagers: [{ type: 'ntfy', url: phone.url, topic: 'night' }],
    });
    await outcome(home);
    const pages = phone.pages().length;
    await phone.press();
    expect([await outcome(home), phone.pages().length]).toEqual(['acknowledged', pages]);
  });

  it('exits with 1 when no pager takes the page, and writes no token anywhere', async () => {
    const broken = await serve(({ path }) => [500, `cannot handle ${path}`]);
    const home = silentNight({ pagers: [{ type: 'telegram', url: broken.url, token: TOKEN, chatId: 42 }] });
    const run = await home.cli('check');
    expect(run).toMatchObject({ code: 1, out: expect.stringMatching(/^page-failed: .*telegram: HTTP 500/) });
    expect(JSON.stringify([run, home.log(), home.state(), await home.json('status')])).not.toContain(TOKEN);
  });

  it('sends one page when ten run at once', async () => {
    const home = silentNight();
    const calls = home.program('pavlok');
    const outcomes = await Promise.all(Array.from({ length: 10 }, () => outcome(home)));
    expect([calls().length, outcomes.filter((name) => name === 'paged').length, home.log().length]).toEqual([1, 1, 10]);
  });
});

describe('a running engine', () => {
  it('and a scheduled check send one page between them', async () => {
    const home = silentNight();
    const calls = home.program('pavlok');
    await home.watch();
    await until(() => home.events('delivery').length > 0);
    expect([await outcome(home), calls().length]).toEqual(['engine-running', 1]);
  });

  it('follows the transcript, the marker and the config as they change', async () => {
    const home = new Home().configure({ graceMinutes: 600 });
    const calls = home.program('pavlok');
    const watcher = await home.watch();
    home.arm().append('shop', [record.step(ago(2)), record.apiError(ago(1))]);
    await until(() => watcher.out.includes('Notice: shop: API overloaded'));
    expect(calls()).toEqual([]);
    home.configure({ graceMinutes: 0 });
    await until(() => calls().length > 0);
    home.append('shop', [record.step(Date.now())]);
    await until(() => watcher.out.includes('Recovered from'));
  });

  // On Windows the batch file dies with the engine, and what it started cannot be found.
  it.skipIf(IS_WINDOWS)(
    'killed in mid-page, neither forgets the incident nor passes the cap, and its pavlok can still be stopped',
    async () => {
      const home = silentNight({ repageMinutes: 0.001, maxPagesPerIncident: 2 });
      const calls = home.blockingPavlok();
      for (const expected of [1, 2, 2]) {
        const watcher = await home.watch();
        await until(() => home.state().alarm?.receipts.pavlok?.length >= expected);
        await pause(300);
        watcher.kill('SIGKILL');
        await watcher.ended;
      }
      expect([calls().length, (await home.json('status')).incident.pagesSent]).toEqual([2, 2]);
      await home.cli('ack');
      expect(calls().filter(({ pid }) => pidExists(pid))).toEqual([]);
    },
  );
});
