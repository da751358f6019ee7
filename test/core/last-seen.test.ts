import { describe, expect, it } from 'vitest';
import { at } from '../support/night.ts';
import * as record from '../support/records.ts';
import { armedNight, resume, stop, work } from '../support/timeline.ts';

const BOTH = ['shop', 'blog'];
const workedTo0150 = (ids) => work(armedNight({}, ids, { role: 'check' }), '01:50', ids);
const lose = (night, ...away) => Object.assign(night, { away });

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
    const night = await workedTo0150(BOTH);
    await night.write('shop', ...records(night.now)).pass();
    await work(lose(night, 'shop'), pageAt, ['blog']);
    expect([night.pages(), night.sent[0].reason]).toEqual([[pageAt], `shop: ${reason}`]);
  });

  it('pages nobody when it is soon back', async () => {
    const night = await work(lose(await workedTo0150(['shop']), 'shop'), '02:00');
    expect((await work(lose(night), '03:00')).sent).toEqual([]);
  });

  it('keeps its acknowledgement, and recovers once it is seen to work', async () => {
    const night = await workedTo0150(['shop']);
    await (await stop(night, 'shop', record.apiError(night.now)).until('01:56')).acknowledge();
    await lose(await lose(night, 'shop').until('02:30')).until('03:00');
    await work(resume(night), '03:10');
    expect(night.sent.map(({ kind }) => kind)).toEqual(['page', 'recovered']);
  });

  it('falls under the silence rule if it had finished', async () => {
    const night = await workedTo0150(['shop']);
    await stop(night, 'shop', record.finish(night.now)).pass();
    expect((await lose(night, 'shop').until('04:00')).pages()).toEqual(['03:50']);
  });

  it('stays left out', async () => {
    const night = await (await workedTo0150(BOTH)).order({ type: 'leave-out', sessionId: 'shop', leftOut: true });
    expect((await work(lose(night, 'shop'), '03:00', ['blog'])).pages()).toEqual([]);
  });

  it('keeps the mission armed when the others are done', async () => {
    const night = await lose(await workedTo0150(BOTH), 'shop').order({ type: 'done', sessionId: 'blog' });
    expect(night.snapshot.armed).toBe(true);
  });
});

describe('a session whose transcript is deleted between two checks', () => {
  const failedAt0150 = async () => {
    const night = await workedTo0150(BOTH);
    await stop(night, 'shop', record.apiError(night.now)).pass();
    night.sessions.delete('shop');
    return night;
  };

  it('keeps its fault', async () => {
    const night = await work(await failedAt0150(), '02:00', ['blog']);
    expect([night.pages(), night.sent[0].reason]).toEqual([['01:55'], 'shop: API overloaded since 01:50']);
  });

  it('keeps it beside a new session in its folder, while its own process lives', async () => {
    const night = await work((await failedAt0150()).client('shop', { status: 'idle' }), '01:52', ['blog']);
    night.session('again', '/work/shop');
    expect((await work(night, '02:00', ['blog', 'again'])).pages()).toEqual(['01:55']);
  });

  it('loses its fault for good once a new session works in its folder', async () => {
    const night = await work(await failedAt0150(), '01:52', ['blog']);
    night.session('again', '/work/shop');
    await work(night, '02:00', ['blog', 'again']);
    night.sessions.delete('again');
    expect((await work(night, '03:00', ['blog'])).pages()).toEqual([]);
  });

  it('pages nobody if it was well', async () => {
    const night = await workedTo0150(BOTH);
    night.sessions.delete('shop');
    expect((await work(night, '03:00', ['blog'])).pages()).toEqual([]);
  });
});
