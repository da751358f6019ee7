import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../main/core/time.ts';
import { at, clock } from '../support/night.ts';
import * as record from '../support/records.ts';
import { armedNight, resume, stop, work } from '../support/timeline.ts';

const JUDGE = { judge: { type: 'command', command: 'judge' } };
const NUDGING = { nudge: { enabled: true } };
const T = at('01:50');

const chores = (night, what) =>
  night.chores.filter(({ type, inquiry }) => (inquiry?.about ?? type) === what).map((chore) => clock(chore.at));

/** `answers` says what each kind of chore comes to. */
function withForeman(night, { verdict, assessment, way = 'tmux', findings = [] } = {}) {
  night.foreman = ({ type, key, inquiry, withJudge, faultKey, sessionId, item }) => {
    if (type === 'nudge') return [{ type: 'nudged', faultKey, sessionId, way, detail: 'it does not run in tmux' }];
    if (type === 'stop-item') return [{ type: 'stopped', sessionId, item, reason: '', obstacle: null }];
    const results = {
      stop: () =>
        verdict ? [{ type: 'verdict', ...inquiry, triage: { verdict, reason: 'It said "secret plans".' } }] : [],
      item: () => [
        {
          type: 'assessed',
          sessionId: inquiry.sessionId,
          itemId: inquiry.item.id,
          assessment: { byJudge: withJudge, service: 0, reason: '', ...assessment() },
        },
      ],
    };
    return [
      ...(results[inquiry.about]?.() ?? [{ type: 'drift-found', sessionId: inquiry.sessionId, findings }]),
      { type: 'answered', key },
    ];
  };
  return night;
}

async function stoppedAt0150(settings, answers, records) {
  const night = withForeman(await work(armedNight({ maxPagesPerIncident: 1, ...settings }), '01:50'), answers);
  return stop(night, 'shop', records);
}

describe('triage of a clean stop', () => {
  it.each([
    ['ESCALATE', ['01:55']],
    ['STUCK', ['01:55']],
    ['NEEDS_NUDGE', ['01:55']],
    ['FINE', ['03:50']],
    [null, ['03:50']],
    ['DONE', []],
  ])('asks once, and for %s pages at %j', async (verdict, pages) => {
    const night = await (await stoppedAt0150(JUDGE, { verdict }, record.finish(T)))
      .addPager('hook', { hears: ['verdict'] })
      .until('05:00');
    expect([chores(night, 'stop'), night.pages(), night.snapshot.armed]).toEqual([
      ['01:51'],
      pages,
      verdict !== 'DONE',
    ]);
    expect(night.sent.filter(({ kind }) => kind === 'verdict').map((sent) => sent.verdict)).toEqual(
      verdict && verdict !== 'FINE' ? [verdict] : [],
    );
    expect(JSON.stringify(night.sent.filter(({ kind }) => kind === 'page'))).not.toContain('secret plans');
  });

  it.each([
    ['a failure', [record.apiError(T)]],
    ['Escape', [record.interrupt(T)]],
  ])('leaves %s to the rules', async (_, records) => {
    expect((await (await stoppedAt0150(JUDGE, { verdict: 'DONE' }, records)).until('02:30')).chores).toEqual([]);
  });

  it('ignores a verdict on a stop that is already over', async () => {
    const night = await stoppedAt0150(JUDGE, { verdict: 'DONE' }, record.finish(T));
    const { foreman } = night;
    night.foreman = (chore) => night.write('shop', record.prompt(night.now)) && foreman(chore);
    expect((await night.until('01:55')).snapshot.armed).toBe(true);
  });

  it('does not judge a turn that ended before arming', async () => {
    const night = await stoppedAt0150(JUDGE, { verdict: 'DONE' }, record.finish(T));
    night.now = at('01:55');
    await night.client('shop', { status: 'background' }).arm().until('02:10');
    expect([night.chores, night.snapshot.armed]).toEqual([[], true]);
  });

  it('wakes nobody after DONE with a server left running, but watches again if that wakes the session', async () => {
    const night = await (await stoppedAt0150(JUDGE, { verdict: 'DONE' }, record.finish(T)))
      .client('shop', { status: 'background' })
      .until('05:00');
    expect(night.pages()).toEqual([]);
    await stop(
      night,
      'shop',
      record.prompt(night.now, 'It failed', 'task_notification'),
      record.step(night.now),
      record.apiError(night.now),
    ).until('05:10');
    expect(night.pages()).toEqual(['05:05']);
  });

  it('asks again if the engine died before the answer', async () => {
    const night = await stoppedAt0150(JUDGE, { verdict: 'ESCALATE' }, record.finish(T));
    const { foreman } = night;
    await Object.assign(night, { foreman: () => [] }).until('01:52');
    expect((await Object.assign(night, { foreman }).restart().until('02:00')).pages()).toEqual(['01:55']);
  });

  it('stops asking at the cap, and says so', async () => {
    const night = await stoppedAt0150(
      { judge: { ...JUDGE.judge, maxCallsPerNight: 2 } },
      { verdict: 'FINE' },
      record.finish(T),
    );
    for (const time of ['02:00', '02:10', '02:20'])
      stop(resume(await night.until(time)), 'shop', record.finish(night.now));
    expect([chores(night, 'stop').length, night.snapshot.problems]).toEqual([
      2,
      ['The judge has reached maxCallsPerNight. The rules are in charge.'],
    ]);
  });
});

