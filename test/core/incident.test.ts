import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../main/core/time.ts';
import { at, clock } from '../support/night.ts';
import * as record from '../support/records.ts';
import { armedNight, resume, stop, work } from '../support/timeline.ts';

const BOTH = ['shop', 'blog'];
const fail = (night, id = 'shop') => stop(night, id, record.apiError(night.now));

async function failedAt0150(settings = {}, ids = ['shop'], options = {}) {
  return fail(await work(armedNight(settings, ids, options), '01:50', ids));
}

describe('an incident', () => {
  it('names an outcome at every step', async () => {
    const night = await (await failedAt0150()).until('08:10');
    const outcomes = night.log.map(({ outcome }) => outcome).filter((name, index, all) => name !== all[index - 1]);
    const page = ['paged', 'awaiting-repage'];
    expect(outcomes).toEqual([
      'outside-window',
      'healthy',
      ...page,
      ...page,
      'paged',
      'page-cap-reached',
      'outside-window',
    ]);
    expect(night.notices).toEqual(['01:50 shop: API overloaded since 01:50']);
  });

  it('is one page for faults that come together', async () => {
    const night = fail(await failedAt0150({}, BOTH), 'blog');
    await night.until('02:00');
    expect(night.sent.map(({ reason }) => reason)).toEqual([
      'blog: API overloaded since 01:50; shop: API overloaded since 01:50',
    ]);
  });

  it('lets a fault join a page that is under five minutes old', async () => {
    const night = await work(await failedAt0150({}, BOTH), '01:53', ['blog']);
    await fail(night, 'blog').until('05:00');
    expect(night.pages()).toEqual(['01:55', '02:25', '02:55']);
  });

  it("gives a new fault its pages after another's are used up", async () => {
    const night = await work(await failedAt0150({}, BOTH), '04:00', ['blog']);
    await fail(night, 'blog').until('07:00');
    expect(night.pages()).toEqual(['01:55', '02:25', '02:55', '04:05', '04:35', '05:05']);
  });

  it('ends with progress, and says so quietly', async () => {
    const night = await work(resume(await (await failedAt0150()).until('02:00')), '04:00');
    expect(night.sent.map(({ at, kind }) => `${clock(at)} ${kind}`)).toEqual(['01:55 page', '02:00 recovered']);
    expect(night.snapshot.incident).toBeNull();
  });

  it('is unresolved, not recovered, when disarmed', async () => {
    const night = await (await failedAt0150()).until('02:00');
    await (await night.order({ type: 'disarm' })).until('04:00');
    expect(night.sent.map(({ kind }) => kind)).toEqual(['page']);
    expect(night.log.flatMap(({ events = [] }) => events.map(({ event }) => event))).toContain('unresolved');
  });

  it('keeps its count and its next page time through a relapse', async () => {
    const night = await work(resume(await (await failedAt0150()).until('02:00')), '02:05');
    expect((await fail(night).until('05:00')).pages()).toEqual(['01:55', '02:25', '02:55']);
  });

  it('does not stay at its cap for hiccups that never came due', async () => {
    const night = await (await failedAt0150()).until('03:00');
    for (const time of ['03:25', '03:50', '04:15'])
      await fail(await work(resume(night), time)).until(night.now + MINUTE);
    expect((await night.until('04:21')).pages()).toEqual(['01:55', '02:25', '02:55', '04:20']);
  });

  it('gives a crash its notice and its grace, also as a relapse', async () => {
    const night = await work(resume(await (await failedAt0150()).until('01:51')), '02:00');
    await (await night.write('shop', record.call(night.now, 'a')).until('02:10'))
      .client('shop', { liveness: 'dead' })
      .until('02:20');
    expect([night.pages(), night.notices.at(-1)]).toEqual([['02:15'], '02:10 shop: Claude died mid-turn after 02:00']);
  });

  it('starts afresh after half an hour of work', async () => {
    const night = await work(resume(await (await failedAt0150()).until('03:00')), '03:40');
    expect((await fail(night).until('04:00')).pages()).toEqual(['01:55', '02:25', '02:55', '03:45']);
  });

  it('survives a restart without a page too many', async () => {
    const night = await failedAt0150();
    expect((await night.until('05:00', { each: () => night.restart() })).pages()).toEqual(['01:55', '02:25', '02:55']);
  });

  it('counts the popup as a page only when there is no pager', async () => {
    const night = await failedAt0150();
    night.pagers = [];
    expect((await night.until('05:00')).snapshot.incident).toMatchObject({ pagesSent: 3, ringing: true });
  });

  it('stops ringing when the window ends', async () => {
    const night = await (await failedAt0150()).until('07:59');
    expect(night.snapshot.condition).toBe('incident');
    expect((await night.until('08:00')).snapshot.condition).toBe('attention');
  });
});

