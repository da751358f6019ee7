import { describe, expect, it } from 'vitest';
import { MINUTE, SECOND } from '../../../main/base/time.ts';
import { at, clock } from '../../support/night.ts';
import { armedAt0100, wait } from '../../support/short-night.ts';
import { failedAt0150 } from '../../support/timeline.ts';

const DOWN = { status: 'retry', detail: 'cannot connect' };
const UP = { status: 'delivered' };
const SHOCKS = { shocks: true };

/** Due to page at 01:55, and with no pager yet. */
async function outage() {
  const night = await failedAt0150();
  night.pagers = [];
  return night;
}

function inTurn(...results) {
  return () => (results.length > 1 ? results.shift() : results[0]);
}

describe('each pager', () => {
  it('is retried alone, with back-off', async () => {
    const night = await outage();
    night.addPager('phone');
    night.addPager('chat', {}, inTurn(DOWN, DOWN, DOWN, UP));
    await night.until('02:10', { step: 5 * SECOND });
    expect(night.pages('phone')).toEqual(['01:55']);
    const tries = night.sent.filter(({ pager }) => pager === 'chat');
    expect(tries.map((entry) => (entry.at - at('01:55')) / SECOND)).toEqual([0, 15, 45, 105]);
  });

  it('waits as long as Retry-After says', async () => {
    const night = await outage();
    night.addPager('phone', {}, inTurn({ ...DOWN, retryAfterMs: 10 * MINUTE }, UP));
    await night.until('02:10');
    expect(night.pages()).toEqual(['01:55', '02:05']);
  });

  it('that refuses for good is left until the next page, which is not counted against the cap', async () => {
    const night = await outage();
    night.addPager('phone', {}, () => ({ status: 'failed', detail: 'HTTP 401' }));
    await night.until('03:30');
    expect(night.pages()).toEqual(['01:55', '02:25', '02:55', '03:25']);
    expect(night.snapshot).toMatchObject({ outcome: 'page-failed', problems: ['phone could not page: HTTP 401'] });
  });

  it('that never says how it went is tried three times a page', async () => {
    const night = await outage();
    night.addPager('siren', {}, () => ({ status: 'unknown', detail: 'no result' }));
    await night.until('02:24');
    expect(night.pages()).toHaveLength(3);
  });

  it('is not held up by one that hangs', async () => {
    const night = await outage();
    night.addPager('hung', {}, () => ({ ...UP, afterMs: 60 * MINUTE }));
    night.addPager('phone');
    await night.until('02:30');
    expect(night.pages('phone')).toEqual(['01:55', '02:25']);
  });

  it('is tried again if the watchdog died while sending, unless it shocks', async () => {
    const slow = () => ({ ...UP, afterMs: 2 * MINUTE });
    const night = await outage();
    night.addPager('phone', {}, slow);
    night.addPager('wrist', SHOCKS, slow);
    await night.until('01:56');
    night.restart();
    await night.until('02:10');
    expect([night.pages('phone'), night.pages('wrist')]).toEqual([['01:55', '01:56'], ['01:55']]);
  });
});

describe('the ladder', () => {
  async function ladder(afterMinutes) {
    const night = await outage();
    night.addPager('phone');
    night.addPager('wrist', { ...SHOCKS, afterMinutes });
    return night;
  }

  it('goes to the phone now and the wrist in three minutes', async () => {
    const night = await ladder(3);
    await night.until('02:30');
    expect(night.pages('phone')).toEqual(['01:55', '02:25']);
    expect(night.pages('wrist')).toEqual(['01:58', '02:28']);
  });

  it('stops at an acknowledgement', async () => {
    const night = await ladder(3);
    await night.until('01:57');
    await night.acknowledge();
    await night.until('05:00');
    expect(night.pages('wrist')).toEqual([]);
  });

  it('reaches a rung that is later than the next page', async () => {
    const night = await ladder(45);
    await night.until('02:50');
    expect(night.pages('wrist')).toEqual(['02:40']);
  });

  it('is not cut short by another fault that comes and goes', async () => {
    const night = await ladder(10);
    night.client('blog', { status: 'busy' });
    await night.workUntil('01:56', 'blog');
    night.fail('blog');
    await night.until('02:03');
    night.resume('blog');
    await night.workUntil('02:10', 'blog');
    expect(night.pages('wrist')).toEqual(['02:05']);
  });

  it('waits out the grace after sleep', async () => {
    const night = await ladder(3);
    await night.until('01:56');
    night.jumpTo('03:00');
    await night.until('03:06');
    expect(night.pages('wrist')).toEqual(['03:05']);
  });

  it('holds a shock for a minute while someone is at the keyboard', async () => {
    const night = await ladder(0);
    night.atKeyboard = true;
    await night.until('02:00');
    expect([night.pages('phone'), night.pages('wrist')]).toEqual([['01:55'], ['01:56']]);
  });
});

