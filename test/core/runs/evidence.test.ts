import { describe, expect, it } from 'vitest';
import { fold } from '../../../main/core/session/fold.ts';
import * as record from '../../support/records.ts';
import { answerEffects, effectTimes, JUDGE } from '../../support/remedy-effects.ts';
import { armedAt0100, every, wait } from '../../support/short-night.ts';

const FINISHED = 'The fix is complete, and all 14 tests pass.';
const SETTINGS = { whenIdle: 'page-unless-finished', inactivityThresholdMinutes: 40 };

/** What a record of the client would say. */
function note(night, id, ...events) {
  const { digest } = night.session(id);
  for (const event of events) digest.own = fold(digest.own, { at: night.now, ...event });
}

/** Until `time`, another run works, so that the silence rule cannot be what pages. */
function besideWork(night, time) {
  night.start('blog');
  return every(night, 1, time, (now) => night.write('blog', record.step(now)));
}

function startTask(night, id, command) {
  night.write(
    id,
    record.call(night.now, 'bg', { command }),
    record.result(night.now, 'bg', 'Started', { details: { backgroundTaskId: 'b1' } }),
  );
}

describe('the plan', () => {
  function planned(done, total, settings = {}, ids = ['shop']) {
    const night = armedAt0100({ ...SETTINGS, ...settings }, ids);
    night.marker.plan = '/work/shop/PLAN.md';
    night.planCopies = [{ folder: '/work/shop', done, total, modifiedAt: night.now }];
    return night;
  }

  it.each([
    [1, 2, 'WATCHDOG: DONE', ['shop: stopped at 01:00, with boxes of the plan still open']],
    [2, 2, 'Das war alles.', []],
    [2, 2, 'Which database should I use?', ['shop: stopped at 01:00 with a question']],
    [0, 2, FINISHED, ['shop: stopped at 01:00, with no box of the plan ticked']],
    [0, 2, 'WATCHDOG: DONE', []],
  ])('with %i of %i ticked, after %j, pages for %j', async (done, total, words, reasons) => {
    const night = planned(done, total);
    night.finish('shop', words);
    await wait(night, '02:00');
    expect([night.reasons, night.snapshot.plan]).toEqual([reasons, { done, total }]);
  });

  it('outranks `done`', async () => {
    const night = planned(1, 2);
    await night.done('shop');
    night.finish('shop', FINISHED);
    await wait(night, '01:10');
    expect(night.pages()).toEqual(['01:05']);
  });

  it('is counted in the nudge', async () => {
    const night = planned(1, 4, { nudge: { enabled: true } });
    answerEffects(night);
    night.finish('shop', FINISHED);
    await wait(night, '01:02');
    expect(night.remedyEffects[0].message).toMatch(/The plan still has 3 open boxes\.$/);
  });

  it('that is all ticked says nothing of a later prompt', async () => {
    const night = planned(2, 2);
    await wait(night, '01:05');
    night.start('shop', 'Now add the tax');
    night.finish('shop', 'Das war der erste Teil.');
    await wait(night, '02:00');
    expect(night.pages()).toEqual(['01:45']);
  });

  it('binds only the runs that name it, once one has', async () => {
    const night = planned(1, 2);
    night.session('api', '/work/api');
    night.start('api', 'Work through ../shop/PLAN.md');
    for (const id of ['shop', 'api']) night.finish(id, 'WATCHDOG: DONE');
    await wait(night, '01:10');
    expect(night.reasons).toEqual([expect.stringMatching(/^api: [^;]*$/)]);
  });

  it("counts by a worktree's own copy", async () => {
    const night = planned(1, 2, {}, []);
    night.planCopies.push({ folder: '/work/fix', done: 2, total: 2, modifiedAt: night.now });
    night.start('fix');
    night.finish('fix', 'Das war alles.');
    await wait(night, '02:00');
    expect([night.pages(), night.snapshot.mission.quiet]).toEqual([[], true]);
  });

  it('gives a result with each box that is ticked', async () => {
    const night = planned(1, 9);
    await every(night, 1, '02:30', (now, round) => {
      night.write('shop', record.step(now, `./next ${round}`));
      if (round % 30 === 29)
        Object.assign(night.planCopies[0], { done: night.planCopies[0].done + 1, modifiedAt: now });
    });
    expect(night.pages()).toEqual([]);
  });
});

