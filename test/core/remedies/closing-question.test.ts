import { describe, expect, it } from 'vitest';
import * as record from '../../support/records.ts';
import { answerEffects, effectTimes, JUDGE, saying, stoppingNight } from '../../support/remedy-effects.ts';
import { wait } from '../../support/short-night.ts';
import { workedUntil } from '../../support/timeline.ts';

const UNCLEAR = 'The total comes from cart.js.';

async function unclearAt0100(answers, settings = {}) {
  const night = await stoppingNight({ nudge: { enabled: true }, inactivityThresholdMinutes: 25, ...settings }, answers);
  night.finish('shop', UNCLEAR);
  return night;
}

describe('the closing question', () => {
  it('finishes the run when the answer is done', async () => {
    const night = await unclearAt0100({ reply: saying('All is in place.\nWATCHDOG: DONE') });
    await wait(night, '01:03');
    expect([effectTimes(night, 'nudge'), night.snapshot.mission.quiet]).toEqual([['01:01'], true]);
    expect(night.events).toContainEqual(
      expect.objectContaining({ text: 'shop: asked the closing question through tmux' }),
    );
  });

  it('pages after the grace when the answer is that it needs you', async () => {
    const night = await unclearAt0100({ reply: saying('WATCHDOG: NEEDS YOU to log in') });
    await wait(night, '01:10');
    expect([effectTimes(night, 'nudge'), night.pages()]).toEqual([['01:01'], ['01:06']]);
  });

  it('is asked once, and an answer that is as unclear does not put off the silence rule', async () => {
    const night = await unclearAt0100({ reply: saying(UNCLEAR) });
    await wait(night, '01:27');
    expect([effectTimes(night, 'nudge'), night.pages()]).toEqual([['01:01'], ['01:25']]);
  });

  it('pages for an answer that is as unclear, also while another run works', async () => {
    const night = await workedUntil('01:00', { nudge: { enabled: true }, maxPagesPerIncident: 1 }, ['shop', 'blog']);
    answerEffects(night, { reply: saying(UNCLEAR) });
    night.finish('shop', UNCLEAR);
    await night.workUntil('04:00');
    expect([night.pages(), night.snapshot.faults.map(({ reason }) => reason)]).toEqual([
      ['03:00'],
      ['shop: stopped at 01:00, with no word that it was done, though it was asked'],
    ]);
  });

  it('is asked again after a tool call', async () => {
    const night = await unclearAt0100({ reply: ({ now }) => [record.step(now), record.finish(now, UNCLEAR)] });
    await wait(night, '01:02');
    answerEffects(night, { reply: saying(UNCLEAR) });
    await wait(night, '01:10');
    expect(effectTimes(night, 'nudge')).toEqual(['01:01', '01:02', '01:03']);
  });

  it.each([
    ['answered', saying(UNCLEAR)],
    ['lost', () => null],
  ])('is not asked again when it was %s and the clock is set back', async (_, reply) => {
    const night = await unclearAt0100({ reply });
    await wait(night, '01:03');
    night.jumpTo('00:50');
    await wait(night, '01:10');
    expect(effectTimes(night, 'nudge')).toEqual(['01:01']);
  });

  it('is asked of a pause that may wake nobody', async () => {
    const night = await stoppingNight({ nudge: { enabled: true }, whenIdle: 'notify' }, { reply: saying(UNCLEAR) });
    night.finish('shop', 'Step 1 is done. Shall I continue with step 2?');
    await wait(night, '01:30');
    expect([effectTimes(night, 'nudge'), night.pages()]).toEqual([['01:01'], []]);
  });

  it('is not asked after a chat, so the mission still stands when the work begins', async () => {
    const night = await stoppingNight({ nudge: { enabled: true } }, { reply: saying('WATCHDOG: DONE') });
    night.jumpTo('01:01');
    night.prompt('shop', 'Where does the total come from?');
    night.finish('shop', UNCLEAR);
    await wait(night, '01:10');
    expect([effectTimes(night, 'nudge'), night.snapshot.armed]).toEqual([[], true]);
  });

  it('is tried three times while there is no way', async () => {
    const night = await unclearAt0100({ way: null });
    await wait(night, '01:20');
    expect(effectTimes(night, 'nudge')).toEqual(['01:01', '01:03', '01:07']);
  });

  it.each([
    ['nudging is off', { nudge: {} }, () => {}],
    ['the judge settles it', JUDGE, () => {}],
    ['a person pressed Escape', {}, (night) => night.stop('shop', record.interrupt(night.now))],
    ['a person is at the keyboard', {}, (night) => (night.atKeyboard = true)],
    ['a dialog is open', {}, (night) => night.client('shop', { status: 'waiting' })],
    ['its client has gone', {}, (night) => night.die('shop')],
  ])('is not asked when %s', async (_, settings, happen) => {
    const night = await unclearAt0100({ verdict: 'ESCALATE' }, settings);
    happen(night);
    await wait(night, '01:03');
    expect(effectTimes(night, 'nudge')).toEqual([]);
  });
});
