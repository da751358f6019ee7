import { describe, expect, it } from 'vitest';
import { at } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { answerEffects, effectTimes, JUDGE } from '../../support/remedy-effects.ts';
import { workedUntil } from '../../support/timeline.ts';

const T = at('01:50');
const STUCK = { state: 'stuck', confidence: 0.9 };

/** A call begins at 01:50. It is given these assessments in turn, and then the last one again and again. */
async function calledAt0150(stuckTools, assessments, { judge = JUDGE, call = record.call(T, 'a') } = {}) {
  const night = await workedUntil('01:50', { ...judge, stuckTools: { enabled: true, ...stuckTools } });
  answerEffects(night, { assessment: () => (assessments.length > 1 ? assessments.shift() : assessments[0]) });
  night.write('shop', call);
  return night;
}

describe('a running command', () => {
  it('is killed once two checks running agree, and only once', async () => {
    const night = await calledAt0150({}, [STUCK, { state: 'progressing', confidence: 1 }, STUCK]);
    await night.until('02:09');
    expect(effectTimes(night, 'item')).toEqual(['01:52', '01:57', '02:02', '02:07']);
    expect(effectTimes(night, 'stop-item')).toEqual(['02:07']);
    expect(night.notices).toEqual(['02:07 A Bash call, running for 17 min, was stopped · shop']);
  });

  it.each([
    ['is waiting', {}, { state: 'waiting', confidence: 1 }, 0, 0],
    ['is not surely stuck', {}, { ...STUCK, confidence: 0.79 }, 0, 0],
    ['is a quiet service', {}, { ...STUCK, service: 0.5 }, 0, 0],
    ['is a looping service', {}, { ...STUCK, state: 'looping', service: 0.9 }, 1, 1],
    ['is only to be warned of', { action: 'warn' }, STUCK, 0, 1],
    ['is not watched', { watchBash: false }, STUCK, 0, 0],
  ])('that %s', async (_, settings, assessment, kills, notices) => {
    const night = await calledAt0150(settings, [assessment]);
    await night.until('02:09');
    expect([effectTimes(night, 'stop-item').length, night.notices.length]).toEqual([kills, notices]);
  });

  it('is still killed by a judge that was down when the rules warned, and no secret in it is logged', async () => {
    const byRules = { ...STUCK, byJudge: false };
    const call = record.call(T, 'a', { command: 'PGPASSWORD=hunter2 psql' });
    const night = await calledAt0150({ intervalMinutes: 4 }, [byRules, byRules, STUCK], { call });
    await night.until('02:09');
    expect([night.notices.length, effectTimes(night, 'stop-item')]).toEqual([2, ['02:04']]);
    expect(JSON.stringify(night.log)).not.toContain('hunter2');
  });

  it('whose turn we aborted pages, as nobody is there to go on', async () => {
    const call = record.call(T, 'a', {}, 'WebFetch');
    const night = await calledAt0150({ otherTools: 'abort-turn' }, [STUCK], { call });
    await night.until('01:57');
    night.stop('shop', record.result(night.now, 'a'), record.interrupt(night.now));
    await night.until('02:10');
    expect(night.pages()).toEqual(['02:02']);
  });

  it('is never killed by rules alone', async () => {
    const night = await calledAt0150({}, [STUCK], { judge: {} });
    await night.until('02:09');
    expect([effectTimes(night, 'stop-item'), night.notices]).toEqual([[], [expect.stringContaining('looks stuck')]]);
  });

  it.each([
    ['WebFetch', 'abort-turn', ['abort-turn'], true],
    ['WebFetch', 'warn', [], true],
    ['WebFetch', 'off', [], false],
    ['Read', 'abort-turn', [], false],
    ['AskUserQuestion', 'abort-turn', [], false],
  ])('of %s, with otherTools %s', async (tool, otherTools, ways, isWatched) => {
    const night = await calledAt0150({ otherTools }, [STUCK], { call: record.call(T, 'a', {}, tool) });
    await night.until('02:09');
    expect(night.remedyEffects.flatMap(({ how }) => how ?? [])).toEqual(ways);
    expect(effectTimes(night, 'item').length > 0).toBe(isWatched);
  });
});
