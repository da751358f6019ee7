import { describe, expect, it } from 'vitest';
import { at, Night } from '../support/night.ts';
import * as record from '../support/records.ts';
import { armedNight, resume, stop, work } from '../support/timeline.ts';

async function idleFrom(time, settings) {
  const night = await work(armedNight(settings), time);
  return stop(night, 'shop', record.finish(night.now));
}

describe('the silence rule', () => {
  it('silent from 01:50, pages at 03:50 and then up to the cap, though the process lives', async () => {
    const night = await (await idleFrom('01:50')).until('08:30');
    expect(night.pages()).toEqual(['03:50', '04:20', '04:50']);
    expect(night.sent[0].reason).toBe('shop: no progress since 01:50 (1 live Claude process)');
    expect(night.notices).toEqual(['01:55 shop: idle since 01:50']);
  });

  it('never pages a healthy night', async () => {
    const night = await work(armedNight(), '09:00');
    expect([night.sent, night.notices]).toEqual([[], []]);
  });

  it('waits for the window', async () => {
    const night = await (await idleFrom('22:00', { inactivityThresholdMinutes: 30 })).until('00:10');
    expect(night.pages()).toEqual(['00:00']);
  });

  it('pages nobody when unarmed, or once the marker has expired', async () => {
    const unarmed = await idleFrom('22:30');
    unarmed.marker = null;
    const expired = (await idleFrom('22:30')).arm({ expiresAt: at('00:15') });
    for (const night of [unarmed, expired]) {
      await night.until('04:00');
      expect([night.pages(), night.snapshot.outcome]).toEqual([[], 'disarmed']);
    }
  });

  it('pages 20 minutes after arming if no transcript ever appears', async () => {
    const night = await new Night().addPager('phone').arm({ watchNow: true }).until('22:30');
    expect(night.pages()).toEqual(['22:20']);
    expect(night.sent[0].reason).toBe('Claude: no session activity since arming at 22:00 (0 live Claude processes)');
  });

  it('does not page within 20 minutes of arming', async () => {
    const night = await idleFrom('22:00');
    night.marker = null;
    await night.until('01:00');
    expect((await night.arm().until('01:30')).pages()).toEqual(['01:20']);
  });

  it('counts an older client that was quiet at arming', async () => {
    const night = new Night().addPager('phone').write('old', record.step(at('21:50')));
    expect((await night.arm({ watchNow: true }).until('23:55')).pages()).toEqual(['23:50']);
  });

  it('gives only a notice for a clean end when whenIdle is notify', async () => {
    const night = await (await idleFrom('01:50', { whenIdle: 'notify' })).until('07:00');
    expect([night.pages(), night.notices.length]).toEqual([[], 1]);
    expect(night.snapshot.reason).toContain('whenIdle');
  });

  it('is not a second fault after an acknowledged one', async () => {
    const night = await work(armedNight(), '01:50');
    await stop(night, 'shop', record.apiError(night.now)).until('01:56');
    await (await night.acknowledge()).until('08:00');
    expect(night.pages()).toEqual(['01:55']);
  });

  it('is a new fault when another session works on and then stops', async () => {
    const night = await work(armedNight({}, ['shop', 'blog']), '01:00', ['shop', 'blog']);
    await work(stop(night, 'shop', record.apiError(night.now)), '01:10', ['blog']);
    await work(await night.acknowledge(), '02:00', ['blog']);
    await stop(night, 'blog', record.finish(night.now)).until('04:10');
    expect(night.pages()).toEqual(['01:05', '04:00']);
  });

  it('pages when background work ends and the parent never wakes', async () => {
    const night = await work(armedNight(), '01:00');
    night.write(
      'shop',
      record.step(night.now, 'make', 'started', { details: { backgroundTaskId: 'b1' } }),
      record.finish(night.now),
    );
    await night.client('shop', { status: 'background' }).until('01:30');
    expect(night.stateOf('shop')).toBe('sleeping/background');
    await stop(night, 'shop', record.taskEnded(night.now, 'b1')).until('03:10');
    expect(night.pages()).toEqual(['03:00']);
  });

  it('waits for a wake-up that falls tonight, and for the reply that follows it', async () => {
    const night = await work(armedNight(), '01:00');
    await stop(night, 'shop', record.scheduleWakeup(night.now, at('05:00')), record.finish(night.now)).until('05:00');
    expect(night.snapshot.sessions[0]).toMatchObject({ state: 'sleeping', untilUtc: '2026-06-11T05:00:00.000Z' });
    await night
      .write('shop', record.prompt(night.now, 'check CI', 'scheduled'))
      .client('shop', { status: 'busy' })
      .until('05:08');
    await work(night, '06:00');
    expect(night.pages()).toEqual([]);
  });

  it.each([
    ['is missed', '05:00', '05:05'],
    ['falls after the window', '09:00', '03:00'],
  ])('pages for a wake-up that %s', async (_, wakeAt, pageAt) => {
    const night = await work(armedNight(), '01:00');
    await stop(night, 'shop', record.scheduleWakeup(night.now, at(wakeAt)), record.finish(night.now)).until(pageAt);
    expect(night.pages()).toEqual([pageAt]);
  });

  it("holds nothing back for another session's fault", async () => {
    const night = await work(armedNight({}, ['shop', 'blog']), '01:00', ['shop', 'blog']);
    await stop(night, 'shop', record.usageLimit(night.now, at('06:00'))).until('01:30');
    expect(night.pages()).toEqual(['01:20']);
    expect(night.sent[0].reason).toBe('blog: stalled mid-turn since 01:00');
  });
});

describe('a hold on the silence rule', () => {
  it('covers the moment between the registry saying busy and the wake-up being written', async () => {
    const night = await work(armedNight(), '01:00');
    await stop(night, 'shop', record.scheduleWakeup(night.now, at('05:00')), record.finish(night.now)).until('05:00');
    await night.client('shop', { status: 'busy' }).until('05:01');
    expect((await work(night, '05:30')).pages()).toEqual([]);
  });

  it('passes from run to run of a loop that keeps meeting the same limit', async () => {
    const night = await work(armedNight(), '00:30');
    night.write('shop', record.usageLimit(night.now, at('04:00'))).client('shop', { liveness: 'dead' });
    for (let start = at('00:40'); start < at('03:50'); start += 600_000) {
      await night.until(start);
      night.session(`run${start}`, '/work/shop');
      await night.write(`run${start}`, record.prompt(start, 'go', 'sdk')).until(start + 360_000);
      night.write(`run${start}`, record.usageLimit(night.now, at('04:00')), record.closing());
    }
    expect([night.pages(), night.notices.length]).toEqual([[], 1]);
  });

  it('is not earned by a wake-up that later work overtook', async () => {
    const night = armedNight({ whenIdle: 'notify' });
    await stop(night, 'shop', record.scheduleWakeup(night.now, at('22:30')), record.finish(night.now)).until('22:15');
    await work(resume(night), '02:00');
    await stop(night, 'shop', record.finish(night.now)).until('05:00');
    expect([night.stateOf('shop'), night.pages()]).toEqual(['idle', []]);
  });
});

it("an acknowledged fault does not excuse another session's endless wait", async () => {
  const night = await work(armedNight({}, ['shop', 'blog']), '00:30', ['shop', 'blog']);
  await work(night.write('blog', record.finish(night.now)).client('blog', { status: 'background' }), '01:00');
  await (await stop(night, 'shop', record.apiError(night.now)).until('01:06')).acknowledge();
  expect((await night.until('03:10')).pages()).toEqual(['01:05', '03:00']);
});