describe('nudging', () => {
  it('backs off, holds the page for its tries, and says what was tried', async () => {
    const night = await (await stoppedAt0150(NUDGING, {}, record.apiError(T))).until('03:00');
    expect([chores(night, 'nudge'), night.pages()]).toEqual([['01:51', '01:53', '01:57'], ['01:59']]);
    expect(night.sent[0].reason).toBe('shop: API overloaded since 01:50 (nudged 3 times)');
  });

  it('pages nobody when the session is revived', async () => {
    const night = await (await stoppedAt0150(NUDGING, {}, record.apiError(T))).until('01:57');
    expect((await work(resume(night), '03:00')).sent).toEqual([]);
  });

  it('never holds the page beyond stallMinutes, as when the nudge is taken and hangs', async () => {
    const night = await (await stoppedAt0150(NUDGING, {}, record.apiError(T))).until('01:51');
    await night.write('shop', record.prompt(night.now)).client('shop', { status: 'busy' }).until('03:00');
    expect([chores(night, 'nudge'), night.pages()]).toEqual([['01:51'], ['02:10']]);
  });

  it('does not hold the page when there is no way to nudge', async () => {
    const night = await (await stoppedAt0150(NUDGING, { way: null }, record.apiError(T))).until('03:00');
    expect([night.pages(), night.sent[0].reason]).toEqual([
      ['01:55'],
      expect.stringContaining('could not nudge: it does not run in tmux'),
    ]);
  });

  it.each([
    ['a rejected login', record.apiError(T, '', { error: 'authentication_failed' }), {}],
    ['no credit', record.apiError(T, '', { error: 'billing_error' }), {}],
    ['too long a prompt', record.apiError(T, '', { apiError: 'prompt_too_long' }), {}],
    ['a limit that has not reset', record.usageLimit(T, at('11:00')), {}],
    ['a failure behind a dialog', record.apiError(T), { status: 'waiting' }],
    ['a failure whose client is gone', record.apiError(T), { liveness: 'dead' }],
  ])('is not tried for %s', async (_, failure, client) => {
    const night = await (await stoppedAt0150(NUDGING, {}, failure)).client('shop', client).until('03:00');
    expect([night.chores, night.pages()]).toEqual([[], ['01:55']]);
  });

  it.each([
    ['wait', '04:02'],
    ['page', '04:00'],
  ])('waits for the reset of a limit, with whenLimited %s', async (whenLimited, time) => {
    const night = await stoppedAt0150({ ...NUDGING, whenLimited }, {}, record.usageLimit(T, at('04:00')));
    expect(chores(await night.until(time), 'nudge')).toEqual([time]);
  });

  it('is not used up by nudges that each bought a good spell of work', async () => {
    const night = await stoppedAt0150(NUDGING, {}, record.apiError(T));
    for (let round = 0; round < 5; round++) {
      await work(resume(await night.until(night.now + MINUTE)), night.now + 24 * MINUTE);
      stop(night, 'shop', record.apiError(night.now));
    }
    expect([chores(night, 'nudge').length, night.sent]).toEqual([5, []]);
  });

  it('is off unless the config or the mission says so', async () => {
    const night = await (await stoppedAt0150({}, {}, record.apiError(T))).until('01:53');
    expect(night.chores).toEqual([]);
    night.marker.nudge = true;
    expect((await night.pass()).chores).toHaveLength(1);
  });

  it('pages for a session that answers each nudge by giving up again', async () => {
    const night = await stoppedAt0150({ ...JUDGE, ...NUDGING }, { verdict: 'NEEDS_NUDGE' }, record.finish(T));
    const { foreman } = night;
    night.foreman = (chore) => {
      if (chore.type === 'nudge') night.write('shop', record.prompt(night.now), record.finish(night.now));
      return foreman(chore);
    };
    await night.until('02:30');
    expect([chores(night, 'nudge').length, night.pages().length]).toEqual([3, 1]);
  });

  it('does not undo an acknowledgement with its own prompt', async () => {
    const night = await (
      await (await (await stoppedAt0150(NUDGING, {}, record.apiError(T))).until('01:52')).acknowledge()
    ).until('01:53');
    await night.write('shop', record.prompt(night.now), record.apiError(night.now)).until('03:00');
    expect(night.pages()).toEqual([]);
  });
});

