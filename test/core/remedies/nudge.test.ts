import { describe, expect, it } from 'vitest';
import { MINUTE, SECOND } from '../../../main/base/time.ts';
import { at } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import {
  answerEffects,
  effectTimes,
  JUDGE,
  nightWithRemedies,
  saying,
  stoppingNight,
} from '../../support/remedy-effects.ts';
import { wait } from '../../support/short-night.ts';

const NUDGING = { nudge: { enabled: true } };
const T = at('01:50');

describe('nudging', () => {
  it('backs off, holds the page for its tries, and says what was tried', async () => {
    const night = await nightWithRemedies(NUDGING);
    night.fail('shop');
    await night.until('03:00');
    expect(effectTimes(night, 'nudge')).toEqual(['01:51', '01:53', '01:57']);
    expect(night.pages()).toEqual(['01:59']);
    expect(night.reasons[0]).toBe('shop: API overloaded since 01:50 (nudged 3 times)');
  });

  it('pages nobody when the session is revived', async () => {
    const night = await nightWithRemedies(NUDGING);
    night.fail('shop');
    await night.until('01:57');
    night.resume('shop');
    await night.workUntil('03:00');
    expect(night.sent).toEqual([]);
  });

  it('never holds the page beyond stallMinutes, as when the nudge is taken and hangs', async () => {
    const night = await nightWithRemedies(NUDGING, { reply: () => null });
    night.fail('shop');
    await night.until('01:51');
    night.prompt('shop', night.remedyEffects[0].message);
    await night.until('03:00');
    expect([effectTimes(night, 'nudge'), night.pages()]).toEqual([['01:51'], ['02:10']]);
  });

  it('does not hold the page when there is no way to nudge', async () => {
    const night = await nightWithRemedies(NUDGING, { way: null });
    night.fail('shop');
    await night.until('03:00');
    expect(night.pages()).toEqual(['01:55']);
    expect(night.reasons[0]).toContain('could not nudge: it does not run in tmux');
  });

  it.each([
    ['a rejected login', record.apiError(T, '', { error: 'authentication_failed' }), {}],
    ['no credit', record.apiError(T, '', { error: 'billing_error' }), {}],
    ['too long a prompt', record.apiError(T, '', { apiError: 'prompt_too_long' }), {}],
    ['what the client calls incurable', record.apiError(T, '', { resendCannotCure: true }), {}],
    ['a limit that has not reset', record.usageLimit(T, at('11:00')), {}],
    ['a failure behind a dialog', record.apiError(T), { status: 'waiting' }],
    ['a failure of a headless client', record.apiError(T), { isHeadless: true }],
    ['a failure whose client is gone', record.apiError(T), { liveness: 'dead' }],
  ])('is not tried for %s', async (_, failure, client) => {
    const night = await nightWithRemedies(NUDGING);
    night.stop('shop', failure);
    night.client('shop', client);
    await night.until('03:00');
    expect([night.remedyEffects, night.pages()]).toEqual([[], ['01:55']]);
  });

  it.each([
    ['wait', '04:02'],
    ['page', '04:00'],
  ])('waits for the reset of a limit, with whenLimited %s', async (whenLimited, time) => {
    const night = await nightWithRemedies({ ...NUDGING, whenLimited });
    night.hitLimit('shop', '04:00');
    await night.until(time);
    expect(effectTimes(night, 'nudge')).toEqual([time]);
  });

  it('is not used up by nudges that each bought a good spell of work', async () => {
    const night = await nightWithRemedies(NUDGING);
    night.fail('shop');
    for (let round = 0; round < 5; round++) {
      await night.until(night.now + MINUTE);
      night.resume('shop');
      await night.workUntil(night.now + 24 * MINUTE);
      night.fail('shop');
    }
    expect([effectTimes(night, 'nudge').length, night.sent]).toEqual([5, []]);
  });

  it('is tried anew when a run that its owner has seen to fails again', async () => {
    const night = await nightWithRemedies(NUDGING);
    night.fail('shop');
    await night.until('02:00');
    await night.acknowledge();
    night.resume('shop');
    await night.workUntil('02:05');
    night.fail('shop');
    await night.until('02:13');
    expect([effectTimes(night, 'nudge').slice(3), night.pages()]).toEqual([['02:06', '02:08', '02:12'], ['01:59']]);
  });

  it('is off unless the config or the mission says so', async () => {
    const night = await nightWithRemedies({});
    night.fail('shop');
    await night.until('01:53');
    expect(night.remedyEffects).toEqual([]);
    night.marker.nudge = true;
    await night.pass();
    expect(night.remedyEffects).toHaveLength(1);
  });

  it('pages for a session that answers each nudge by giving up again', async () => {
    const night = await nightWithRemedies({ ...JUDGE, ...NUDGING }, { verdict: 'NEEDS_NUDGE', reply: saying('Hm.') });
    night.finish('shop');
    await night.until('02:30');
    expect([effectTimes(night, 'nudge').length, night.pages().length]).toEqual([3, 1]);
  });

  it('does not undo an acknowledgement with its own prompt', async () => {
    const night = await nightWithRemedies(NUDGING);
    night.fail('shop');
    await night.until('01:52');
    await night.acknowledge();
    await night.until('03:00');
    expect([effectTimes(night, 'nudge').length, night.pages()]).toEqual([3, []]);
  });
});

