import { at } from './night.ts';
import * as record from './records.ts';
import { armedNight, resume, stop, work } from './timeline.ts';

/** A night with an outage, a page, an answer, a nap of the machine and a usage limit, played through the real engine. */
export async function sampleNight(ids = ['shop', 'blog', 'billing-api']) {
  const [first, second, ...rest] = ids;
  const night = await work(armedNight({}, ids).arm({ name: 'Clear the board' }), '01:50', ids);
  await work(stop(night, first, record.apiError(night.now)), '02:27', [second, ...rest]);
  await work(await night.acknowledge(), '02:35', [second, ...rest]);
  await work(resume(night, first), '03:30', ids);
  await work(stop(night, second, record.usageLimit(night.now, at('05:00'))), '05:00', [first, ...rest]);
  await work(resume(night, second), '05:40', ids);
  night.now = at('06:15');
  await work(night, '07:30', ids);
  return night.order({ type: 'done', sessionId: null });
}
