import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../main/base/time.ts';
import * as record from '../../support/records.ts';
import { answerEffects, effectTimes, JUDGE } from '../../support/remedy-effects.ts';
import { armedNight } from '../../support/timeline.ts';

function armedWithSpec(fields, answers) {
  const night = armedNight(JUDGE);
  night.arm({ spec: '/work/shop/SPEC.md', ...fields });
  answerEffects(night, answers);
  return night;
}

describe('drift checks', () => {
  it('come every 15 and 60 turns, after the first half hour', async () => {
    const night = armedWithSpec();
    await night.workUntil('00:00');
    expect(effectTimes(night, 'execution')).toEqual(['22:30', '22:45', '23:00', '23:15', '23:30', '23:45', '00:00']);
    expect(effectTimes(night, 'direction')).toEqual(['23:00', '00:00']);
  });

  it('come by the clock when turns are few, but not when there are none', async () => {
    const night = armedWithSpec();
    await night.until('23:00', { step: 10 * MINUTE, each: (now) => night.write('shop', record.step(now)) });
    await night.until('03:00');
    expect(effectTimes(night, 'execution')).toEqual(['22:30', '23:00']);
    expect(effectTimes(night, 'direction')).toEqual(['00:00']);
  });

  it("apply a spec to the mission's folders, or else to the folder that holds it", async () => {
    const elsewhere = armedWithSpec({ spec: '/notes/SPEC.md' });
    await elsewhere.workUntil('23:00');
    expect(elsewhere.remedyEffects).toEqual([]);
    const named = armedWithSpec({ spec: '/notes/SPEC.md', projects: ['/work/shop'] });
    await named.workUntil('23:00');
    expect(named.remedyEffects[0].inquiry.spec).toBe('/notes/SPEC.md');
  });

  it('give a notice for severe drift of direction only', async () => {
    const finding = (scope, severity) => ({ scope, severity, kind: 'scope-creep', summary: 'A blog engine.' });
    const findings = [finding('direction', 'severe'), finding('direction', 'minor'), finding('execution', 'severe')];
    const night = armedWithSpec({}, { findings });
    await night.workUntil('22:31');
    expect(night.notices).toEqual(['22:30 Has drifted far from the spec · shop']);
    expect(night.snapshot.remarks).toHaveLength(3);
    expect(night.sent).toEqual([]);
  });
});