describe('acknowledging', () => {
  it('silences the faults so far, but not the next', async () => {
    const night = await work(await failedAt0150({}, BOTH), '01:56', ['blog']);
    await work(await night.acknowledge(), '01:57', ['blog']);
    expect(night.snapshot).toMatchObject({ outcome: 'acknowledged', incident: { acknowledged: true, ringing: false } });
    expect((await fail(night, 'blog').until('02:30')).pages()).toEqual(['01:55', '02:02']);
  });

  it('works during the grace', async () => {
    const night = await (await (await failedAt0150()).until('01:52')).acknowledge();
    expect((await night.until('08:00')).pages()).toEqual([]);
  });

  it('lasts until a person prompts again, who then gets grace and a page even past the cap', async () => {
    const night = await (await (await (await failedAt0150()).until('03:00')).acknowledge()).until('04:00');
    await fail(night.write('shop', record.prompt(night.now))).until('06:00');
    expect(night.pages()).toEqual(['01:55', '02:25', '02:55', '04:05']);
  });

  it.each([
    ['stalls again', (now) => [record.prompt(now)]],
    ['works for a moment and then stalls', (now) => [record.prompt(now), record.step(now)]],
  ])('gives that page also to a session that %s', async (_, records) => {
    const night = await (await (await work(armedNight(), '01:40')).until('03:05')).acknowledge();
    await night.until('03:10');
    await night
      .write('shop', ...records(night.now))
      .client('shop', { status: 'busy' })
      .until('06:00');
    expect(night.pages()).toEqual(['02:00', '02:30', '03:00', '03:30']);
  });

  it('is not undone by a prompt from a program', async () => {
    const night = await (await (await (await failedAt0150()).until('01:56')).acknowledge()).until('03:00');
    await fail(night.write('shop', record.prompt(night.now, 'go', 'scheduled'))).until('06:00');
    expect(night.pages()).toEqual(['01:55']);
  });

  it.each([
    ['replaced', null],
    ['half written', { modifiedAt: at('02:00') }],
  ])('outlasts a marker that is caught %s', async (_, glimpse) => {
    const night = await (await (await (await failedAt0150()).until('01:56')).acknowledge()).until('02:00');
    const { marker } = night;
    await Object.assign(night, { marker: glimpse }).pass();
    expect((await Object.assign(night, { marker }).until('05:00')).pages()).toEqual(['01:55']);
  });
});

describe('snoozing', () => {
  it('silences for the stated time, across a restart', async () => {
    const night = await (await (await failedAt0150()).until('01:56')).order({ type: 'snooze', minutes: 45 });
    expect(night.snapshot).toMatchObject({ outcome: 'snoozed', incident: { ringing: false } });
    expect((await night.restart().until('05:00')).pages()).toEqual(['01:55', '02:41', '03:11']);
  });

  it('leaves earlier acknowledgements standing', async () => {
    const night = await work(
      await (await work(await failedAt0150({}, BOTH), '01:56', ['blog'])).acknowledge(),
      '03:00',
      ['blog'],
    );
    await (await fail(night, 'blog').until('03:06')).order({ type: 'snooze', minutes: 15 });
    expect((await work(resume(night, 'blog'), '05:00', ['blog'])).pages()).toEqual(['01:55', '03:05']);
  });

  it('is not ended by an acknowledgement of nothing', async () => {
    const night = await (await work(armedNight(), '01:00')).order({ type: 'snooze', minutes: 60 });
    expect((await fail(await night.acknowledge()).until('02:10')).pages()).toEqual(['02:00']);
  });

  it('earns one page at its end, even past the cap', async () => {
    const night = await (await (await failedAt0150()).until('03:00')).order({ type: 'snooze', minutes: 10 });
    expect((await night.until('06:00')).pages()).toEqual(['01:55', '02:25', '02:55', '03:10']);
  });
});

describe('the clock', () => {
  it('gives grace after sleep, and logs the gap', async () => {
    const night = await work(armedNight(), '01:50');
    night.now = at('02:30');
    expect((await night.until('02:40')).pages()).toEqual(['02:35']);
    expect(night.log.flatMap(({ events = [] }) => events)).toContainEqual({
      event: 'gap',
      fromUtc: '2026-06-11T01:50:00.000Z',
    });
  });

  it('gives that grace once, so that hourly checks still page', async () => {
    const night = await failedAt0150({}, ['shop'], { role: 'check' });
    expect((await night.until('03:50', { step: 60 * MINUTE })).pages()).toEqual(['03:50']);
  });

  it('set back, leaves an acknowledgement standing', async () => {
    const night = await failedAt0150();
    await (
      await (
        await night.write('shop', record.prompt(night.now), record.apiError(night.now)).until('01:56')
      ).acknowledge()
    ).until('02:00');
    night.now = at('01:20');
    expect((await night.until('04:00')).pages()).toEqual(['01:55']);
  });

  it('set back, neither loses nor doubles a page', async () => {
    const night = await (await failedAt0150()).until('02:00');
    night.now = at('01:20');
    night.sessions.clear();
    await night.write('shop', record.step(at('01:10')), record.apiError(at('01:10'))).until('04:00');
    expect(night.pages()).toEqual(['01:55', '01:45', '02:15']);
  });
});

describe('when nothing can be saved', () => {
  it('a running engine counts in memory', async () => {
    const night = await failedAt0150();
    night.disk.isFull = true;
    expect((await night.until('07:00')).pages()).toEqual(['01:55', '02:25', '02:55']);
    expect(night.snapshot.problems).toEqual(['the disk is full']);
  });

  it("a scheduled check works out the page from the fault's age", async () => {
    const night = await failedAt0150({}, ['shop'], { role: 'check' });
    night.disk.isFull = true;
    await night.until('07:00', { step: 15 * MINUTE });
    expect(night.sent.map(({ at, pageNumber }) => `${clock(at)} #${pageNumber}`)).toEqual([
      '02:05 #1',
      '02:35 #2',
      '03:05 #3',
    ]);
  });
});
