import { armedNight } from './timeline.ts';

/** A night with an outage, a page, an answer, a nap of the machine and a usage limit, played through the real engine. */
export async function sampleNight(ids = ['shop', 'blog', 'billing-api']) {
  const [first, second] = ids;
  const night = armedNight({}, ids);
  night.arm({ name: 'Clear the board' });
  await night.workUntil('01:50');
  night.fail(first);
  await night.workUntil('02:27');
  await night.acknowledge();
  await night.workUntil('02:35');
  night.resume(first);
  await night.workUntil('03:30');
  night.hitLimit(second, '05:00');
  await night.workUntil('05:00');
  night.resume(second);
  await night.workUntil('05:40');
  night.jumpTo('06:15');
  await night.workUntil('07:30');
  await night.done();
  return night;
}