describe('an outage', () => {
  async function outageAt0100(nudge, answers = {}) {
    const night = await stoppingNight({ nudge: { enabled: true, retryEveryMinutes: 10, ...nudge } }, answers);
    night.fail('shop');
    return night;
  }

  it('is tried at a slow pace, also after the page and its acknowledgement', async () => {
    const night = await outageAt0100();
    await wait(night, '01:21');
    await night.acknowledge();
    await wait(night, '01:40');
    expect(effectTimes(night, 'nudge')).toEqual(['01:01', '01:03', '01:07', '01:17', '01:27', '01:37']);
    expect([night.pages(), night.reasons[0]]).toEqual([['01:20'], 'shop: API overloaded since 01:00 (nudged 4 times)']);
  });

  it('wakes nobody who is patient, if it passes in time', async () => {
    const reply = ({ now }) => (now < at('01:40') ? [record.apiError(now)] : record.step(now));
    const night = await outageAt0100({ patienceMinutes: 60 }, { reply });
    await wait(night, '01:48');
    expect([night.pages(), night.snapshot.faults]).toEqual([[], []]);
    expect(night.events.find(({ event }) => event === 'recovered').reason).toContain('(nudged 7 times)');
  });

  it('pages the patient too once maxPerIncident is spent', async () => {
    const night = await outageAt0100({ patienceMinutes: 60, maxPerIncident: 4 });
    await wait(night, '01:30');
    expect([effectTimes(night, 'nudge').length, night.pages()]).toEqual([4, ['01:19']]);
  });

  it('pages the patient too when the nudges do not show in the transcript', async () => {
    const night = await outageAt0100({ patienceMinutes: 60 }, { reply: () => null });
    await wait(night, '01:10');
    expect([night.pages(), night.reasons[0]]).toEqual([['01:06'], 'shop: API overloaded since 01:00']);
    expect(night.events.find(({ event }) => event === 'nudge').text).toContain('did not show in its transcript');
  });

  it('sends no nudge on top of one that the client has yet to write down, however quick the pace', async () => {
    const night = await outageAt0100({ retryEveryMinutes: 0.1, patienceMinutes: 60 });
    await wait(night, '01:06');
    answerEffects(night, { reply: () => null });
    await night.until('01:07:20', { step: 10 * SECOND });
    expect(effectTimes(night, 'nudge')).toEqual(['01:01', '01:03', '01:07']);

    night.stop('shop', record.prompt(night.now, night.remedyEffects.at(-1).message), record.apiError(night.now));
    await night.pass();
    const told = night.events.filter(({ event }) => event === 'nudge').map(({ text }) => text);
    expect([told, night.remedyEffects.length]).toEqual([Array(3).fill('shop: nudged through tmux'), 4]);
  });

  it('spreads the tries of a hook that is the only way, and says when none is left', async () => {
    function reply(night) {
      night.session('shop').nudgesLeft -= 1;
      return [record.apiError(night.now)];
    }
    const night = await outageAt0100({ retryEveryMinutes: 2, patienceMinutes: 600 }, { reply, way: 'the hook' });
    night.session('shop').nudgesLeft = 8;
    await wait(night, '01:45');
    expect(effectTimes(night, 'nudge').join(' ')).toBe('01:01 01:03 01:07 01:09 01:11 01:15 01:23 01:39');
    expect(night.pages()).toEqual(['01:39']);
    expect(night.reasons[0]).toContain('nudged 8 times, could not nudge again: its client obeys the hook no more');
  });

  it('has recovered when the agent answers that all is done', async () => {
    const night = await outageAt0100({}, { reply: saying('WATCHDOG: DONE') });
    await wait(night, '01:02');
    expect([night.snapshot.mission.quiet, night.events.filter(({ event }) => event === 'recovered').length]).toEqual([
      true,
      1,
    ]);
  });

  it('leaves its quick tries to a pause that follows it', async () => {
    const script = [...Array(4).fill((night) => [record.apiError(night.now)]), saying('Next I will write the tests.')];
    const reply = (night) => script.shift()?.(night) ?? record.step(night.now);
    const night = await outageAt0100({ patienceMinutes: 60 }, { reply });
    await wait(night, '01:35');
    expect([effectTimes(night, 'nudge').slice(4), night.pages()]).toEqual([['01:27', '01:28'], []]);
  });

  it('that began long before arming gets its tries before the page', async () => {
    const night = await outageAt0100({});
    await night.disarm();
    await wait(night, '02:00');
    await wait(night.arm(), '02:25');
    expect(night.pages()).toEqual(['02:20']);
  });

  it('is not over because the agent says something, and is asked how things stand', async () => {
    const night = await outageAt0100({}, { reply: saying('Noted.') });
    await wait(night, '01:10');
    expect(night.remedyEffects.map(({ message }) => message.includes('WATCHDOG: DONE'))).toEqual([false, true]);
    expect(night.reasons).toEqual(['shop: stopped again at 01:02, without doing any work (nudged 1 time)']);
  });
});

