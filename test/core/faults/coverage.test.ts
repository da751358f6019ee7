import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../main/base/time.ts';
import { at } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { armedAt0100, wait } from '../../support/short-night.ts';

const THRICE = { maxPagesPerIncident: 3 };
const LOGIN_REJECTED = (now) => record.apiError(now, 'API Error: 401', { error: 'authentication_failed' });

/** `shop` fails at 01:00 and pages at 01:05. */
async function paged(ids = ['shop'], before = async () => {}) {
  const night = armedAt0100(THRICE, ids);
  night.fail('shop');
  await before(night);
  await wait(night, '01:05');
  return night;
}

const pressOnPhone = (night) => night.submit({ type: 'phone-ack', alarmId: night.sent[0].incidentId, pager: 'phone' });

describe('an acknowledgement', () => {
  it('covers a fault in grace, which the page named', async () => {
    const night = await paged(['shop', 'blog'], async (early) => {
      await wait(early, '01:03');
      early.fail('blog');
    });
    await pressOnPhone(night);
    await wait(night, '01:40');
    expect(night.reasons).toEqual(['shop: API overloaded since 01:00; blog: API overloaded since 01:03']);
  });

  it('still covers it when the fault that paged has recovered', async () => {
    const night = await paged(['shop', 'blog'], async (early) => {
      await wait(early, '01:03');
      early.fail('blog');
    });
    night.write('shop', record.step(night.now));
    await wait(night, '01:06');
    await pressOnPhone(night);
    await wait(night, '01:15');
    expect(night.pages()).toEqual(['01:05']);
  });

  it('from the phone does not cover a fault that no page named', async () => {
    const night = await paged(['shop', 'blog']);
    await wait(night, '01:06');
    night.fail('blog');
    await wait(night, '01:07');
    await pressOnPhone(night);
    await wait(night, '01:15');
    expect([night.pages(), night.reasons[1]]).toEqual([['01:05', '01:11'], 'blog: API overloaded since 01:06']);
  });

  it('counts during a snooze, and leaves it standing', async () => {
    const night = await paged();
    await night.snooze(10);
    await pressOnPhone(night);
    expect(night.snapshot.snoozedUntilUtc).not.toBeNull();
    await wait(night, '01:40');
    expect(night.pages()).toEqual(['01:05']);
  });

  it.each([
    ['another error of the same outage', (now) => record.apiError(now, 'API Error: 500', { apiErrorStatus: 500 }), []],
    ['a different failure', LOGIN_REJECTED, ['01:09']],
  ])('followed by %s pages again only if that is new', async (_, failure, pages) => {
    const night = await paged();
    await night.acknowledge();
    await wait(night, '01:09');
    night.stop('shop', record.prompt(night.now - 5 * MINUTE, 'go', 'sdk'), failure(night.now));
    await wait(night, '01:20');
    expect(night.pages()).toEqual(['01:05', ...pages]);
  });

  it('outlasts one more line from a hung command', async () => {
    const night = armedAt0100(THRICE);
    night.write('shop', record.call(night.now, 'deploy'));
    await wait(night, '01:21');
    await night.acknowledge();
    night.session('shop').outputAt = night.now;
    await wait(night, '01:55');
    expect(night.pages()).toEqual(['01:20']);
  });
});

it('many recoveries at once are one message', async () => {
  const ids = ['shop', 'blog', 'api', 'docs', 'site'];
  const night = await paged(ids, async (early) => ids.map((id) => early.fail(id)));
  for (const id of ids) night.write(id, record.step(night.now));
  await night.pass();
  expect(night.sent.map(({ kind, sessions }) => [kind, sessions.length])).toEqual([
    ['page', 5],
    ['recovered', 5],
  ]);
});

describe('a gap between looks', () => {
  it.each([
    [5, '01:20'],
    [15, '01:30'],
  ])('of the usual %i minutes earns no grace', async (minutes, page) => {
    const night = armedAt0100();
    await night.until('01:45', { step: minutes * MINUTE });
    expect(night.pages()).toEqual([page]);
  });

  it('of a few minutes more than usual is sleep, and earns grace', async () => {
    const night = armedAt0100();
    await wait(night, '01:17');
    night.jumpTo('01:21');
    await wait(night.restart(), '01:30');
    expect(night.pages()).toEqual(['01:26']);
  });
});

it("a marker without a start that is written after last night's ran out is a new mission", async () => {
  const night = armedAt0100({}, []).arm({ startedAt: undefined, expiresAt: at('02:00') });
  await night.pass();
  night.jumpTo('03:00');
  night.arm({ startedAt: undefined });
  await night.pass();
  expect(Date.parse(night.snapshot.mission.startedUtc)).toBe(at('03:00'));
});