describe('the records outrank a reply that reads as finished', () => {
  it.each([
    ['a Stop hook that was overridden', [{ type: 'stopped', by: 'override' }], '01:05', /overrode a Stop hook/],
    ["another's hook", [{ type: 'stopped', by: 'hook' }], '01:05', /a hook cut its turn short/],
    ['open items of a task list', [{ type: 'task-list', open: 2 }], '01:40', /task list still open/],
    [
      'subagents that died',
      [
        { type: 'task-started', callId: '', task: { id: 'a', kind: 'agent' } },
        { type: 'task-ended', id: 'a', hasDied: true },
      ],
      '01:40',
      /subagents dead/,
    ],
  ])('%s', async (_, events, time, reason) => {
    const night = armedAt0100(SETTINGS);
    night.finish('shop', FINISHED);
    note(night, 'shop', ...events);
    await besideWork(night, '02:00');
    expect([night.pages(), night.reasons]).toEqual([[time], [expect.stringMatching(reason)]]);
  });

  it('calls of which none succeeded', async () => {
    const night = armedAt0100(SETTINGS, []);
    const refused = (now) => record.step(now, undefined, 'Refused', { isError: true });
    night.headless('shop', (now) => [refused(now), refused(now), refused(now), record.finish(now, FINISHED)]);
    await wait(night, '01:30');
    expect(night.reasons).toEqual(['shop: stopped at 01:00, and none of its calls had succeeded']);
  });

  it.each([
    ['./build.sh', ['01:20']],
    ['npm run dev', []],
  ])('a headless client that exited beside %s', async (command, pages) => {
    const night = armedAt0100(SETTINGS, []);
    const details = { backgroundTaskId: 'b1' };
    night.headless('shop', (now) => [
      record.call(now, 'bg', { command }),
      record.result(now, 'bg', 'Started', { details }),
      record.finish(now, FINISHED),
    ]);
    await wait(night, '01:30');
    expect(night.pages()).toEqual(pages);
  });

  it('a loose end is put to the run if it can be asked, and else to the judge, whose DONE stands', async () => {
    const asked = [];
    for (const enabled of [true, false]) {
      const night = armedAt0100({ ...SETTINGS, ...JUDGE, nudge: { enabled } });
      answerEffects(night, { verdict: 'DONE', reply: () => record.finish(night.now, 'WATCHDOG: DONE') });
      note(night, 'shop', { type: 'task-list', open: 2 });
      night.finish('shop', FINISHED);
      await wait(night, '02:00');
      asked.push([
        night.remedyEffects.map(({ type, inquiry }) => inquiry?.looseEnd ?? type),
        night.pages(),
        night.snapshot.mission.quiet,
      ]);
    }
    expect(asked).toEqual([
      [['nudge'], [], true],
      [['items of its task list still open'], [], true],
    ]);
  });
});

describe('a run that rests beside its background work', () => {
  it.each([
    ['The suite is running. Once it passes I will commit.', 'npm test', ['01:40']],
    [FINISHED, 'npm run dev', []],
  ])('after %j has a clock of its own', async (words, command, pages) => {
    const night = armedAt0100(SETTINGS);
    startTask(night, 'shop', command);
    night.finish('shop', words);
    night.client('shop', { status: 'background' });
    await besideWork(night, '02:00');
    expect(night.pages()).toEqual(pages);
  });

  it('hands over with the same words when nothing runs', async () => {
    const night = armedAt0100(SETTINGS);
    night.finish('shop', 'Once it passes I will commit.');
    await wait(night, '01:10');
    expect(night.pages()).toEqual(['01:05']);
  });
});

it('with nudging on, an interactive session is briefed once, and again after compaction', async () => {
  const night = armedAt0100({ nudge: { enabled: true } });
  answerEffects(night);
  night.headless('api', record.step);
  await night.workUntil('01:10');
  night.jumpTo('01:11');
  note(night, 'shop', { type: 'compacted' });
  await night.workUntil('01:20');
  expect(effectTimes({ remedyEffects: night.briefings }, 'brief')).toEqual(['01:00', '01:11']);
  expect(night.briefings[0]).toMatchObject({
    sessionId: 'shop',
    text: expect.stringMatching(/withdraws nothing.* until 13:00.*WATCHDOG: DONE/),
  });
});