describe('a run that pauses', () => {
  const PAUSE = 'The parser is done. Next I will write the tests.';
  async function pausedAt0100(reply, more = {}) {
    const nudge = { enabled: true, retryEveryMinutes: 10, message: 'Go.', ...more };
    const night = await stoppingNight({ nudge }, { reply });
    night.finish('shop', PAUSE);
    return night;
  }

  it('gets the quick tries only, each of which approves nothing, and its talk is no progress', async () => {
    const night = await pausedAt0100(saying(PAUSE));
    await wait(night, '01:30');
    expect([effectTimes(night, 'nudge'), night.pages()]).toEqual([['01:01', '01:03', '01:07'], ['01:12']]);
    expect(night.remedyEffects[0].message).toMatch(/automatic.*approves nothing\. Go\.$/);
    expect(night.events.filter(({ event }) => event === 'recovered')).toEqual([]);
  });

  it.each([
    ['talks', saying(PAUSE)],
    ['has yet to reply', () => []],
  ])('pages the patient on time from checks, at each of which it is nudged and %s', async (_, reply) => {
    const night = await pausedAt0100(reply, { patienceMinutes: 120 });
    await Object.assign(night, { role: 'check' }).until('02:30', { step: 15 * MINUTE });
    expect(night.pages()).toEqual(['01:30']);
  });

  it('pages when the patience ends, though the nudged turn hangs', async () => {
    const night = await pausedAt0100(() => null);
    await wait(night, '01:04');
    night.prompt('shop', night.remedyEffects[0].message);
    await wait(night, '01:30');
    expect(night.pages()).toEqual(['01:20']);
  });

  it('keeps the fault that a judge found, also where wording alone would only be a notice', async () => {
    const settings = { ...JUDGE, whenIdle: 'notify', nudge: { enabled: true } };
    const night = await stoppingNight(settings, { verdict: 'NEEDS_NUDGE', reply: saying(PAUSE) });
    night.finish('shop', PAUSE);
    await wait(night, '01:05');
    expect(night.events.filter(({ event }) => event === 'unresolved')).toEqual([]);
  });

  it('pages if each nudge shows and nothing follows, which is no Escape', async () => {
    const night = await pausedAt0100(() => []);
    await wait(night, '01:15');
    expect(night.pages()).toEqual(['01:12']);
  });

  it('is not nudged again once it has asked a question', async () => {
    const night = await pausedAt0100(() => null);
    await wait(night, '01:02');
    night.jumpTo('01:02:30');
    night.stop('shop', record.prompt(night.now, night.remedyEffects[0].message));
    night.finish('shop', 'Shall I push this to production?');
    await night.until('01:09');
    expect([effectTimes(night, 'nudge'), night.pages()]).toEqual([['01:01'], ['01:07']]);
  });
});

it('patience does not hold the page for a client that hangs in the nudged turn', async () => {
  const nudge = { enabled: true, retryEveryMinutes: 10, patienceMinutes: 240 };
  const night = await stoppingNight({ nudge }, { reply: () => null });
  night.fail('shop');
  await wait(night, '01:01');
  night.prompt('shop', night.remedyEffects[0].message);
  await wait(night, '01:30');
  expect(night.pages()).toEqual(['01:21']);
});
