import { describe, expect, it } from 'vitest';
import { at } from '../../support/night.ts';
import { armedAt0100, wait } from '../../support/short-night.ts';
import { failedAt0150, workedUntil } from '../../support/timeline.ts';

const BOTH = ['shop', 'blog'];

describe('acknowledging', () => {
  it('from a phone does not cover a fault whose page never reached it', async () => {
    const night = armedAt0100({ maxPagesPerIncident: 2 }, BOTH);
    const isOffline = () => night.now >= at('01:10') && night.now < at('01:14');
    const poll = async ({ alarmId }) => night.now >= at('01:14') && alarmId === night.sent[0].incidentId;
    night.pagers = [];
    night.addPager('phone', { poll }, () => ({ status: isOffline() ? 'retry' : 'delivered', detail: 'offline' }));
    night.fail('shop');
    await wait(night, '01:07');
    night.fail('blog');
    await wait(night, '01:20');
    const delivered = night.sent.filter(({ result }) => result.status === 'delivered');
    expect(delivered.map(({ reason }) => reason)).toEqual([
      'shop: API overloaded since 01:00',
      'blog: API overloaded since 01:07',
    ]);
  });

  it('silences the faults so far, but not the next', async () => {
    const night = await failedAt0150({}, BOTH);
    await night.workUntil('01:56', 'blog');
    await night.acknowledge();
    await night.workUntil('01:57', 'blog');
    expect(night.snapshot).toMatchObject({ outcome: 'acknowledged', incident: { acknowledged: true, ringing: false } });
    night.fail('blog');
    await night.until('02:30');
    expect(night.pages()).toEqual(['01:55', '02:02']);
  });

  it('works during the grace', async () => {
    const night = await failedAt0150();
    await night.until('01:52');
    await night.acknowledge();
    await night.until('08:00');
    expect(night.pages()).toEqual([]);
  });

  it('lasts until a person prompts again, who then gets grace and a page even past the cap', async () => {
    const night = await failedAt0150();
    await night.until('03:00');
    await night.acknowledge();
    await night.until('04:00');
    night.prompt('shop');
    night.fail('shop');
    await night.until('06:00');
    expect(night.pages()).toEqual(['01:55', '02:25', '02:55', '04:05']);
  });

  it.each([
    ['stalls again', (night) => night.prompt('shop'), ['03:30']],
    ['works for a moment and then stalls', (night) => night.start('shop'), ['03:30', '04:00', '04:30']],
  ])('pages again for a session that is prompted and %s', async (_, promptAgain, later) => {
    const night = await workedUntil('01:40');
    await night.until('03:05');
    await night.acknowledge();
    await night.until('03:10');
    promptAgain(night);
    await night.until('06:00');
    expect(night.pages()).toEqual(['02:00', '02:30', '03:00', ...later]);
  });

  it('is not undone by a prompt from a program', async () => {
    const night = await failedAt0150();
    await night.until('01:56');
    await night.acknowledge();
    await night.until('03:00');
    night.prompt('shop', 'go', 'scheduled');
    night.fail('shop');
    await night.until('06:00');
    expect(night.pages()).toEqual(['01:55']);
  });

  it.each([
    ['replaced', null],
    ['half written', { modifiedAt: at('02:00') }],
  ])('outlasts a marker that is caught %s', async (_, glimpse) => {
    const night = await failedAt0150();
    const { marker } = night;
    await night.until('01:56');
    await night.acknowledge();
    await night.until('02:00');
    night.marker = glimpse;
    await night.pass();
    night.marker = marker;
    await night.until('05:00');
    expect(night.pages()).toEqual(['01:55']);
  });
});

describe('snoozing', () => {
  it('silences for the stated time, across a restart', async () => {
    const night = await failedAt0150();
    await night.until('01:56');
    await night.snooze(45);
    expect(night.snapshot).toMatchObject({ outcome: 'snoozed', incident: { ringing: false } });
    night.restart();
    await night.until('05:00');
    expect(night.pages()).toEqual(['01:55', '02:41', '03:11']);
  });

  it('leaves earlier acknowledgements standing', async () => {
    const night = await failedAt0150({}, BOTH);
    await night.workUntil('01:56', 'blog');
    await night.acknowledge();
    await night.workUntil('03:00', 'blog');
    night.fail('blog');
    await night.until('03:06');
    await night.snooze(15);
    night.resume('blog');
    await night.workUntil('05:00', 'blog');
    expect(night.pages()).toEqual(['01:55', '03:05']);
  });

  it('is not ended by an acknowledgement of nothing', async () => {
    const night = await workedUntil('01:00');
    await night.snooze(60);
    await night.acknowledge();
    night.fail('shop');
    await night.until('02:10');
    expect(night.pages()).toEqual(['02:00']);
  });

  it('earns one page at its end, even past the cap', async () => {
    const night = await failedAt0150();
    await night.until('03:00');
    await night.snooze(10);
    await night.until('06:00');
    expect(night.pages()).toEqual(['01:55', '02:25', '02:55', '03:10']);
  });
});
