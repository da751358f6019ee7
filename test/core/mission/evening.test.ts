import { describe, expect, it } from 'vitest';
import { at } from '../../support/night.ts';
import { armedNight, unarmedNight } from '../../support/timeline.ts';

const REMINDER = 'shop is at work, and nothing is armed.';

/** `shop` begins to work at `time`, and a chat takes notices. */
function forgotten(time, settings = {}, options = {}) {
  const night = unarmedNight(settings, { start: at(time), ...options }).addPager('chat', { hears: ['notice'] });
  night.start('shop');
  return night;
}

describe('work with nothing armed', () => {
  it.each(['tray', 'check'])('earns one reminder when the evening begins, from a %s', async (role) => {
    const night = forgotten('21:00', {}, { role });
    await night.workUntil('23:00');
    night.restart();
    await night.workUntil('00:30');
    expect(night.sent).toMatchObject([{ at: at('22:00'), pager: 'chat', kind: 'notice', reason: REMINDER }]);
    expect([night.snapshot.reminder, night.snapshot.armed]).toEqual([REMINDER, false]);
  });

  it.each([
    ['dismissed', (night) => night.submit({ type: 'dismiss-reminder' })],
    ['answered by arming', async (night) => (await night.arm().pass()).disarm()],
  ])('is not shown again once it is %s', async (_, answer) => {
    const night = forgotten('23:00');
    await night.workUntil('23:05');
    await answer(night);
    await night.workUntil('23:10');
    night.resume('shop');
    await night.workUntil('23:20');
    expect([night.snapshot.reminder, night.reasons.filter((reason) => reason === REMINDER).length]).toEqual([null, 1]);
  });

  it('is withdrawn in the morning, and earns another the next evening', async () => {
    const night = forgotten('23:00');
    await night.pass();
    night.jumpTo('08:00');
    expect((await night.pass()).snapshot.reminder).toBeNull();
    night.now += 15 * 3_600_000;
    night.resume('shop');
    expect((await night.pass()).snapshot.reminder).toBe(REMINDER);
  });

  it.each([
    ['in the morning', '04:00', {}],
    ['when that is switched off', '23:00', { whenUnarmed: 'nothing' }],
    ['when pages go out all day', '23:00', { windowEndHour: 0 }],
  ])('earns none %s', async (_, time, settings) => {
    const night = await forgotten(time, settings).pass();
    expect([night.snapshot.reminder, night.sent]).toEqual([null, []]);
  });

  it('earns none at rest', async () => {
    const night = forgotten('21:00');
    night.finish('shop');
    await night.until('23:00');
    expect(night.sent).toEqual([]);
  });
});

describe('whenUnarmed: arm', () => {
  it.each(['tray', 'check'])('arms until the paging hours end, and then pages, from a %s', async (role) => {
    const night = forgotten('23:30', { whenUnarmed: 'arm' }, { role });
    await night.workUntil('01:50');
    night.fail('shop');
    await night.until('02:00');
    expect([night.marker.expiresAt, night.pages()]).toEqual([at('08:00'), ['01:55']]);
    expect(night.reasons[0]).toBe('shop is at work, so the watchdog is arming itself until 08:00.');
  });

  it('respects a disarming, and only reminds of a new prompt', async () => {
    const night = armedNight({ whenUnarmed: 'arm' });
    await night.workUntil('22:30');
    await night.disarm();
    await night.workUntil('23:00');
    expect(night.snapshot).toMatchObject({ armed: false, reminder: null });
    night.resume('shop');
    await night.workUntil('23:05');
    expect(night.snapshot).toMatchObject({ armed: false, reminder: REMINDER });
  });

  it('does not arm for a chat, but does once a tool is called', async () => {
    const night = unarmedNight({ whenUnarmed: 'arm' }, { start: at('23:00') });
    night.prompt('shop', 'What is a monad?');
    await night.until('23:02');
    expect(night.snapshot).toMatchObject({ armed: false, reminder: null });
    await night.workUntil('23:05');
    expect(night.snapshot.armed).toBe(true);
  });

  it('reminds when a mission runs out in the evening under a run at work', async () => {
    const night = armedNight({ whenUnarmed: 'arm' });
    night.marker.expiresAt = at('23:00');
    await night.workUntil('23:05');
    expect(night.snapshot).toMatchObject({ armed: false, reminder: REMINDER });
  });

  it("arms although last night's mission is only now found to have ended", async () => {
    const night = armedNight({ whenUnarmed: 'arm' });
    night.marker.expiresAt = at('08:00');
    await night.workUntil('22:30');
    night.now += 24 * 3_600_000;
    night.resume('shop');
    await night.pass();
    expect((await night.pass()).snapshot.armed).toBe(true);
  });

  it('reminds when the marker cannot be written', async () => {
    const night = forgotten('23:30', { whenUnarmed: 'arm' });
    night.world.writeMarker = () => {
      throw new Error('the disk is read-only');
    };
    await night.workUntil('23:35');
    expect(night.snapshot).toMatchObject({ reminder: REMINDER, problems: [expect.stringContaining('read-only')] });
  });
});
