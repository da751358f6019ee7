import { describe, expect, it } from 'vitest';
import { at } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { workedUntil } from '../../support/timeline.ts';

const BOTH = ['shop', 'blog'];
const checkedUntil0150 = (ids) => workedUntil('01:50', {}, ids, { role: 'check' });

describe('a session whose root a check cannot read', () => {
  it.each([
    ['failed', (now) => [record.apiError(now)], '01:55', 'API overloaded since 01:50'],
    ['was at work', () => [], '02:10', 'stalled mid-turn since 01:50'],
    [
      'was asleep',
      (now) => [record.scheduleWakeup(now, at('03:00')), record.finish(now)],
      '03:05',
      'missed its 03:00 wake-up',
    ],
  ])('pages on time if it %s', async (_, records, pageAt, reason) => {
    const night = await checkedUntil0150(BOTH);
    night.write('shop', ...records(night.now));
    await night.pass();
    night.away = ['shop'];
    await night.workUntil(pageAt, 'blog');
    expect([night.pages(), night.reasons[0]]).toEqual([[pageAt], `shop: ${reason}`]);
  });

  it('pages nobody when it is soon back', async () => {
    const night = await checkedUntil0150(['shop']);
    night.away = ['shop'];
    await night.workUntil('02:00');
    night.away = [];
    await night.workUntil('03:00');
    expect(night.sent).toEqual([]);
  });

  it('keeps its acknowledgement, and recovers once it is seen to work', async () => {
    const night = await checkedUntil0150(['shop']);
    night.fail('shop');
    await night.until('01:56');
    await night.acknowledge();
    night.away = ['shop'];
    await night.until('02:30');
    night.away = [];
    await night.until('03:00');
    night.resume('shop');
    await night.workUntil('03:10');
    expect(night.sent.map(({ kind }) => kind)).toEqual(['page', 'recovered']);
  });

  it('falls under the silence rule if it had finished', async () => {
    const night = await checkedUntil0150(['shop']);
    night.finish('shop');
    await night.pass();
    night.away = ['shop'];
    await night.until('04:00');
    expect(night.pages()).toEqual(['03:50']);
  });

  it('stays left out', async () => {
    const night = await checkedUntil0150(BOTH);
    await night.leaveOut('shop');
    night.away = ['shop'];
    await night.workUntil('03:00', 'blog');
    expect(night.pages()).toEqual([]);
  });

  it('keeps the mission armed when the others are done', async () => {
    const night = await checkedUntil0150(BOTH);
    night.away = ['shop'];
    await night.done('blog');
    expect(night.snapshot.armed).toBe(true);
  });
});

describe('a session whose transcript is deleted between two checks', () => {
  async function failedAndDeleted() {
    const night = await checkedUntil0150(BOTH);
    night.fail('shop');
    await night.pass();
    night.sessions.delete('shop');
    return night;
  }

  it('keeps its fault', async () => {
    const night = await failedAndDeleted();
    await night.workUntil('02:00', 'blog');
    expect([night.pages(), night.reasons[0]]).toEqual([['01:55'], 'shop: API overloaded since 01:50']);
  });

  it('keeps it beside a new session in its folder, while its own process lives', async () => {
    const night = await failedAndDeleted();
    night.client('shop', { status: 'idle' });
    await night.workUntil('01:52', 'blog');
    night.session('again', '/work/shop');
    await night.workUntil('02:00', 'blog', 'again');
    expect(night.pages()).toEqual(['01:55']);
  });

  it('loses its fault for good once a new session works in its folder', async () => {
    const night = await failedAndDeleted();
    await night.workUntil('01:52', 'blog');
    night.session('again', '/work/shop');
    await night.workUntil('02:00', 'blog', 'again');
    night.sessions.delete('again');
    await night.workUntil('03:00', 'blog');
    expect(night.pages()).toEqual([]);
  });

  it('pages nobody if it was well', async () => {
    const night = await checkedUntil0150(BOTH);
    night.sessions.delete('shop');
    await night.workUntil('03:00', 'blog');
    expect(night.pages()).toEqual([]);
  });
});
