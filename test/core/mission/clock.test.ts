import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../main/base/time.ts';
import { emptyDigest } from '../../../main/sources/files/digest.ts';
import { at } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { answerEffects } from '../../support/remedy-effects.ts';
import { armedAt0100, wait } from '../../support/short-night.ts';
import { failedAt0150, workedUntil } from '../../support/timeline.ts';

describe('the clock', () => {
  it('gives grace after sleep, and logs the gap', async () => {
    const night = await workedUntil('01:50');
    night.jumpTo('02:30');
    await night.until('02:40');
    expect(night.pages()).toEqual(['02:35']);
    expect(night.events).toContainEqual({ event: 'gap', fromUtc: '2026-06-11T01:50:00.000Z' });
  });

  it('gives that grace once, so that hourly checks still page', async () => {
    const night = await failedAt0150({}, ['shop'], { role: 'check' });
    await night.until('03:50', { step: 60 * MINUTE });
    expect(night.pages()).toEqual(['03:50']);
  });

  it('set back, leaves an acknowledgement standing', async () => {
    const night = await failedAt0150();
    night.prompt('shop');
    night.fail('shop');
    await night.until('01:56');
    await night.acknowledge();
    await night.until('02:00');
    night.jumpTo('01:20');
    await night.until('04:00');
    expect(night.pages()).toEqual(['01:55']);
  });

  it('set back, does not take a client for one that was started after its last record', async () => {
    const night = armedAt0100({}, []);
    await wait(night, '01:02');
    night.start('shop');
    await night.pass();
    night.jumpTo('01:00');
    await night.pass();
    // A transcript is read anew, and no record in it is dated later than the file.
    night.session('shop').digest = emptyDigest();
    night.write('shop', record.step(at('01:00:30')));
    await wait(night, '01:08');
    expect(night.pages()).toEqual([]);
  });

  it('set back, neither loses nor doubles a page', async () => {
    const night = await failedAt0150();
    await night.until('02:00');
    night.jumpTo('01:20');
    night.sessions.clear();
    night.write('shop', record.step(at('01:10')), record.apiError(at('01:10')));
    await night.until('04:00');
    expect(night.pages()).toEqual(['01:55', '01:45', '02:15']);
  });

  it.each([
    ['is in sight, with all its records in the new future', []],
    ['is out of reach', ['shop']],
  ])('set back 40 minutes, still pages after 5 for a failed session that %s', async (_, away) => {
    const night = await failedAt0150({}, ['shop'], { role: 'check' });
    await night.pass();
    night.away = away;
    night.jumpTo('01:10');
    await night.until('01:20');
    expect(night.pages()).toEqual(['01:15']);
  });

  it("set back, does not repeat the count of nudges in an acknowledged fault's words", async () => {
    const night = await failedAt0150({ nudge: { enabled: true } });
    answerEffects(night);
    await night.until('02:10');
    await night.acknowledge();
    night.jumpTo('01:30');
    await night.until('02:00');
    expect(night.snapshot.faults).toMatchObject([{ reason: 'shop: API overloaded since 01:10 (nudged 3 times)' }]);
  });
});
