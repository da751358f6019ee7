import { describe, expect, it } from 'vitest';
import { MINUTE, SECOND } from '../../main/core/time.ts';
import { at, clock } from '../support/night.ts';
import * as record from '../support/records.ts';
import { armedNight, resume, stop, work } from '../support/timeline.ts';

const DOWN = { status: 'retry', detail: 'cannot connect' };
const UP = { status: 'delivered' };
const SHOCKS = { shocks: true };

/** Due to page at 01:55, with these pagers alone. */
async function outage(pagers, settings = {}) {
  const night = await work(armedNight(settings), '01:50');
  night.pagers = [];
  for (const pager of pagers) night.addPager(...pager);
  return stop(night, 'shop', record.apiError(night.now));
}

function inTurn(...results) {
  return () => (results.length > 1 ? results.shift() : results[0]);
}

describe('each pager', () => {
  it('is retried alone, with back-off', async () => {
    const night = await outage([['phone'], ['chat', {}, inTurn(DOWN, DOWN, DOWN, UP)]]);
    await night.until('02:10', { step: 5 * SECOND });
    expect(night.pages('phone')).toEqual(['01:55']);
    expect(
      night.sent.filter(({ pager }) => pager === 'chat').map((entry) => (entry.at - at('01:55')) / SECOND),
    ).toEqual([0, 15, 45, 105]);
  });

  it('waits as long as Retry-After says', async () => {
    const night = await outage([['phone', {}, inTurn({ ...DOWN, retryAfterMs: 10 * MINUTE }, UP)]]);
    expect((await night.until('02:10')).pages()).toEqual(['01:55', '02:05']);
  });

  it('that refuses for good is left until the next page, which is not counted against the cap', async () => {
    const night = await (await outage([['phone', {}, () => ({ status: 'failed', detail: 'HTTP 401' })]])).until(
      '03:30',
    );
    expect(night.pages()).toEqual(['01:55', '02:25', '02:55', '03:25']);
    expect(night.snapshot).toMatchObject({ outcome: 'page-failed', problems: ['phone could not page: HTTP 401'] });
  });

  it('that never says how it went is tried three times a page', async () => {
    const night = await outage([['siren', {}, () => ({ status: 'unknown', detail: 'no result' })]]);
    expect((await night.until('02:24')).pages()).toHaveLength(3);
  });

  it('is not held up by one that hangs', async () => {
    const night = await outage([['hung', {}, () => ({ ...UP, afterMs: 60 * MINUTE })], ['phone']]);
    expect((await night.until('02:30')).pages('phone')).toEqual(['01:55', '02:25']);
  });

  it('is tried again if the watchdog died while sending, unless it shocks', async () => {
    const slow = () => ({ ...UP, afterMs: 2 * MINUTE });
    const night = await (
      await outage([
        ['phone', {}, slow],
        ['wrist', SHOCKS, slow],
      ])
    ).until('01:56');
    await night.restart().until('02:10');
    expect([night.pages('phone'), night.pages('wrist')]).toEqual([['01:55', '01:56'], ['01:55']]);
  });
});

describe('the ladder', () => {
  const ladder = (afterMinutes) => outage([['phone'], ['wrist', { ...SHOCKS, afterMinutes }]]);

  it('goes to the phone now and the wrist in three minutes', async () => {
    const night = await (await ladder(3)).until('02:30');
    expect([night.pages('phone'), night.pages('wrist')]).toEqual([
      ['01:55', '02:25'],
      ['01:58', '02:28'],
    ]);
  });

  it('stops at an acknowledgement', async () => {
    const night = await (await (await ladder(3)).until('01:57')).acknowledge();
    expect((await night.until('05:00')).pages('wrist')).toEqual([]);
  });

  it('reaches a rung that is later than the next page', async () => {
    expect((await (await ladder(45)).until('02:50')).pages('wrist')).toEqual(['02:40']);
  });

  it('is not cut short by another fault that comes and goes', async () => {
    const night = await work((await ladder(10)).client('blog', { status: 'busy' }), '01:56', ['blog']);
    await stop(night, 'blog', record.apiError(night.now)).until('02:03');
    expect((await work(resume(night, 'blog'), '02:10', ['blog'])).pages('wrist')).toEqual(['02:05']);
  });

  it('waits out the grace after sleep', async () => {
    const night = await (await ladder(3)).until('01:56');
    night.now = at('03:00');
    expect((await night.until('03:06')).pages('wrist')).toEqual(['03:05']);
  });

  it('holds a shock for a minute while someone is at the keyboard', async () => {
    const night = await Object.assign(await ladder(0), { atKeyboard: true }).until('02:00');
    expect([night.pages('phone'), night.pages('wrist')]).toEqual([['01:55'], ['01:56']]);
  });
});

describe('shocks', () => {
  it('share a budget of three in eight hours', async () => {
    const night = await (
      await outage([
        ['wrist', SHOCKS],
        ['cloud', SHOCKS],
      ])
    ).until('03:00');
    expect([night.pages('wrist'), night.pages('cloud')]).toEqual([['01:55', '02:25'], ['01:55']]);
    expect(night.snapshot).toMatchObject({ outcome: 'budget-exhausted', shocksLeft: 0 });
  });

  it('are refunded while the network is down', async () => {
    const night = await (await outage([['wrist', SHOCKS, inTurn(DOWN, DOWN, DOWN, UP)]])).until('01:56:30');
    expect([night.pages().length, night.snapshot.shocksLeft]).toEqual([3, 3]);
    expect((await night.until('02:00')).snapshot).toMatchObject({ shocksLeft: 2, incident: { pagesSent: 1 } });
  });

  it('of unknown outcome are not repeated before the next page', async () => {
    const night = await outage([['wrist', SHOCKS, () => ({ status: 'unknown', detail: 'no answer' })]]);
    expect((await night.until('02:30')).pages()).toEqual(['01:55', '02:25']);
  });

  it('are booked on disk before they are sent', async () => {
    const booked = [];
    const night = await outage([['wrist', SHOCKS, () => booked.push(...JSON.parse(night.disk.state).shocks) && UP]]);
    await night.until('01:56');
    expect(booked).toEqual([at('01:55')]);
  });
});

describe('everything stops', () => {
  it.each([
    ['on acknowledging', (night) => night.acknowledge()],
    ['on snoozing', (night) => night.order({ type: 'snooze', minutes: 10 })],
    ['on disarming', (night) => night.order({ type: 'disarm' })],
    ['on recovery', (night) => resume(night).pass()],
    ['when the mission runs out', (night) => Object.assign(night.marker, { expiresAt: night.now }) && night.pass()],
  ])('%s', async (_, end) => {
    const night = await outage([
      ['wrist', SHOCKS, () => ({ ...UP, afterMs: 2 * MINUTE })],
      ['push', { canStandDown: true }, () => ({ ...UP, receipt: 'r1' })],
    ]);
    await end(await night.until('01:56'));
    expect(clock(night.sent[0].endedAt)).toBe('01:56');
    expect(night.sent.at(-1)).toMatchObject({ pager: 'push', kind: 'stand-down', receipts: ['r1'] });
    expect(night.snapshot.incident?.ringing ?? false).toBe(false);
  });

  it('on a press on the phone', async () => {
    const night = await outage([
      ['phone', { poll: async () => night.now >= at('01:57') }],
      ['wrist', { ...SHOCKS, afterMinutes: 3 }],
    ]);
    await night.until('05:00');
    expect([night.pages('phone'), night.pages('wrist'), night.snapshot.outcome]).toEqual([
      ['01:55'],
      [],
      'acknowledged',
    ]);
  });
});
