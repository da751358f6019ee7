import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../main/base/time.ts';
import { ROOT } from '../support/home.ts';
import { at } from '../support/night.ts';
import * as record from '../support/records.ts';
import { unarmedNight } from '../support/timeline.ts';

// Release 1 saved this at 02:30. `blog` crashed at 01:00 and was acknowledged. `shop` failed at 01:50, and a loop in
// `api` has failed every five minutes since 01:55. They have had two pages and one, and the shock budget is spent.
const SAVED = fs.readFileSync(path.join(ROOT, 'test/fixtures/format-1-incident/state.json'), 'utf8');

function upgradedAt0230() {
  const night = unarmedNight({}, { role: 'check' }).addPager('wrist', { shocks: true }).arm();
  night.start('blog');
  night.start('shop');
  night.jumpTo('01:00');
  night.write('blog', record.step(night.now), record.call(night.now, 'a'));
  night.die('blog');
  night.jumpTo('01:50');
  night.write('shop', record.step(night.now));
  night.fail('shop');
  for (let round = 1; round <= 8; round++) {
    night.now += 5 * MINUTE;
    night.session(`api${round}`, '/work/api');
    night.write(`api${round}`, record.prompt(night.now, 'go', 'sdk'), record.apiError(night.now + 1), record.closing());
  }
  night.disk.state = SAVED;
  return night;
}

describe('an upgrade in mid-incident', () => {
  it.each([
    ['in sight', () => []],
    ['out of reach', (night) => [...night.sessions.keys()]],
  ])('keeps its counts, acknowledgement and shock budget, with the transcripts %s', async (_, away) => {
    const night = upgradedAt0230();
    night.away = away(night);
    await night.until(at('06:00'), { step: 5 * MINUTE });
    expect([night.pages(), night.pages('wrist'), night.snapshot.shocksLeft]).toEqual([
      ['02:35', '02:55', '03:05'],
      [],
      0,
    ]);
    expect(
      night.snapshot.faults.map(({ reason, pagesSent, acknowledged }) => [
        reason.split(':')[0],
        pagesSent,
        acknowledged,
      ]),
    ).toEqual([
      ['blog', 0, true],
      ['shop', 3, false],
      ['api', 3, false],
    ]);
  });
});

// Release 1 saved this at 03:10. `shop` and `blog` stopped at 01:00, and their silence paged once and was acknowledged.
const SILENCE = fs.readFileSync(path.join(ROOT, 'test/fixtures/format-1-silence/state.json'), 'utf8');

it.each([
  ['both stopped short', 'Now let me write the tests.', true],
  ['the one that spoke last had only talked', 'The cart keeps its totals in cents.', false],
])('an acknowledged silence of two runs stays so when %s', async (_, words, hasBlogWorked) => {
  const night = unarmedNight({}, { role: 'check' }).arm();
  night.start('shop');
  night[hasBlogWorked ? 'start' : 'prompt']('blog');
  night.jumpTo('00:59');
  night.finish('shop', words);
  night.jumpTo('01:00');
  night.finish('blog', words);
  night.jumpTo('03:10');
  night.disk.state = SILENCE;
  await night.until('06:00', { step: 5 * MINUTE });
  expect([night.pages(), night.snapshot.outcome]).toEqual([[], 'acknowledged']);
});
