import { describe, expect, it } from 'vitest';
import { onOwnClock } from '../../main/desktop/wording.ts';
import { nightsIn } from '../../main/report/night.ts';
import { ago, Home } from '../support/home.ts';
import { at, clock } from '../support/night.ts';
import * as record from '../support/records.ts';
import { sampleNight } from '../support/sample-night.ts';
import { armedNight, resume, stop, work } from '../support/timeline.ts';

const range = ({ fromUtc, toUtc }) => `${clock(Date.parse(fromUtc))}-${clock(Date.parse(toUtc))}`;
const told = (night) => nightsIn(night.log, night.now)[0];

describe("a night's story", () => {
  it('has its lanes, window, gaps, marks and hours', async () => {
    const story = told(await sampleNight(['shop', 'blog']));
    expect(story).toMatchObject({
      name: 'Clear the board',
      ending: 'finished',
      pages: 2,
      lostMinutes: 45 + 90 + 2,
      workedMinutes: 2 * (570 - 35) - 137,
    });
    expect([story.windows.map(range), story.gaps.map(range)]).toEqual([['00:00-07:30'], ['05:40-06:15']]);
    expect(
      story.lanes.find(({ folder }) => folder === 'blog').spans.map((span) => `${span.state} ${range(span)}`),
    ).toContain('limited 03:30-05:00');
    expect(story.marks.map(({ kind }) => kind)).toEqual(['page', 'page', 'ack']);
  });

  it.each([
    ['a healthy night', (night) => work(night, '03:00'), 'Nobody was woken, because nothing went wrong'],
    [
      'a fault before the window',
      (night) => stop(night, 'shop', record.apiError(night.now)).until('23:00'),
      'No page went out outside the window from 0:00 to 8:00; shop: API overloaded',
    ],
    [
      'a short fault',
      async (night) =>
        work(
          resume(await stop(await work(night, '01:00'), 'shop', record.apiError(night.now)).until('01:02')),
          '02:00',
        ),
      '1 fault ended with progress',
    ],
    [
      'a limit',
      (night) => stop(night, 'shop', record.usageLimit(night.now, at('06:00'))).until('03:00'),
      'silent, but not paging: shop: usage limit until 06:00',
    ],
  ])('says why nobody was woken by %s', async (_, play, answer) => {
    const story = told(await play(armedNight()));
    expect([story.ending, story.explanation]).toEqual([null, [expect.stringContaining(answer)]]);
  });

  it('counts no page that nobody took', async () => {
    const night = await work(armedNight(), '01:00');
    night.pagers = [];
    night.addPager('phone', {}, () => ({ status: 'failed', detail: 'HTTP 401' }));
    const story = told(await stop(night, 'shop', record.apiError(night.now)).until('03:00'));
    expect([story.pages, story.explanation]).toEqual([
      0,
      [expect.stringMatching(/^A page could not be sent: .*HTTP 401/)],
    ]);
  });

  it('counts a page once, however long it waits for its first pager', async () => {
    const night = await work(armedNight({ repageMinutes: 5 }), '01:00');
    night.pagers = [];
    night.addPager('phone', { afterMinutes: 18 });
    const story = told(await stop(night, 'shop', record.apiError(night.now)).until('01:24'));
    expect([night.pages(), story.pages, story.marks.length]).toEqual([['01:23'], 1, 1]);
  });

  it('counts time lost after done and a new prompt', async () => {
    const night = await work(armedNight({}, ['shop', 'blog']), '23:00', ['shop', 'blog']);
    await (await night.order({ type: 'done', sessionId: 'shop' })).until('23:01');
    await work(stop(await resume(night).pass(), 'shop', record.apiError(night.now)), '23:31', ['blog']);
    expect(told(night).lostMinutes).toBe(30);
  });

  it('ends when its mission ran out, even if nothing saw that', async () => {
    const night = await work(armedNight(), '23:00');
    expect(nightsIn(night.log, at('19:00'))).toMatchObject([
      { ending: 'expired', endedUtc: '2026-06-11T10:00:00.000Z', gaps: [{}] },
    ]);
  });

  it('is one of the last 30', async () => {
    const night = armedNight();
    for (let day = 0; day < 32; day++) await night.arm({ name: `Night ${day}` }).until(night.now + 60_000);
    expect(nightsIn(night.log, night.now).map(({ name }) => name)).toEqual(
      Array.from({ length: 30 }, (_, index) => `Night ${31 - index}`),
    );
  });
});

it('report prints it, past foreign lines', async () => {
  const home = new Home();
  expect((await home.cli('report')).out).toBe('No night has been watched yet.\n');
  home.write(
    '.claude-watchdog/watchdog.log.jsonl',
    `{"Timestamp":"x"}\nnot json\n${record.lines((await sampleNight()).log)}{"torn`,
  );
  expect((await home.cli('report')).out).toMatch(
    /^Wed 10 Jun 22:00 to 07:30 {2}Clear the board\. .*\|#+!+#+\?+#+\| shop.*01:55 {2}Page 1: shop/s,
  );
  expect((await home.json('report')).nights).toHaveLength(1);
});

it('a notice sums up a mission when it ends', async () => {
  const home = new Home().configure().arm(10);
  home.append('shop', [record.prompt(ago(9)), record.step(ago(8))]);
  await home.cli('check');
  await home.cli('disarm');
  expect(home.events('notice')).toMatchObject([
    { reason: 'Clear the board was disarmed. 8 min worked, none lost, 0 pages.' },
  ]);
});

it('times in a reason follow a 12-hour clock', () => {
  expect(onOwnClock('v1:20: idle since 00:05, until 13:30', true)).toBe(
    'v1:20: idle since 12:05\u00a0AM, until 1:30\u00a0PM',
  );
});