describe('a shock that only follows the phones', () => {
  const REFUSED = { status: 'failed', detail: 'HTTP 401' };
  async function behind(results, wrist = { followsPhones: true }) {
    const night = await outage();
    night.addPager('wrist', { ...SHOCKS, afterMinutes: 3, ...wrist }).addPager('chat');
    for (const [index, result] of results.entries())
      night.addPager(`phone ${index}`, { poll: async () => false }, () => result);
    return night;
  }

  it.each([
    ['waits while one of them has the page', [DOWN, UP], '01:58'],
    ['goes at once when none can be reached', [DOWN], '01:55'],
    ['goes at once when each has failed in its own way', [REFUSED, DOWN], '01:55'],
  ])('%s', async (_, results, time) => {
    const night = await behind(results);
    await night.until('02:10', { step: 5 * SECOND });
    expect(night.pages('wrist')).toEqual([time]);
  });

  it('still gives someone at the keyboard a minute', async () => {
    const night = await behind([DOWN]);
    night.atKeyboard = true;
    await night.until('02:10', { step: 5 * SECOND });
    expect(night.pages('wrist')).toEqual(['01:56']);
  });

  it('is not one with a wait of its own, which it keeps', async () => {
    const night = await behind([REFUSED], {});
    await night.until('02:10', { step: 5 * SECOND });
    expect(night.pages('wrist')).toEqual(['01:58']);
  });
});

describe('shocks', () => {
  it('share a budget of three in eight hours', async () => {
    const night = await outage();
    night.addPager('wrist', SHOCKS);
    night.addPager('cloud', SHOCKS);
    await night.until('03:00');
    expect([night.pages('wrist'), night.pages('cloud')]).toEqual([['01:55', '02:25'], ['01:55']]);
    expect(night.snapshot).toMatchObject({ outcome: 'budget-exhausted', shocksLeft: 0 });
  });

  it('are refunded while the network is down', async () => {
    const night = await outage();
    night.addPager('wrist', SHOCKS, inTurn(DOWN, DOWN, DOWN, UP));
    await night.until('01:56:30');
    expect([night.pages().length, night.snapshot.shocksLeft]).toEqual([3, 3]);
    await night.until('02:00');
    expect(night.snapshot).toMatchObject({ shocksLeft: 2, incident: { pagesSent: 1 } });
  });

  it('of unknown outcome are not repeated before the next page', async () => {
    const night = await outage();
    night.addPager('wrist', SHOCKS, () => ({ status: 'unknown', detail: 'no answer' }));
    await night.until('02:30');
    expect(night.pages()).toEqual(['01:55', '02:25']);
  });

  it('are booked on disk before they are sent', async () => {
    const booked = [];
    const night = await outage();
    night.addPager('wrist', SHOCKS, () => {
      booked.push(...JSON.parse(night.disk.state).shocks);
      return UP;
    });
    await night.until('01:56');
    expect(booked).toEqual([at('01:55')]);
  });
});

describe('everything stops', () => {
  function recover(night) {
    night.resume('shop');
    return night.pass();
  }

  function runOut(night) {
    night.marker.expiresAt = night.now;
    return night.pass();
  }

  it.each([
    ['on acknowledging', (night) => night.acknowledge()],
    ['on snoozing', (night) => night.snooze(10)],
    ['on disarming', (night) => night.disarm()],
    ['on recovery', recover],
    ['when the mission runs out', runOut],
  ])('%s', async (_, end) => {
    const night = await outage();
    night.addPager('wrist', SHOCKS, () => ({ ...UP, afterMs: 2 * MINUTE }));
    night.addPager('push', { canCancelAlert: true }, () => ({ ...UP, receipt: 'r1' }));
    await night.until('01:56');
    await end(night);
    expect(clock(night.sent[0].endedAt)).toBe('01:56');
    expect(night.sent.at(-1)).toMatchObject({ pager: 'push', kind: 'stand-down', receipts: ['r1'] });
    expect(night.snapshot.incident?.ringing ?? false).toBe(false);
  });

  it('on a press on the phone', async () => {
    const night = await outage();
    night.addPager('phone', { poll: async () => night.now >= at('01:57') });
    night.addPager('wrist', { ...SHOCKS, afterMinutes: 3 });
    await night.until('05:00');
    expect([night.pages('phone'), night.pages('wrist')]).toEqual([['01:55'], []]);
    expect(night.snapshot.outcome).toBe('acknowledged');
  });
});

it("a page that was on its way when a new mission was armed is not one of that mission's", async () => {
  const night = armedAt0100();
  night.pagers = [];
  night.addPager('phone', {}, () => ({ status: 'delivered', afterMs: 2 * MINUTE }));
  Object.assign(night, { role: 'tray' }).restart().fail('shop');
  await wait(night, '01:06');
  night.arm();
  await wait(night, '01:12');
  expect(night.pages()).toEqual(['01:05', '01:11']);
});
