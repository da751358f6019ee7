import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../../main/base/time.ts';
import { at } from '../../support/night.ts';
import { failedAt0150 } from '../../support/timeline.ts';

const NO_ANSWER = { status: 'unknown', detail: 'no answer in 15 s' };
const EACH_SECOND = { step: SECOND };

/** Due to page at 01:55, and with no pager yet. */
async function outage() {
  const night = await failedAt0150();
  night.pagers = [];
  return night;
}

const after = (night, delay, answer) =>
  new Promise((resolve) => night.timers.push({ at: night.now + delay, fire: () => resolve(answer) }));
const secondsAfter = (night, pager, time) =>
  night.sent
    .filter((entry) => entry.pager === pager && entry.kind === 'page')
    .map((entry) => (entry.at - at(time)) / SECOND);

describe('a shock', () => {
  /** The phone's stream has died without a word, so only asking anew can hear anything. */
  async function behindDeadStream(delay, answer) {
    const night = await outage();
    night.addPager('phone', { canHold: true, poll: (_, { hold }) => after(night, hold ? HOUR : delay, answer) });
    night.addPager('chat', { afterMinutes: 3 }).addPager('wrist', { shocks: true, afterMinutes: 3 });
    await night.until('01:57:30');
    return night.until('01:59', EACH_SECOND);
  }

  it('waits for a slow phone service, and is not given if that has an acknowledgement', async () => {
    const night = await behindDeadStream(9 * SECOND, true);
    expect([night.pages('wrist'), night.snapshot.outcome, night.snapshot.shocksLeft]).toEqual([[], 'acknowledged', 3]);
  });

  it('is given when the service is given up on, and no other pager waits for that', async () => {
    const night = await behindDeadStream(15 * SECOND, NO_ANSWER);
    expect([secondsAfter(night, 'chat', '01:58'), secondsAfter(night, 'wrist', '01:58')]).toEqual([[0], [15]]);
    expect(night.log.flatMap(({ problems = [] }) => problems)).toContain(
      'An acknowledgement from phone cannot be read: no answer in 15 s',
    );
  });

  it('does not wait for a phone that has not been paged yet', async () => {
    const night = await outage();
    night.addPager('phone', { poll: () => after(night, HOUR, false) }).addPager('wrist', { shocks: true });
    await night.until('01:56');
    expect(secondsAfter(night, 'wrist', '01:55')).toEqual([0]);
  });
});

describe("a pager's trouble", () => {
  const troubles = (night) => night.look.decision.state.pagerTroubles.map(({ pager, text }) => `${pager}: ${text}`);

  it('is logged when it is only slow', async () => {
    const night = await outage();
    night.addPager('phone', { isPrompt: true }, () => ({ status: 'delivered', afterMs: 8 * SECOND }));
    await (await night.until('01:54:30')).until('01:55:30', EACH_SECOND);
    expect(night.log.at(-1).problems).toEqual(['phone is slow: it took 8 s to answer']);
    expect(troubles(night)).toEqual(['phone: it took 8 s to answer']);
  });

  it('is remembered past the alarm, for a day or until the pager works', async () => {
    const night = await outage();
    const refusal = { status: 'failed', detail: 'HTTP 404' };
    night.addPager('chat', {}, () => refusal);
    night.addPager('phone', {}, () => (night.now < at('02:00') ? refusal : { status: 'delivered' }));
    await (await night.until('02:30')).submit({ type: 'disarm' });
    expect(troubles(night)).toEqual(['chat: HTTP 404']);
    expect(troubles(await night.until(night.now + 24 * HOUR, { step: HOUR }))).toEqual([]);
  });

  it('costs its quiet work one time limit, however much is queued', async () => {
    const night = await outage();
    night.addPager('chat', { hears: ['notice'] }, () => ({ ...NO_ANSWER, afterMs: 15 * SECOND }));
    const message = { kind: 'notice', reason: 'a notice', mission: '', timeUtc: '', sessions: [] };
    const queued = (id) => ({ id, pager: 'chat', job: { type: 'tell', message }, dueAt: 0, attempts: 0 });
    night.disk.state = JSON.stringify({ ...JSON.parse(night.disk.state), errands: ['a', 'b', 'c'].map(queued) });
    await night.restart().until(night.now + 16 * SECOND, EACH_SECOND);
    expect([night.sent.length, night.engine.jobs.isBusy]).toEqual([1, false]);
    expect(night.look.decision.state.errands.map(({ id }) => id)).toEqual(expect.arrayContaining(['a', 'b', 'c']));
  });
});

it('a stand-down that is late does not take back a page that has gone out since', async () => {
  const night = await outage();
  await night.addPager('push', { canCancelAlert: true }).until('02:20');
  const state = JSON.parse(night.disk.state);
  const job = { type: 'stand-down', alarmId: state.alarm.id, receipts: [] };
  state.errands = [{ id: 'late', pager: 'push', job, dueAt: night.now + 6 * MINUTE, attempts: 5 }];
  night.disk.state = JSON.stringify(state);
  await night.restart().until('02:30');
  expect(night.sent.map(({ kind }) => kind)).toEqual(['page', 'page']);
});
