import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../main/base/time.ts';
import { at } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { answerEffects, JUDGE } from '../../support/remedy-effects.ts';
import { armedAt0100, every, wait } from '../../support/short-night.ts';

const QUESTION = 'Should the orders go in Postgres or SQLite?';
const FINISHED = 'The fix is complete, and all 14 tests pass.';
const UNCLEAR = 'The total is computed in cart.ts.';
const SOON = { inactivityThresholdMinutes: 30 };

/** `shop` ends its turn at 01:01 with these words. */
async function endedWith(words, ...setUp) {
  const night = armedAt0100(...setUp);
  await wait(night, '01:01');
  night.write('shop', record.step(night.now));
  night.finish('shop', words);
  return night;
}

describe('an ending', () => {
  it.each([
    [QUESTION, 'question', 'shop: stopped at 01:01 with a question'],
    ['I cannot proceed: the deploy key is missing.', 'blocked', 'shop: stopped at 01:01, and needs you'],
    ['', 'paused', 'shop: stopped at 01:01, before the work was done'],
    [
      'All else is done.\n**WATCHDOG: NEEDS YOU** to rotate the key',
      'blocked',
      'shop: stopped at 01:01, and needs you',
    ],
  ])('"%s" pages after the grace, whatever other runs do', async (words, ending, reason) => {
    const night = await endedWith(words, {}, ['shop', 'blog']);
    await night.workUntil('01:10');
    expect([night.pages(), night.reasons]).toEqual([['01:06'], [reason]]);
    expect(night.runOf('shop')).toMatchObject({ state: 'idle', ending });
    expect(night.runOf('blog').ending).toBeNull();
  });

  it.each([
    ['page', FINISHED, ['01:31']],
    ['page-unless-finished', FINISHED, []],
    ['page-unless-finished', UNCLEAR, ['01:31']],
    ['notify', QUESTION, []],
    ['notify', 'WATCHDOG: NEEDS YOU', ['01:06']],
  ])('under whenIdle "%s", "%s" pages at %j', async (whenIdle, words, pages) => {
    const night = await endedWith(words, { whenIdle, ...SOON });
    await wait(night, '01:35');
    expect(night.pages()).toEqual(pages);
  });

  it('is not finished work without a tool call since arming', async () => {
    const night = armedAt0100({ whenIdle: 'page-unless-finished', ...SOON }, []);
    night.prompt('shop');
    night.finish('shop', FINISHED);
    await wait(night, '01:35');
    expect(night.pages()).toEqual(['01:30']);
  });

  it.each([
    ['That was the last.\n\n**WATCHDOG: DONE**', false],
    ['<promise>COMPLETE</promise>\r\n', false],
    ['WATCHDOG: DONE\nis what I will say later.', true],
    ['I will end with WATCHDOG: DONE', true],
  ])('%j leaves the work unfinished: %s', async (words, isUnfinished) => {
    const night = await endedWith(words, { donePhrases: ['<promise>complete</promise>'] });
    await wait(night, '01:03');
    expect(night.snapshot.mission.quiet).toBe(!isUnfinished);
  });

  it.each([
    ['closes its client', (night) => night.write('shop', record.closing()).die('shop')],
    ['answers', (night) => night.prompt('shop', 'Postgres')],
    ['prompts and presses Escape', (night) => night.stop('shop', record.prompt(night.now, 'Wait'))],
  ])('is no fault once a person %s', async (_, act) => {
    const night = await endedWith(QUESTION);
    await wait(night, '01:04');
    act(night);
    await wait(night, '01:15');
    expect([night.pages(), night.snapshot.faults]).toEqual([[], []]);
  });

  it('stays a fault when its transcript is deleted', async () => {
    const night = await endedWith(QUESTION);
    await wait(night, '01:04');
    night.sessions.delete('shop');
    await wait(night, '01:10');
    expect(night.pages()).toEqual(['01:06']);
  });

  it.each([
    ['01:15', ['01:20']],
    ['01:25', []],
  ])('that came before arming at %s pages at %j', async (armedAt, pages) => {
    const night = await endedWith(QUESTION);
    night.jumpTo(armedAt);
    night.arm();
    await night.pass();
    expect(night.snapshot.forecast[0].runId).toBe(pages.length > 0 ? 'shop' : null);
    await wait(night, '01:40');
    expect(night.pages()).toEqual(pages);
  });

  it.each([
    ['DONE', 'The tables are filled. Shall I delete the old ones?', ['01:06']],
    ['DONE', 'Next I will run the tests.', []],
    ['FINE', QUESTION, ['01:06']],
  ])('judged %s after "%s" pages at %j', async (verdict, words, pages) => {
    const night = await endedWith(words, JUDGE);
    answerEffects(night, { verdict });
    await wait(night, '01:10');
    expect(night.pages()).toEqual(pages);
  });
});

