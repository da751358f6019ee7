import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../main/base/time.ts';
import { failedAt0150, workedUntil } from '../support/timeline.ts';

describe('an error in the rules for one run', () => {
  const spoil = (night, id) => Object.assign(night.session(id).digest.own, { calls: [null] });

  it("is that run's fault, and another run's outage still pages", async () => {
    const night = await workedUntil('01:00', {}, ['shop', 'blog']);
    spoil(night, 'blog');
    await night.workUntil('01:10', 'shop');
    await night.acknowledge();
    await night.workUntil('01:50', 'shop');
    night.fail('shop');
    await night.until('02:00');
    expect(night.pages()).toEqual(['01:05', '01:55']);
    expect(night.reasons).toEqual([
      expect.stringMatching(/^blog: cannot be watched/),
      expect.stringMatching(/^shop: API/),
    ]);
    expect(night.log.at(-1).problems).toContainEqual(expect.stringMatching(/^blog cannot be watched.*null/));
  });

  it('is no fault of a session from before the mission', async () => {
    const night = await workedUntil('22:05', {}, ['shop', 'blog']);
    spoil(night, 'blog');
    night.jumpTo('22:06');
    await night.arm().workUntil('01:00', 'shop');
    expect(night.pages()).toEqual([]);
  });
});

it.each(['drift', 'stuckTools'])('an error in the step for %s costs only that step', async (setting) => {
  const night = await failedAt0150();
  night.config.settings[setting] = null;
  await night.until('02:00');
  expect([night.pages(), night.snapshot.problems]).toEqual([
    ['01:55'],
    [expect.stringContaining('failed, through an error')],
  ]);
});

describe.each(['tray', 'check'])('a %s whose every pass fails', (role) => {
  async function brokenAt(time, traits = {}) {
    const night = await workedUntil(time, {}, ['shop'], { role });
    Object.assign(night.pagers[0], traits);
    night.addPager('wrist', { shocks: true });
    night.commands = null;
    return night;
  }

  it('pages without a shock, up to the cap, and says so', async () => {
    const night = await brokenAt('01:00');
    await night.until('04:00', { step: MINUTE });
    expect([night.pages(), night.pages('wrist')]).toEqual([['01:00', '01:30', '02:00'], []]);
    expect(night.snapshot).toMatchObject({
      outcome: 'watchdog-error',
      problems: [expect.stringContaining('error of its own')],
    });
  });

  it('shows the broken icon, and waits for the paging hours', async () => {
    const night = await brokenAt('23:00');
    await night.until('23:59', { step: MINUTE });
    expect(night.snapshot.condition).toBe('broken');
    await night.until('00:10', { step: MINUTE });
    expect(night.pages()).toEqual(['00:00']);
  });

  it('can be acknowledged, which stops the phone', async () => {
    const night = await brokenAt('01:00', { canCancelAlert: true });
    await night.until('01:02');
    await night.acknowledge();
    await night.until('04:00', { step: MINUTE });
    expect(night.sent.map(({ kind }) => kind)).toEqual(['page', 'stand-down']);
  });

  it('watches as before once the error has gone', async () => {
    const night = await brokenAt('01:00', { canCancelAlert: true });
    await night.until('01:02');
    night.commands = [];
    await night.workUntil('01:50');
    night.fail('shop');
    await night.until('02:00');
    expect(night.sent.map(({ kind, pager }) => `${pager} ${kind}`)).toEqual([
      'phone page',
      'phone stand-down',
      'phone page',
      'wrist page',
    ]);
  });
});
