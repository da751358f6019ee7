import { describe, expect, it } from 'vitest';
import * as record from '../../support/records.ts';
import { effectTimes, JUDGE, nightWithRemedies } from '../../support/remedy-effects.ts';

describe('triage of a clean stop', () => {
  it.each([
    ['ESCALATE', ['01:55']],
    ['STUCK', ['01:55']],
    ['NEEDS_NUDGE', ['01:55']],
    ['FINE', ['03:50']],
    [null, ['03:50']],
    ['DONE', []],
  ])('asks once, and for %s pages at %j', async (verdict, pages) => {
    const night = await nightWithRemedies(JUDGE, { verdict });
    night.addPager('hook', { hears: ['verdict'] });
    night.finish('shop');
    await night.until('05:00');
    expect(effectTimes(night, 'stop')).toEqual(['01:51']);
    expect(night.pages()).toEqual(pages);
    expect(night.snapshot.mission.quiet).toBe(verdict === 'DONE');
    const told = night.sent.filter(({ kind }) => kind === 'verdict').map((sent) => sent.verdict);
    expect(told).toEqual(verdict && verdict !== 'FINE' ? [verdict] : []);
    expect(JSON.stringify(night.sent)).not.toContain('secret plans');
  });

  it.each([
    ['a failure', record.apiError],
    ['Escape', record.interrupt],
  ])('leaves %s to the rules', async (_, ending) => {
    const night = await nightWithRemedies(JUDGE, { verdict: 'DONE' });
    night.stop('shop', ending(night.now));
    await night.until('02:30');
    expect(night.remedyEffects).toEqual([]);
  });

  it('ignores a verdict on a stop that is already over', async () => {
    const night = await nightWithRemedies(JUDGE, { verdict: 'DONE' });
    const { remedyJobs } = night;
    night.remedyJobs = (effect) => {
      night.write('shop', record.prompt(night.now));
      return remedyJobs(effect);
    };
    night.finish('shop');
    await night.until('01:55');
    expect(night.snapshot.armed).toBe(true);
  });

  it('does not judge a turn that ended before arming', async () => {
    const night = await nightWithRemedies(JUDGE, { verdict: 'DONE' });
    night.finish('shop');
    night.jumpTo('01:55');
    night.client('shop', { status: 'background' });
    night.arm();
    await night.until('02:10');
    expect([night.remedyEffects, night.snapshot.armed]).toEqual([[], true]);
  });

  it('wakes nobody after DONE with a server left running, but watches again if that wakes the session', async () => {
    const night = await nightWithRemedies(JUDGE, { verdict: 'DONE' });
    night.finish('shop');
    night.client('shop', { status: 'background' });
    await night.until('05:00');
    expect(night.pages()).toEqual([]);
    night.prompt('shop', 'It failed', 'task_notification');
    night.write('shop', record.step(night.now));
    night.fail('shop');
    await night.until('05:10');
    expect(night.pages()).toEqual(['05:05']);
  });

  it('asks again if the engine died before the answer', async () => {
    const night = await nightWithRemedies(JUDGE, { verdict: 'ESCALATE' });
    const { remedyJobs } = night;
    night.remedyJobs = () => [];
    night.finish('shop');
    await night.until('01:52');
    night.remedyJobs = remedyJobs;
    night.restart();
    await night.until('02:00');
    expect(night.pages()).toEqual(['01:55']);
  });

  it('stops asking at the cap, and says so', async () => {
    const night = await nightWithRemedies({ judge: { ...JUDGE.judge, maxCallsPerNight: 2 } }, { verdict: 'FINE' });
    night.finish('shop');
    for (const time of ['02:00', '02:10', '02:20']) {
      await night.until(time);
      night.resume('shop');
      night.finish('shop');
    }
    expect(effectTimes(night, 'stop')).toHaveLength(2);
    expect(night.snapshot.problems).toEqual(['The judge has reached maxCallsPerNight. The rules are in charge.']);
  });
});