describe('a running command', () => {
  const STUCK = { state: 'stuck', confidence: 0.9 };

  async function running(stuckTools, assessments, { judge = JUDGE, call = record.call(T, 'a') } = {}) {
    const night = await work(armedNight({ ...judge, stuckTools: { enabled: true, ...stuckTools } }), '01:50');
    const assessment = () => (assessments.length > 1 ? assessments.shift() : assessments[0]);
    return withForeman(night, { assessment }).write('shop', call).until('02:09');
  }

  it('is killed once two checks running agree, and only once', async () => {
    const night = await running({}, [STUCK, { state: 'progressing', confidence: 1 }, STUCK]);
    expect([chores(night, 'item'), chores(night, 'stop-item')]).toEqual([
      ['01:52', '01:57', '02:02', '02:07'],
      ['02:07'],
    ]);
    expect(night.notices).toEqual(['02:07 shop: a Bash call, running for 17 min, was stopped']);
  });

  it.each([
    ['is waiting', {}, { state: 'waiting', confidence: 1 }, 0, 0],
    ['is not surely stuck', {}, { ...STUCK, confidence: 0.79 }, 0, 0],
    ['is a quiet service', {}, { ...STUCK, service: 0.5 }, 0, 0],
    ['is a looping service', {}, { ...STUCK, state: 'looping', service: 0.9 }, 1, 1],
    ['is only to be warned of', { action: 'warn' }, STUCK, 0, 1],
    ['is not watched', { watchBash: false }, STUCK, 0, 0],
  ])('that %s', async (_, settings, assessment, kills, notices) => {
    const night = await running(settings, [assessment]);
    expect([chores(night, 'stop-item').length, night.notices.length]).toEqual([kills, notices]);
  });

  it('is still killed by a judge that was down when the rules warned, and no secret in it is logged', async () => {
    const night = await running(
      { intervalMinutes: 4 },
      [{ ...STUCK, byJudge: false }, { ...STUCK, byJudge: false }, STUCK],
      { call: record.call(T, 'a', { command: 'PGPASSWORD=hunter2 psql' }) },
    );
    expect([night.notices.length, chores(night, 'stop-item')]).toEqual([2, ['02:04']]);
    expect(JSON.stringify(night.log)).not.toContain('hunter2');
  });

  it('whose turn we aborted pages, as nobody is there to go on', async () => {
    const night = await work(
      armedNight({ ...JUDGE, stuckTools: { enabled: true, otherTools: 'abort-turn' } }),
      '01:50',
    );
    await withForeman(night, { assessment: () => STUCK })
      .write('shop', record.call(T, 'a', {}, 'WebFetch'))
      .until('01:57');
    await stop(night, 'shop', record.result(night.now, 'a'), record.interrupt(night.now)).until('02:10');
    expect(night.pages()).toEqual(['02:02']);
  });

  it('is never killed by rules alone', async () => {
    const night = await running({}, [STUCK], { judge: {} });
    expect([chores(night, 'stop-item'), night.notices]).toEqual([[], [expect.stringContaining('looks stuck')]]);
  });

  it.each([
    ['WebFetch', 'abort-turn', ['abort-turn'], true],
    ['WebFetch', 'warn', [], true],
    ['WebFetch', 'off', [], false],
    ['Read', 'abort-turn', [], false],
    ['AskUserQuestion', 'abort-turn', [], false],
  ])('of %s, with otherTools %s', async (tool, otherTools, ways, isWatched) => {
    const night = await running({ otherTools }, [STUCK], { call: record.call(T, 'a', {}, tool) });
    expect([night.chores.flatMap(({ how }) => how ?? []), chores(night, 'item').length > 0]).toEqual([ways, isWatched]);
  });
});

describe('drift checks', () => {
  const withSpec = (fields, answers) =>
    withForeman(armedNight(JUDGE).arm({ spec: '/work/shop/SPEC.md', ...fields }), answers);

  it('come every 15 and 60 turns, after the first half hour', async () => {
    const night = await work(withSpec(), '00:00');
    expect(chores(night, 'execution')).toEqual(['22:30', '22:45', '23:00', '23:15', '23:30', '23:45', '00:00']);
    expect(chores(night, 'direction')).toEqual(['23:00', '00:00']);
  });

  it('come by the clock when turns are few, but not when there are none', async () => {
    const night = withSpec();
    await night.until('23:00', { step: 10 * MINUTE, each: (now) => night.write('shop', record.step(now)) });
    await night.until('03:00');
    expect([chores(night, 'execution'), chores(night, 'direction')]).toEqual([['22:30', '23:00'], ['00:00']]);
  });

  it("apply a spec to the mission's folders, or else to the folder that holds it", async () => {
    const elsewhere = await work(withSpec({ spec: '/notes/SPEC.md' }), '23:00');
    const named = await work(withSpec({ spec: '/notes/SPEC.md', projects: ['/work/shop'] }), '23:00');
    expect([elsewhere.chores.length, named.chores[0].inquiry.spec]).toEqual([0, '/notes/SPEC.md']);
  });

  it('give a notice for severe drift of direction only', async () => {
    const finding = (scope, severity) => ({ scope, severity, kind: 'scope-creep', summary: 'A blog engine.' });
    const findings = [finding('direction', 'severe'), finding('direction', 'minor'), finding('execution', 'severe')];
    const night = await work(withSpec({}, { findings }), '22:31');
    expect([night.notices, night.snapshot.remarks.length, night.sent]).toEqual([
      ['22:30 shop: has drifted far from the spec'],
      3,
      [],
    ]);
  });
});
