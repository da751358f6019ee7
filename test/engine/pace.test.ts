import { expect, it } from 'vitest';
import { MINUTE, SECOND } from '../../main/base/time.ts';
import { isUnsettled, settledTick } from '../../main/engine/pace.ts';
import { at } from '../support/night.ts';
import * as record from '../support/records.ts';
import { answerEffects } from '../support/remedy-effects.ts';
import { armedAt0100, every, working } from '../support/short-night.ts';

async function slowLoop(night) {
  night.finish('shop', 'WATCHDOG: DONE');
  await every(night, 9, '01:36', () => night.headless('blog', working('Ticket closed.')));
}

async function repeatsAndRests(night) {
  await every(night, 1, '01:10', (now) => night.write('shop', record.step(now, 'gh run view', 'queued')));
  night.finish('shop', 'The build is in the queue.');
}

async function ignoresItsStop(night) {
  answerEffects(night);
  await night.submit({ type: 'stop', sessionId: 'shop', by: 'test' });
}

it.each([
  ["the wait for a loop's next round", slowLoop, '02:03'],
  ['the silence since the last result', repeatsAndRests, '01:41'],
  ["a stop's grace", ignoresItsStop, '01:05'],
])('a settled engine passes at the end of %s', async (_, begin, time) => {
  const night = armedAt0100({ inactivityThresholdMinutes: 40 });
  await begin(night);
  await night.until(at(time) - 7 * SECOND, { step: MINUTE });
  expect([Boolean(isUnsettled(night.look)), settledTick(night.look)]).toEqual([false, 7 * SECOND]);
  await night.until(time);
  expect(night.pages()).toEqual([time]);
});
