import { describe, expect, it } from 'vitest';
import { splitHost } from '../../../main/core/session/host.ts';
import { at } from '../../support/night.ts';
import { answerEffects, effectTimes } from '../../support/remedy-effects.ts';
import { wait } from '../../support/short-night.ts';
import { unarmedNight } from '../../support/timeline.ts';

const THERE = ['box:shop', 'box:blog', 'box:docs'];

/** It is 01:10, and these sessions have worked since arming at 01:00. */
async function atWork(role, settings = {}, ids = THERE) {
  const night = unarmedNight(settings, { start: at('01:00'), role }).arm();
  night.links.box = 'up';
  for (const id of ids) night.start(id);
  return night.workUntil('01:10');
}

async function link(night, state, until) {
  night.links.box = state;
  return wait(night, until);
}

describe.each(['tray', 'check'])('a lost link, for the %s,', (role) => {
  it('is one fault all night, however many runs are behind it', async () => {
    const night = await link(await atWork(role), 'lost', '06:00');
    expect([night.pages(), night.snapshot.faults.length]).toEqual([['01:15', '01:45', '02:15'], 1]);
    expect(night.reasons[0]).toBe(
      'box: its link was lost at 01:10, with 3 runs unfinished there (it cannot be reached)',
    );
  });

  it('wakes nobody if it is back within the grace time', async () => {
    const night = await link(await atWork(role), 'lost', '01:14');
    night.links.box = 'up';
    await night.workUntil('02:00');
    expect(night.pages()).toEqual([]);
  });

  it('tells whoever it woke that the work goes on', async () => {
    const night = await link(await atWork(role), 'lost', '01:20');
    night.links.box = 'up';
    await night.workUntil('03:00');
    expect(night.sent.map(({ kind }) => kind)).toEqual(['page', 'recovered']);
  });

  it('does not page again for the clients that died with the machine', async () => {
    const night = await link(await atWork(role), 'lost', '01:16');
    await night.acknowledge();
    for (const id of THERE) night.die(id);
    await link(night, 'up', '06:00');
    expect([night.pages(), night.runOf('shop on box').state]).toEqual([['01:15'], 'crashed']);
  });

  it('pages for them if it was back before anyone was woken', async () => {
    const night = await link(await atWork(role), 'lost', '01:12');
    for (const id of THERE) night.die(id);
    await link(night, 'up', '01:30');
    expect([night.pages(), night.reasons[0]]).toEqual([['01:17'], expect.stringMatching(/^\w+ on box: /)]);
  });

  it('restarts those clients once, where that is allowed', async () => {
    const night = await atWork(role, { restart: { enabled: true } }, ['box:shop']);
    answerEffects(night);
    await night.client('box:shop', { launch: { flags: [] } }).pass();
    await link(night, 'lost', '01:40');
    await night.acknowledge();
    night.client('box:shop', { liveness: 'dead', launch: undefined });
    await link(night, 'up', '02:00');
    expect([effectTimes(night, 'restart').length, night.pages()]).toEqual([1, ['01:15']]);
  });

  it('pages anew for a dialog that is found once it is back', async () => {
    const night = await link(await atWork(role), 'lost', '01:16');
    await night.acknowledge();
    night.ask('box:shop');
    night.links.box = 'up';
    await night.workUntil('01:25');
    expect(night.pages()).toEqual(['01:15', '01:21']);
  });

  it('keeps its acknowledgement while a new engine is connecting', async () => {
    const night = await link(await atWork(role), 'lost', '01:16');
    await night.acknowledge();
    await link(night.restart(), 'connecting', '01:17');
    await link(night, 'lost', '06:00');
    expect(night.pages()).toEqual(['01:15']);
  });

  it('holds up no page of this machine, also once it is acknowledged', async () => {
    const night = await atWork(role, {}, ['box:shop', 'blog']);
    night.links.box = 'lost';
    await night.workUntil('01:20', 'blog');
    await night.acknowledge();
    night.fail('blog');
    await wait(night, '01:30');
    expect([night.pages(), night.reasons.at(-1)]).toEqual([['01:15', '01:25'], expect.stringMatching(/^blog: /)]);
  });

  it('adds nothing to the fault that its only run had already', async () => {
    const night = await atWork(role, {}, ['box:shop']);
    night.fail('box:shop');
    await wait(night, '01:16');
    await night.acknowledge();
    await link(night, 'lost', '06:00');
    expect(night.pages()).toEqual(['01:15']);
  });

  it.each(['All tests pass, and the work is complete.', 'WATCHDOG: DONE'])('is no fault after "%s"', async (words) => {
    const night = await atWork(role, { whenIdle: 'page-unless-finished' }, ['box:shop']);
    night.finish('box:shop', words);
    await night.pass();
    await link(night, 'lost', '06:00');
    expect(night.pages()).toEqual([]);
  });

  it('leaves a mission that has no run anywhere to the silence rule', async () => {
    const night = unarmedNight({}, { start: at('01:00'), role }).arm();
    await link(night, 'lost', '01:30');
    expect(night.pages()).toEqual(['01:20']);
  });
});

it('an engine that starts late does not take a link that is being made for silence', async () => {
  const night = unarmedNight({}, { start: at('01:00') }).arm();
  night.jumpTo('04:00');
  night.start('box:shop');
  night.links.box = 'connecting';
  await night.pass();
  night.links.box = 'up';
  await night.workUntil('04:10');
  expect([night.pages(), night.notices]).toEqual([[], []]);
});

it('`done` on another host finishes its run until that is prompted again', async () => {
  const night = await atWork('check', {}, ['box:shop', 'shop']);
  night.doneReports = [{ id: 'box:shop', at: night.now }];
  night.finish('box:shop', 'Hm.');
  await night.workUntil('01:12');
  expect([night.runOf('shop on box').role, night.runOf('shop').role]).toEqual(['finished', 'watched']);
  night.resume('box:shop');
  await night.workUntil('01:14');
  expect(night.runOf('shop on box').role).toBe('watched');
});

it.each([
  ['/work/shop', 'shop'],
  ['box:/work/shop', 'shop on box'],
])('the project %s is on one host only', async (project, name) => {
  const night = unarmedNight().arm({ projects: [project] });
  for (const id of ['shop', 'box:shop']) night.start(id);
  await night.pass();
  expect(night.snapshot.runs.filter(({ role }) => role === 'watched')).toMatchObject([{ name }]);
});

it.each([
  ['box:/srv/a:b', 'box', '/srv/a:b'],
  ['a:1234', 'a', '1234'],
  ['win.example:C:\\shop', 'win.example', 'C:\\shop'],
  ['C:\\shop', '', 'C:\\shop'],
  ['c:/shop', '', 'c:/shop'],
  ['/srv/box:shop', '', '/srv/box:shop'],
])('%s is on the host "%s"', (name, hostId, own) => expect(splitHost(name)).toEqual({ hostId, own }));
