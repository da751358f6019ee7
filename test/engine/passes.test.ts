import { afterEach, describe, expect, it, vi } from 'vitest';
import { MINUTE, SECOND } from '../../main/base/time.ts';
import { isUnsettled, settledTick, TICK } from '../../main/engine/pace.ts';
import * as record from '../support/records.ts';
import { failedAt0150, workedUntil } from '../support/timeline.ts';

const views = vi.hoisted(() => ({ before: () => {} }));
vi.mock('../../main/views/snapshot.ts', async (original) => {
  const real = await original();
  return { ...real, snapshotOf: (...args) => views.before(...args) ?? real.snapshotOf(...args) };
});
afterEach(() => {
  views.before = () => {};
});

const fail = () => {
  throw new Error('no such field');
};

describe('the snapshot', () => {
  it('is built when it is asked for, and once', async () => {
    const night = await workedUntil('01:00');
    const built = [];
    views.before = ({ runs }) => void built.push(...runs);
    await night.pass();
    expect(built).toEqual([]);
    expect(night.snapshot).toBe(night.snapshot);
    expect(built).toHaveLength(1);
  });

  it('costs no page or shock when it fails, and fails no pass', async () => {
    const night = (await failedAt0150()).addPager('wrist', { shocks: true });
    views.before = fail;
    await night.until('02:00', { each: () => expect(() => night.snapshot).toThrow('no such field') });
    expect([night.pages(), night.pages('wrist'), night.look.decision.state.breakdown]).toEqual([
      ['01:55'],
      ['01:55'],
      null,
    ]);
  });

  it('still opens the popup when the runs cannot be shown', async () => {
    const night = await failedAt0150();
    views.before = ({ runs }) => (runs.length > 0 ? fail() : undefined);
    await night.until('01:56');
    expect(night.snapshot).toMatchObject({
      incident: { ringing: true },
      problems: [expect.stringContaining('no such field')],
    });
  });
});

describe('the state', () => {
  async function working() {
    const night = await workedUntil('01:00');
    await night.acknowledge();
    const saves = [];
    night.afterSave = () => saves.push(night.sent.length);
    return { night, saves };
  }

  it('is saved once a minute while turns come and go, and when the engine stops', async () => {
    const { night, saves } = await working();
    const each = (now) =>
      night.write('shop', now % (10 * SECOND) ? record.finish(now) : [record.prompt(now), ...record.step(now)]);
    await night.until(night.now + 2.5 * MINUTE, { step: 5 * SECOND, each });
    expect(saves.length).toBe(2);
    night.engine.stop();
    expect(JSON.parse(night.disk.state).watchedAt).toBe(night.now);
  });

  it('is saved at once for an order, and before a page goes out', async () => {
    const { night, saves } = await working();
    await night.submit({ type: 'cancel-snooze' });
    expect(saves.length).toBe(1);
    night.fail('shop');
    await night.until('01:04:55', { step: 5 * SECOND });
    saves.length = 0;
    await night.until('01:05', { step: 5 * SECOND });
    expect([night.pages(), saves[0]]).toEqual([['01:05'], 0]);
  });
});

describe('the tick', () => {
  it('is slow until a fault is open', async () => {
    const night = await workedUntil('01:00');
    expect([Boolean(isUnsettled(night.look)), settledTick(night.look)]).toEqual([false, TICK.slow]);
    night.fail('shop');
    await night.pass();
    expect(isUnsettled(night.look)).toBe(true);
  });

  it('ends when a turn would stall', async () => {
    const night = await workedUntil('01:00');
    await night.write('shop', record.step(night.now)).until('01:19:53');
    expect(settledTick(night.look)).toBe(7 * SECOND);
  });

  it('is quick under a grace of seconds', async () => {
    expect(settledTick((await workedUntil('01:00', { graceMinutes: 0.1 })).look)).toBe(TICK.quick);
  });
});
