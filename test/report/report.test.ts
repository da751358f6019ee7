import { describe, expect, it } from 'vitest';
import { clockText } from '../../main/base/time.ts';
import { History } from '../../main/report/history.ts';
import { summaryOf } from '../../main/report/summary.ts';
import { ago, Home } from '../support/home.ts';
import { filesOnly } from '../support/ledger-sources.ts';
import { at, clock } from '../support/night.ts';
import * as record from '../support/records.ts';
import { stoppingNight } from '../support/remedy-effects.ts';
import { sampleNight } from '../support/sample-night.ts';
import { armedNight, workedUntil } from '../support/timeline.ts';
import { accounts, nightsIn, told } from '../support/told-nights.ts';

const range = ({ fromUtc, toUtc }) => `${clock(Date.parse(fromUtc))}-${clock(Date.parse(toUtc))}`;
const readNights = (home, now, ownClock) => new History(home, filesOnly()).nights({ now, prices: [], ownClock });

const allHours = (ids, settings, options) =>
  armedNight({ windowStartHour: 0, windowEndHour: 0, ...settings }, ids, options);

describe("a night's story", () => {
  it('has its lanes, paging hours, gaps, marks and hours', async () => {
    const night = await sampleNight(['shop', 'blog']);
    const story = told(night);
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

  it('keeps the lost links of two hosts apart', async () => {
    const night = allHours(['box:shop', 'lab:blog'], { maxPagesPerIncident: 1 });
    await night.workUntil('22:05');
    night.links = { box: 'lost', lab: 'lost' };
    await night.until('22:12');
    night.links.box = 'up';
    await night.workUntil('22:14', 'box:shop');
    expect(told(night).faults).toMatchObject([
      { reason: expect.stringMatching(/^box: /), pages: 1, outcome: 'recovered' },
      { reason: expect.stringMatching(/^lab: /), pages: 1, outcome: 'open' },
    ]);
  });

  it('counts no page that nobody took', async () => {
    const night = await workedUntil('01:00', {}, ['shop'], { role: 'watch' });
    night.pagers = [];
    night.addPager('phone', {}, () => ({ status: 'failed', detail: 'HTTP 401' }));
    night.fail('shop');
    await night.until('03:00');
    const story = told(night);
    expect(story.pages).toBe(0);
    expect(story.explanation).toEqual([expect.stringMatching(/^A page could not be sent: .*HTTP 401/)]);
  });

  it('counts a page that only the popup rang', async () => {
    const night = allHours();
    night.pagers = [];
    night.addPager('phone', {}, () => ({ status: 'failed', detail: 'HTTP 401' }));
    night.fail('shop');
    await night.until('22:10');
    expect(told(night)).toMatchObject({
      pages: 1,
      explanation: [expect.stringMatching(/^You were paged for: shop/), 'phone did not take the page: HTTP 401.'],
      faults: [
        { account: ['You were paged once, through the popup.', expect.stringContaining('401'), 'It still stands.'] },
      ],
    });
  });

  it('names every fault that paged, also one that shared a page, and none that did not', async () => {
    const night = allHours(['shop', 'blog', 'docs', 'api']);
    night.fail('shop');
    await night.workUntil('22:02');
    night.fail('blog');
    await night.workUntil('22:04');
    night.fail('docs');
    await night.workUntil('22:08');
    night.resume('docs');
    await night.workUntil('22:10');
    night.die('api');
    await night.until('22:20');
    await night.disarm();
    const { faults, explanation } = told(night);
    expect(explanation.map((sentence) => /^You were paged for: (\w+)/.exec(sentence)?.[1])).toEqual([
      'shop',
      'blog',
      'api',
    ]);
    expect(faults.map(({ pages, outcome }) => `${pages} ${outcome}`)).toEqual([
      '1 unresolved',
      '1 unresolved',
      '0 recovered',
      '1 unresolved',
    ]);
  });

  it.each([
    ['The cart is fixed, and all tests pass.', 'page-unless-finished', 0],
    ['The cart is fixed, and all tests pass.', 'page', 0],
    ['Hm.', 'notify', 0],
    ['Hm.', 'page', 60],
    ['Which database should I use?', 'page', 60],
  ])('after "%s", with whenIdle %s, has lost %i minutes of an hour', async (words, whenIdle, lost) => {
    const night = allHours(['shop'], { whenIdle, inactivityThresholdMinutes: 30 });
    night.finish('shop', words);
    await night.until('23:00', { step: 120_000 });
    expect(told(night).lostMinutes).toBe(lost);
  });

  it('counts the wait for an answer as lost, also when one look saw no work between the question and the finish', async () => {
    const night = allHours(['shop', 'blog']);
    night.finish('shop', 'Which database should I use?');
    await night.workUntil('22:10');
    night.resume('shop');
    night.finish('shop', 'The cart is fixed, and all tests pass.');
    await night.workUntil('22:20');
    expect(told(night)).toMatchObject({ lostMinutes: 10, faults: [{ outcome: 'recovered' }] });
  });

  it('tells of a restart, and what came of it', async () => {
    const night = await stoppingNight({ restart: { enabled: true } });
    await night.client('shop', { launch: { flags: [] } }).pass();
    night.die('shop');
    await night.until('01:02');
    night.client('shop', { pid: 500, liveness: 'alive', startedAt: night.now });
    night.start('shop', night.remedyEffects.at(-1).prompt);
    await night.workUntil('01:04');
    expect(told(night).faults).toMatchObject([
      {
        reason: expect.stringContaining('died'),
        account: ['Restarted.', expect.stringMatching(/^Work went on/), 'Nobody had to be woken.'],
      },
    ]);
  });

  it.each([
    ['23:00:30', '1 h 1 min'],
    ['23:03', '1 h 3 min'],
  ])('does not call a limit "not resumed" when it resets at 23:00 and work goes on at %s', async (time, stood) => {
    const night = allHours(['shop'], { inactivityThresholdMinutes: 30 });
    night.hitLimit('shop', '23:00');
    await night.until('22:58', { step: 120_000 });
    await night.until(time, { step: 10_000 });
    night.resume('shop');
    await night.workUntil('23:05');
    expect(JSON.stringify(told(night))).not.toMatch(/not resumed|nothing went wrong/);
    expect(told(night).explanation).toContain(`shop stood at a usage limit for ${stood}.`);
  });

  it("does not take the machine's sleep for a run's stall, unless the run stays stalled", async () => {
    const night = await workedUntil('01:00', {}, ['shop', 'blog']);
    night.jumpTo('03:00');
    await night.workUntil('03:10', 'shop');
    expect(told(night).faults).toMatchObject([{ reason: 'blog: stalled mid-turn since 01:00' }]);
  });

  it.each([
    ['waits for its turn', { afterMinutes: 20 }, 'delivered', 0, 'It still stands. No page had gone out yet.'],
    [
      'does not answer',
      {},
      'unknown',
      1,
      'You may have been paged once, but phone did not confirm it. It still stands.',
    ],
  ])(
    'does not say that you were paged, without a popup, by a pager that %s',
    async (_, traits, status, pages, account) => {
      const night = allHours(['shop'], {}, { role: 'watch' });
      night.pagers = [];
      night.addPager('phone', traits, () => ({ status, detail: '' }));
      night.fail('shop');
      await night.until('22:15');
      expect([told(night).pages, accounts(night)]).toEqual([pages, [account]]);
      expect(told(night).explanation.join()).not.toContain('You were paged');
    },
  );

  it("gives a phone's acknowledgement only to the faults that its page named", async () => {
    const night = allHours(['shop', 'blog']);
    night.pagers = [];
    night.addPager('phone', { poll: async () => night.now === at('22:11') });
    night.fail('shop');
    await night.workUntil('22:10');
    night.fail('blog');
    await night.until('22:20');
    expect(accounts(night).map((account) => account.includes('Acknowledged from phone'))).toEqual([true, false]);
  });

  it('says that an acknowledgement did not last, when a new prompt failed and paged', async () => {
    const night = allHours();
    night.fail('shop');
    await night.until('22:02');
    await night.acknowledge();
    await night.until('22:20');
    night.prompt('shop');
    night.fail('shop');
    await night.until('23:40');
    expect(accounts(night)).toEqual([expect.stringMatching(/3 times.* after 2 min, but a page came due later\./)]);
    expect(told(night).explanation).toContain('Paging stopped at the cap, with no acknowledgement.');
  });

  it('says of a budget that was raised only that', async () => {
    const night = allHours(['shop'], { budgetUsd: 5 });
    night.spent.usd = 6;
    await night.workUntil('22:10');
    night.marker.budgetUsd = 10;
    await night.workUntil('22:15');
    expect(accounts(night)).toEqual([expect.stringMatching(/phone\. After \d+ min the budget was changed\.$/)]);
  });

  it('puts first, also in the summary, a run that broke before it had used a token', async () => {
    const finished = ['a', 'b', 'c', 'd'];
    const night = allHours([...finished, 'shop']);
    for (const id of finished) night.finish(id, 'WATCHDOG: DONE');
    night.die('shop');
    await night.until('22:02');
    await night.disarm();
    const story = told(night);
    const runs = story.runs.map((run) => ({ ...run, tokens: run.ending ? 100 : null }));
    expect(runs[0].name).toBe('shop');
    expect(summaryOf('', { ...story, runs }).text).toMatch(/^1 needs you · 4 done\. Claude died mid-turn .* · shop\. /);
  });

  it('keeps its totals, and little else, of a run that changes state without end', () => {
    const [mission, states] = [new Date(at('22:00')).toISOString(), ['working', 'working', 'failed']];
    const lines = Array.from({ length: 9000 }, (_, index) => {
      const session = {
        event: 'session',
        agent: { id: 'claude', name: 'Claude' },
        id: 'a',
        lane: 'a',
        folder: 'a',
        state: states[index % 3],
        sinceUtc: null,
      };
      const events = [session, { event: 'nudge', id: 'a', text: `${index}` }];
      return { timeUtc: new Date(at('22:00') + index * 2000).toISOString(), reason: '', by: 'tray', mission, events };
    });
    const [{ workedMinutes, lostMinutes, lanes, story }] = nightsIn(lines, at('03:00'));
    expect([workedMinutes, lostMinutes, story.length, story[100].text]).toEqual([
      200,
      100,
      301,
      'The log has 8700 more entries from here',
    ]);
    expect(lanes[0].spans.length).toBeLessThan(610);
  });

  it('counts a page once, however long it waits for its first pager', async () => {
    const night = await workedUntil('01:00', { repageMinutes: 5 });
    night.pagers = [];
    night.addPager('phone', { afterMinutes: 18 });
    night.fail('shop');
    await night.until('01:24');
    const story = told(night);
    expect([night.pages(), story.pages, story.marks.length]).toEqual([['01:23'], 1, 1]);
  });

  it('counts time lost after done and a new prompt', async () => {
    const night = await workedUntil('23:00', {}, ['shop', 'blog']);
    await night.done('shop');
    await night.until('23:01');
    night.resume('shop');
    await night.pass();
    night.fail('shop');
    await night.workUntil('23:31', 'blog');
    expect(told(night).lostMinutes).toBe(30);
  });

  it('ends when its mission ran out, even if nothing saw that', async () => {
    const night = await workedUntil('23:00');
    expect(nightsIn(night.log, at('19:00'))).toMatchObject([
      { ending: 'expired', endedUtc: '2026-06-11T10:00:00.000Z', gaps: [{}] },
    ]);
  });

  it('is one of the last 30', async () => {
    const night = armedNight();
    for (let day = 0; day < 32; day++) {
      night.arm({ name: `Night ${day}` });
      await night.until(night.now + 60_000);
    }
    expect(nightsIn(night.log, night.now).map(({ name }) => name)).toEqual(
      Array.from({ length: 30 }, (_, index) => `Night ${31 - index}`),
    );
  });
});

describe('the story says why nobody was woken by', () => {
  const stillArmed = (answer) => ({
    ending: null,
    explanation: expect.arrayContaining([expect.stringContaining(answer)]),
  });

  it('a healthy night', async () => {
    const night = await workedUntil('03:00');
    expect(told(night)).toMatchObject(stillArmed('Nobody was woken, because nothing went wrong'));
  });

  it('a fault before the paging hours', async () => {
    const night = armedNight();
    night.fail('shop');
    await night.until('23:00');
    const answer = 'No page went out outside the paging hours, for: shop: API overloaded';
    expect(told(night)).toMatchObject(stillArmed(answer));
  });

  it('a question that only earns a notice', async () => {
    const night = allHours(['shop'], { whenIdle: 'notify' });
    night.finish('shop', 'Which database should I use?');
    await night.until('22:30');
    expect(told(night).explanation).toEqual(['No page was due for shop: stopped with a question.']);
  });

  it('a short fault', async () => {
    const night = await workedUntil('01:00');
    night.fail('shop');
    await night.until('01:02');
    night.resume('shop');
    await night.workUntil('02:00');
    expect(told(night)).toMatchObject(stillArmed('1 problem ended before a page went out'));
  });

  it('a limit', async () => {
    const night = armedNight();
    night.hitLimit('shop', '06:00');
    await night.until('03:00');
    expect(told(night)).toMatchObject(stillArmed('silent, but not paging: shop: usage limit until 06:00'));
  });
});

it('report prints it, past foreign lines', async () => {
  const home = new Home();
  expect((await home.cli('report')).out).toBe('No night has been watched yet.\n');
  const night = await sampleNight();
  home.write('.claude-watchdog/watchdog.log.jsonl', `{"Timestamp":"x"}\nnot json\n${record.lines(night.log)}{"torn`);
  expect((await home.cli('report', '--full')).out).toMatch(
    /^3 working\nWed 10 Jun 22:00 to 07:30 {2}Clear the board\. .*\|#+!+#+\?+#+\| shop.*01:55 {2}Page 1: shop/s,
  );
  expect((await home.json('report')).nights).toHaveLength(1);
});

it('reads the last 30 nights whole from a long log in several files', async () => {
  const home = new Home();
  const linesOf = (day) =>
    Array.from({ length: 20 }, (_, index) => {
      const [mission, timeUtc] = [0, index].map((minute) =>
        new Date(at('22:00') + (day * 1440 + minute) * 60_000).toISOString(),
      );
      const events = [{ event: 'page', number: index, reason: 'x' }];
      return { timeUtc, outcome: 'paged', reason: 'x'.repeat(2000), by: 'tray', mission, events };
    });
  const nights = Array.from({ length: 160 }, (_, day) => linesOf(day)).flat();
  home.write('.claude-watchdog/watchdog.log.1.jsonl', record.lines(nights.slice(0, -205)));
  home.write('.claude-watchdog/watchdog.log.jsonl', record.lines(nights.slice(-205)));
  expect((await readNights(home.places.home, Date.now())).map(({ pages }) => pages)).toEqual(Array(30).fill(20));
});

it('a notice sums up a mission when it ends', async () => {
  const home = new Home().configure().arm(10);
  home.append('shop', [record.prompt(ago(9)), record.step(ago(8))]);
  await home.cli('check');
  await home.cli('disarm');
  expect(home.events('notice')).toMatchObject([
    {
      reason:
        '1 working. Clear the board was disarmed. 8 min worked, none lost, 0 pages. shop: still working when the night ended.',
    },
  ]);
});

it('is retold on a 12-hour clock, which leaves names alone', async () => {
  const night = armedNight({}, ['demo 14:30 notes']);
  await night.workUntil('01:50');
  night.fail('demo 14:30 notes');
  await night.until('02:00');
  const home = new Home();
  home.write('.claude-watchdog/watchdog.log.jsonl', record.lines(night.log));
  const [story] = await readNights(home.places.home, night.now, (time, now) => clockText(time, now, 'UTC', true));
  expect(story.explanation).toEqual(['You were paged for: demo 14:30 notes: API overloaded since 1:50\u00a0AM.']);
});

it('explains a hold on the silence rule that release 1 logged', async () => {
  const home = new Home();
  const [timeUtc, reason] = ['2026-06-11T03:00:00.000Z', 'silent, but not paging: shop: usage limit until 06:00'];
  home.write('.claude-watchdog/watchdog.log.jsonl', {
    timeUtc,
    mission: timeUtc,
    outcome: 'healthy',
    reason,
    by: 'tray',
  });
  expect(await readNights(home.places.home, at('03:01'))).toMatchObject([{ explanation: [`It was ${reason}.`] }]);
});
