import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../../main/base/time.ts';
import { at, clock, Night } from '../../support/night.ts';
import { armedNight } from '../../support/timeline.ts';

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
  it('is set at arming for the start of the paging hours, kept ahead through them, and taken back at their end', async () => {
    const night = armedNight();
    const calls = withHeartbeat(night, true);
    await night.workUntil('09:30');
    expect(calls.slice(0, 3)).toEqual(['22:00 by 00:00', '23:45 by 00:10', '23:55 by 00:20']);
    expect(calls.slice(-2)).toEqual(['07:55 by 08:20', '08:00 stop']);
  });

  it.each([
    ['armed around the clock', () => {}, { status: 'delivered' }],
    ['armed afresh every six hours', (night) => night.arm({ watchNow: true }), { status: 'delivered' }],
    ['every reply is lost', () => {}, { status: 'unknown', detail: 'no answer in 15 s' }],
  ])("leaves pages a fifth of ntfy's 250 messages a day on two machines, when %s", async (_, rearm, result) => {
    const night = armedNight().arm({ watchNow: true, expiresAt: at('22:00') + 72 * HOUR });
    const calls = withHeartbeat(night, true, () => result);
    const counts = [0];
    for (let quarter = 0; quarter < 8; quarter++) {
      rearm(await night.until(night.now + 6 * HOUR, { step: MINUTE }));
      counts.push(calls.length);
    }
    const days = counts.slice(4).map((count, index) => count - counts[index]);
    expect(Math.min(...days)).toBeGreaterThan(40);
    expect(2 * Math.max(...days)).toBeLessThanOrEqual(200);
  });

  it('is never late when only a check every 15 minutes keeps it, at either pace', async () => {
    const night = new Night({}, { role: 'check' }).arm({ watchNow: true, expiresAt: at('22:00') + 48 * HOUR });
    const beats = [];
    const beat = async (inMs) => beats.push({ at: night.now, by: night.now + inMs }) && { status: 'delivered' };
    night.heartbeat = { takesDeadline: true, identity: 'h', beat };
    await night.until(night.now + 24 * HOUR, { step: 15 * MINUTE });
    expect(new Set(beats.map(({ at, by }) => (by - at) / MINUTE))).toEqual(new Set([25, 45]));
    expect(beats.slice(1).filter(({ at }, index) => at >= beats[index].by)).toEqual([]);
  });

  it('pings steadily from arming, stops once on disarming, and then stays quiet', async () => {
    const night = armedNight();
    const calls = withHeartbeat(night, false);
    await night.workUntil('22:12');
    await night.disarm();
    await night.until('03:00');
    expect(calls.map((call) => call.replace(/ by.*/, ''))).toEqual(['22:00', '22:05', '22:10', '22:12 stop']);
  });

  it('is set after all when the watchdog is killed before the first beat has left', async () => {
    const night = armedNight();
    const calls = withHeartbeat(night, true);
    night.afterSave = () => night.kill();
    await night.pass();
    night.afterSave = null;
    await night.restart().workUntil('22:10');
    expect(calls).toEqual(['22:02 by 00:00']);
  });

  it('is shown as a problem, and tried again, while it fails', async () => {
    const night = armedNight();
    const calls = withHeartbeat(night, true, () =>
      night.now < at('22:02') ? { status: 'failed', detail: 'HTTP 404' } : { status: 'delivered' },
    );
    await night.until('22:01');
    expect(night.snapshot.problems).toEqual(['The heartbeat is failing: HTTP 404']);
    await night.until('22:10');
    expect(night.snapshot.problems).toEqual([]);
    expect(calls.at(-1)).toBe('22:02 by 00:00');
  });
});
