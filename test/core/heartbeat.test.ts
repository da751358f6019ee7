import { describe, expect, it } from 'vitest';
import { HOUR } from '../../main/core/time.ts';
import { at, clock } from '../support/night.ts';
import { armedNight, work } from '../support/timeline.ts';

function withHeartbeat(night, takesDeadline, answer = () => ({ status: 'delivered' })) {
  const calls = [];
  const note = async (call) => calls.push(`${clock(night.now)} ${call}`) && answer();
  night.heartbeat = {
    takesDeadline,
    identity: 'h',
    beat: (inMs) => note(`by ${clock(night.now + inMs)}`),
    stop: () => note('stop'),
  };
  return calls;
}

describe('the heartbeat', () => {
  it('is set at arming for the start of the window, kept ahead through it, and taken back at its end', async () => {
    const night = armedNight();
    const calls = withHeartbeat(night, true);
    await work(night, '09:30');
    expect(calls.slice(0, 3)).toEqual(['22:00 by 00:00', '23:50 by 00:05', '23:55 by 00:10']);
    expect(calls.slice(-2)).toEqual(['07:55 by 08:10', '08:00 stop']);
  });

  it("keeps within ntfy's 250 messages a day when armed around the clock", async () => {
    const night = armedNight().arm({ watchNow: true, expiresAt: at('22:00') + 48 * HOUR });
    const calls = withHeartbeat(night, true);
    await work(night, night.now + 24 * HOUR);
    expect(calls.length).toBeGreaterThan(100);
    expect(calls.length).toBeLessThan(160);
  });

  it('pings steadily from arming, stops once on disarming, and then stays quiet', async () => {
    const night = armedNight();
    const calls = withHeartbeat(night, false);
    await (await (await work(night, '22:12')).order({ type: 'disarm' })).until('03:00');
    expect(calls.map((call) => call.replace(/ by.*/, ''))).toEqual(['22:00', '22:05', '22:10', '22:12 stop']);
  });

  it('is shown as a problem, and tried again, while it fails', async () => {
    const night = armedNight();
    const calls = withHeartbeat(night, true, () =>
      night.now < at('22:02') ? { status: 'failed', detail: 'HTTP 404' } : { status: 'delivered' },
    );
    expect((await night.until('22:01')).snapshot.problems).toEqual(['The heartbeat is failing: HTTP 404']);
    expect((await night.until('22:10')).snapshot.problems).toEqual([]);
    expect(calls.at(-1)).toBe('22:02 by 00:00');
  });
});
