import { expect, it } from 'vitest';
import { MINUTE } from '../../../main/base/time.ts';
import { failedAt0150, workedUntil } from '../../support/timeline.ts';

const HEARS_ALL = ['recovered', 'unresolved', 'notice'];

it('a fault that flaps is told of once for each page', async () => {
  const night = await failedAt0150();
  night.pagers[0].hears = HEARS_ALL;
  await night.until('01:56');
  for (let round = 0; round < 10; round++) {
    night.prompt('shop', 'continue', 'sdk');
    await night.workUntil(night.now + MINUTE);
    night.fail('shop');
    await night.until(night.now + MINUTE);
  }
  expect(night.sent.map(({ kind }) => kind)).toEqual(['notice', 'page', 'recovered', 'notice']);
});

it("notices leave a service's daily messages to the pages", async () => {
  const night = await workedUntil('22:01');
  night.pagers[0].hears = HEARS_ALL;
  for (let count = 0; count < 60; count++) {
    night.start(`task${count}`);
    night.finish(`task${count}`, 'WATCHDOG: DONE');
    await night.workUntil(night.now + MINUTE, 'shop');
  }
  await night.workUntil('01:50', 'shop');
  night.fail('shop');
  await night.until('02:00');
  expect([night.sent.length, night.pages(), night.notices.length]).toEqual([41, ['01:55'], 61]);
});

it('a notice waits while its pager still owes a page', async () => {
  const night = await failedAt0150({}, ['shop', 'blog']);
  night.pagers = [];
  night.addPager('phone', { hears: HEARS_ALL }, ({ kind }) =>
    kind === 'page' ? { status: 'retry', detail: '429' } : { status: 'delivered' },
  );
  await night.workUntil('01:56', 'blog');
  night.finish('blog', 'WATCHDOG: DONE');
  await night.until('02:10');
  expect(night.sent.filter(({ kind }) => kind === 'notice').map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/^shop/),
  ]);
});