describe('talk', () => {
  const ping = (night) => (_, round) =>
    night.headless('observer', (now) => record.finish(now, `Noted ${'!'.repeat(round)}`));

  it('does not hold off the silence rule', async () => {
    const night = await endedWith(UNCLEAR, SOON);
    await every(night, 5, '01:35', ping(night));
    expect(night.pages()).toEqual(['01:31']);
  });

  it('does not keep the mission from finishing', async () => {
    const night = armedAt0100();
    await every(night, 1, '01:03', ping(night));
    night.finish('shop', 'WATCHDOG: DONE');
    await night.pass();
    expect(night.snapshot.mission.quiet).toBe(true);
  });
});

describe('background output', () => {
  it.each([
    ['still grows', true, ['02:01']],
    ['has stopped', false, ['01:31']],
  ])('that %s moves the silence page accordingly', async (_, grows, pages) => {
    const night = await endedWith(UNCLEAR, SOON);
    night.client('shop', { status: 'background' });
    await every(
      night,
      1,
      '02:05',
      (now) => (night.session('shop').backgroundOutputAt = grows ? now : at('01:01') + MINUTE),
    );
    expect(night.pages()).toEqual(pages);
  });
});

it('a question from just before arming keeps the mission armed when the other runs finish', async () => {
  const night = await endedWith(QUESTION, {}, ['shop', 'blog']);
  night.jumpTo('01:05');
  await night.arm().pass();
  night.start('blog');
  night.finish('blog', 'WATCHDOG: DONE');
  await wait(night, '01:12');
  expect(night.pages()).toEqual(['01:10']);
});

describe.each(['page-unless-finished', 'notify'])('long after the work was finished, under "%s"', (whenIdle) => {
  async function longFinished() {
    const night = await endedWith(FINISHED, { whenIdle, ...SOON });
    return night.until('01:40', { step: 10 * MINUTE });
  }

  it.each(['shop', 'another'])('a prompt in %s pages only once it has stalled', async (id) => {
    const night = await longFinished();
    night.prompt(id, 'One more thing');
    await night.until('02:00', { step: 5 * MINUTE });
    expect(night.pages()).toEqual(['02:00']);
  });

  it('a chat in a new session of the run is progress', async () => {
    const night = await longFinished();
    night.write('shop', record.closing()).die('shop');
    night.jumpTo('01:41');
    night.prompt(night.session('again', '/work/shop').id, 'Where is the total computed?');
    night.finish('again', UNCLEAR);
    await wait(night, '01:43');
    expect(night.pages()).toEqual([]);
  });
});

describe('when the clock is set back', () => {
  it('a run that ran `done` stays finished', async () => {
    const night = armedAt0100({}, ['shop', 'blog']);
    await wait(night, '01:01');
    await night.done('shop');
    await wait(night, '01:02');
    night.finish('shop', UNCLEAR);
    await night.pass();
    night.jumpTo('00:30');
    await wait(night, '00:32');
    expect(night.runOf('shop').role).toBe('finished');
  });

  it('an acknowledgement is not lifted by a prompt from before', async () => {
    const night = await endedWith(QUESTION, { maxPagesPerIncident: 3 });
    await night.pass();
    night.jumpTo('00:30');
    await wait(night, '00:36');
    await night.acknowledge();
    await wait(night, '00:38');
    expect(night.snapshot.faults).toMatchObject([{ acknowledged: true }]);
  });
});
