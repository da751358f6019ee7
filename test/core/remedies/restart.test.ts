import { describe, expect, it } from 'vitest';
import * as record from '../../support/records.ts';
import { effectTimes, stoppingNight } from '../../support/remedy-effects.ts';
import { wait } from '../../support/short-night.ts';

const RESTARTING = { restart: { enabled: true } };
const LAUNCH = { flags: ['--disallowedTools', 'WebFetch'] };

/** A dead process no longer shows its flags. */
const kill = (night) => night.client('shop', { liveness: 'dead', launch: undefined });

async function seenAt0100(settings = RESTARTING, answers = {}, launch = LAUNCH) {
  const night = await stoppingNight(settings, answers, 'check');
  return night.client('shop', { launch }).pass();
}

async function comeBack(night, pid) {
  night.client('shop', { pid, liveness: 'alive', startedAt: night.now, launch: LAUNCH });
  night.start('shop', night.remedyEffects.at(-1).prompt);
  await night.pass();
}

describe('a client that is killed in mid-turn', () => {
  it('is restarted with the flags that an earlier check saw, and nobody is woken', async () => {
    const night = await seenAt0100();
    kill(night);
    await wait(night, '01:02');
    await comeBack(night, 500);
    await night.workUntil('01:10');
    expect(night.remedyEffects).toMatchObject([
      { type: 'restart', launch: LAUNCH, prompt: expect.stringMatching(/approves nothing/) },
    ]);
    expect([effectTimes(night, 'restart'), night.pages()]).toEqual([['01:01'], []]);
  });

  it.each([
    [null, '01:06', '(restarted)'],
    ['claude exited with 1', '01:05', '(not restarted: claude exited with 1)'],
  ])('pages if nothing comes of it: %s', async (obstacle, time, words) => {
    const night = await seenAt0100(RESTARTING, { obstacle });
    kill(night);
    await wait(night, '01:12');
    expect([night.remedyEffects.length, night.pages()]).toEqual([1, [time]]);
    expect(night.reasons[0]).toBe(`shop: Claude died mid-turn after 01:00 ${words}`);
  });

  it('is restarted maxPerRun times, and then pages', async () => {
    const night = await seenAt0100({ restart: { enabled: true, maxPerRun: 2 } });
    for (const [pid, time] of [
      [500, '01:02'],
      [501, '01:04'],
    ]) {
      kill(night);
      await wait(night, time);
      await comeBack(night, pid);
    }
    kill(night);
    await wait(night, '01:10');
    expect([night.remedyEffects.length, night.pages()]).toEqual([2, ['01:09']]);
    expect(night.reasons[0]).toContain('not restarted: it has had 2 restarts');
  });

  it('is restarted for one mission by its marker', async () => {
    const night = await seenAt0100({});
    night.marker.restart = true;
    kill(await night.pass());
    await wait(night, '01:01');
    expect(effectTimes(night, 'restart')).toEqual(['01:01']);
  });

  it.each([
    ['restarting is off', {}, LAUNCH, () => {}],
    ['it was told to end', RESTARTING, LAUNCH, (night) => night.write('shop', record.closing())],
    ['its flags were never seen', RESTARTING, null, () => {}],
    ['the flags seen were another client’s', RESTARTING, LAUNCH, (night) => night.client('shop', { pid: 7 })],
    ['a daemon looks after it', RESTARTING, { obstacle: 'that is left to its daemon' }, () => {}],
  ])('pages on time instead when %s', async (_, settings, launch, happen) => {
    const night = await seenAt0100(settings, {}, launch);
    happen(kill(night));
    await wait(night, '01:06');
    expect([night.remedyEffects, night.pages()]).toEqual([[], ['01:05']]);
  });

  it.each([
    ['its client says so', (night) => night.client('shop', { status: 'waiting', waitingFor: 'permission' }), {}],
    [
      'an earlier look found it so',
      (night) => night.client('shop', { status: 'waiting', waitingFor: 'permission' }).pass(),
      { status: null },
    ],
  ])('is not restarted if it died at a dialog, and %s', async (_, ask, afterwards) => {
    const night = await seenAt0100();
    await ask(night);
    kill(night).client('shop', afterwards);
    await wait(night, '01:08');
    expect([night.remedyEffects, night.reasons]).toEqual([[], [expect.stringContaining('it had a dialog open')]]);
  });

  it('is restarted if its dialog had been answered', async () => {
    const night = await seenAt0100();
    await night.client('shop', { status: 'waiting', waitingFor: 'permission' }).pass();
    kill(night.client('shop', { status: 'busy' }));
    await wait(night, '01:02');
    expect(effectTimes(night, 'restart')).toHaveLength(1);
  });

  it('is left to a loop that takes up the same session in each round', async () => {
    const night = await seenAt0100();
    const round = () => [record.prompt(night.now, 'Take the next ticket', 'sdk'), record.step(night.now)];
    night.stop('shop', ...round(), record.finish(night.now), record.closing());
    night.jumpTo('01:02');
    night.write('shop', ...round());
    kill(await night.client('shop', { isHeadless: true, status: 'busy' }).pass());
    await wait(night, '01:08');
    expect([night.remedyEffects, night.reasons]).toEqual([[], [expect.stringContaining('a loop starts its sessions')]]);
  });

  it('is left to the loop that started it', async () => {
    const night = await seenAt0100();
    const headless = { isHeadless: true, parentPid: 9, launch: LAUNCH };
    night.finish('shop');
    night.client('shop', { ...headless, liveness: 'dead' });
    await wait(night, '01:01');
    night.session('next', '/work/shop');
    night.start('next');
    await night.client('next', headless).pass();
    night.die('next');
    await wait(night, '01:07');
    expect([night.remedyEffects, night.reasons]).toEqual([[], [expect.stringContaining('a loop starts its sessions')]]);
  });
});

it.each([
  ['the mission ends', (night) => Object.assign(night, { marker: null })],
  ['restarting is switched off', (night) => Object.assign(night.marker, { restart: false })],
  ['the client has exited', (night) => kill(night).write('shop', record.finish(night.now), record.closing())],
])("a client's flags leave the state when %s", async (_, happen) => {
  const night = await seenAt0100();
  expect(night.disk.state).toContain('WebFetch');
  happen(night);
  await night.pass();
  expect(night.disk.state).not.toContain('WebFetch');
});
