import { expect, it } from 'vitest';
import { SECOND } from '../../../main/base/time.ts';
import * as record from '../../support/records.ts';
import { failedAt0150 } from '../../support/timeline.ts';

it('more runs than the limit neither grow the state nor hide an older fault', async () => {
  const night = await failedAt0150();
  const sizes = [];
  for (const batch of ['a', 'b']) {
    night.now += SECOND;
    for (let count = 0; count < 1200; count++)
      night.headless(`${batch}${count}`, (now) => [record.step(now), record.finish(now, 'Noted.')]);
    await night.pass();
    sizes.push(JSON.parse(night.disk.state).runs.length);
  }
  night.jumpTo('01:52');
  await night.until('01:55', { step: 90 * SECOND });
  expect([sizes, night.pages()]).toEqual([[1001, 1001], ['01:55']]);
  expect(night.snapshot.problems).toEqual([expect.stringContaining('too many runs')]);
});
