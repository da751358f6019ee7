import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../main/base/time.ts';
import { clock } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { unarmedNight, workedUntil } from '../../support/timeline.ts';

const DONE = 'That was all.\n\nWATCHDOG: DONE';
const ANSWER = 'The total is computed in cart.ts.';
const summaries = (night) =>
  night.notices.filter((text) => text.includes('Test night')).map((text) => text.slice(0, 5));

async function doneAt2230(...setUp) {
  const night = await workedUntil('22:30', ...setUp);
  night.finish('shop', DONE);
  return night.pass();
}

describe('a mission whose work is finished', () => {
  it('stays armed, wakes nobody, and sends one summary', async () => {
    const night = await doneAt2230();
    await night.until('09:59', { step: 10 * MINUTE });
    expect(night.snapshot).toMatchObject({ armed: true, mission: { quiet: true }, forecast: [] });
    await night.until('10:01');
    expect([night.snapshot.armed, night.pages(), summaries(night)]).toEqual([false, [], ['22:30']]);
    expect(night.events).toContainEqual(expect.objectContaining({ event: 'mission-ended', why: 'finished' }));
  });

  it.each(['shop', 'blog'])('pages when the next task, in %s, fails', async (id) => {
    const night = await doneAt2230();
    await night.until('22:35');
    night.start(id, 'Now clear the board');
    await night.workUntil('01:50', id);
    night.fail(id);
    await night.until('02:00');
    expect(night.pages()).toEqual(['01:55']);
  });

  it("pages when a background task's report wakes the run, and that turn fails", async () => {
    const night = await doneAt2230();
    await night.until('01:50', { step: 10 * MINUTE });
    night.prompt('shop', '<task-notification>The suite has ended</task-notification>', 'task_notification');
    night.fail('shop');
    await night.until('02:00');
    expect(night.pages()).toEqual(['01:55']);
  });

  it('does not count the quiet as silence when a prompt wakes it', async () => {
    const night = await doneAt2230();
    await night.until('03:00', { step: 10 * MINUTE });
    night.prompt('shop', 'One more thing');
    await night.until('03:30');
    expect(night.pages()).toEqual(['03:20']);
  });

  it('takes the heartbeat back, and sets it again for new work', async () => {
    const night = await workedUntil('22:29');
    const calls = [];
    const note = (call) => async () => calls.push(`${clock(night.now)} ${call}`) && { status: 'delivered' };
    night.heartbeat = { takesDeadline: true, identity: 'h', beat: note('beat'), stop: note('stop') };
    await night.workUntil('22:30');
    night.finish('shop', DONE);
    await night.until('23:00');
    night.start('shop', 'Now clear the board');
    await night.pass();
    expect(calls).toEqual(['22:29 beat', '22:30 stop', '23:00 beat']);
  });

  it('sends another summary for new work', async () => {
    const night = await doneAt2230();
    await night.until('23:00');
    night.start('shop', 'Now clear the board');
    await night.workUntil('23:30');
    night.finish('shop', DONE);
    await night.until('23:40');
    expect(summaries(night)).toEqual(['22:30', '23:30']);
  });
});

describe('a last question before bed', () => {
  function ask(night, id, answer = ANSWER) {
    night.jumpTo('22:33');
    night.prompt(id, 'Where is the total computed?');
    night.finish(id, answer);
  }

  it.each(['shop', 'blog'])('in %s leaves the work finished, with no second summary', async (id) => {
    const night = await doneAt2230();
    ask(night, id);
    await night.until('08:00', { step: 5 * MINUTE });
    expect([night.snapshot.mission.quiet, night.pages(), summaries(night)]).toEqual([true, [], ['22:30']]);
  });

  it('does so after `done` too', async () => {
    const night = await workedUntil('22:30');
    await night.done('shop');
    night.finish('shop', ANSWER);
    ask(night, 'shop');
    await night.until('08:00', { step: 5 * MINUTE });
    expect(night.pages()).toEqual([]);
  });

  it('does so though no check came between the two turns', async () => {
    const night = await workedUntil('22:30');
    night.finish('shop', DONE);
    ask(night, 'shop');
    await night.until('08:00', { step: 5 * MINUTE });
    expect(night.pages()).toEqual([]);
  });

  it('pages if it is met with a question', async () => {
    const night = await doneAt2230();
    ask(night, 'shop', 'Which database should I use?');
    await night.until('00:10');
    expect(night.pages()).toEqual(['00:00']);
  });

  it('does not finish work that was begun in between', async () => {
    const night = await doneAt2230();
    night.jumpTo('22:31');
    night.start('shop', 'Now clear the board');
    night.finish('shop', ANSWER);
    ask(night, 'shop');
    await night.until('00:40');
    expect(night.pages()).toEqual(['00:33']);
  });
});

describe('a mission that armed itself', () => {
  const ARMING = { whenUnarmed: 'arm' };

  it.each([
    [
      'closes the client',
      (night) => night.stop('shop', record.finish(night.now, ANSWER), record.closing()) ?? night.die('shop'),
      [],
    ],
    ['presses Escape', (night) => night.stop('shop', record.interrupt(night.now)), []],
    ['leaves it at rest', (night) => night.finish('shop', ANSWER), ['00:30']],
  ])('when the owner %s pages at the times given', async (_, act, pages) => {
    const night = unarmedNight(ARMING);
    night.start('shop');
    await night.workUntil('22:30');
    act(night);
    await night.until('00:50', { step: 5 * MINUTE });
    expect([night.snapshot.armed, night.pages()]).toEqual([true, pages]);
  });

  it.each([
    ['Ticket closed.', true],
    [DONE, false],
  ])('for a loop between rounds that said %j: %s', async (words, isArmed) => {
    const night = unarmedNight(ARMING, { role: 'check' });
    for (const time of ['22:00', '22:05', '22:10']) {
      night.jumpTo(time);
      night.headless('shop', (now) => [record.step(now), record.finish(now, words)]);
    }
    await night.until('22:12');
    expect(night.snapshot.armed).toBe(isArmed);
  });
});
