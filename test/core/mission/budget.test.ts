import { expect, it } from 'vitest';
import { titleOf } from '../../../main/pagers/pager.ts';
import { armedNight } from '../../support/timeline.ts';

/** It is armed at 22:00 with a budget of $20, pages at any hour, and has worked for ten minutes. */
async function budgeted() {
  const night = armedNight({ budgetUsd: 20, repageMinutes: 5, windowStartHour: 0, windowEndHour: 0 });
  await night.workUntil('22:10');
  return night;
}

it('a mission that spends more than its budget pages once, and other faults page as ever', async () => {
  const night = await budgeted();
  night.spent.usd = 20.5;
  await night.workUntil('22:30');
  night.fail('shop');
  await night.until('22:36');
  expect(night.pages()).toEqual(['22:11', '22:35']);
  expect(night.sent.map((message) => titleOf(message).startsWith('Over budget'))).toEqual([true, false]);
  expect(night.reasons[0]).toBe('The mission: over its budget of $20.00, with about $20.50 spent. Its work goes on');
});

it("a mission's own budget outranks the setting, and one that is raised can page again", async () => {
  const night = await budgeted();
  night.spent.usd = 21;
  await night.workUntil('22:12');
  night.marker.budgetUsd = 30;
  await night.workUntil('22:14');
  expect(night.snapshot.faults).toEqual([]);
  night.spent.usd = 31;
  await night.workUntil('22:25');
  expect(night.pages()).toEqual(['22:11', '22:15']);
});

it('says which model it cannot count', async () => {
  const night = await budgeted();
  night.spent.unpricedModels = ['new-model'];
  await night.workUntil('22:15');
  const words = expect.stringContaining('The budget leaves out new-model');
  expect([night.notices, night.snapshot.problems]).toEqual([[words], [words]]);
});

it('counts nothing without a budget, or while nothing is written', async () => {
  const [plain, idle] = [armedNight(), await budgeted()];
  let counts = 0;
  for (const night of [plain, idle]) night.world.history.spending = async () => ++counts && night.spent;
  await plain.workUntil('22:05');
  await idle.until('22:15');
  expect(counts).toBe(0);
});

it('a later fault is an incident of its own, although nobody answered the page for the budget', async () => {
  const night = await budgeted();
  night.addPager('fleet', { canCancelAlert: true });
  night.spent.usd = 21;
  await night.workUntil('22:30');
  night.fail('shop');
  await night.until('22:41');
  const sent = night.sent.filter(({ pager }) => pager === 'fleet');
  const [budget, first, second] = sent.filter(({ kind }) => kind === 'page').map(({ incidentId }) => incidentId);
  expect([budget === first, first === second]).toEqual([false, true]);
  expect(sent.filter(({ kind }) => kind === 'stand-down')).toHaveLength(1);
});

it("a snooze's end does not page for the budget again", async () => {
  const night = await budgeted();
  night.spent.usd = 21;
  await night.workUntil('22:15');
  await night.submit({ type: 'snooze', minutes: 10 });
  await night.workUntil('22:40');
  expect(night.pages()).toEqual(['22:11']);
});

it('the page for silence is foreseen while the budget stands', async () => {
  const night = await budgeted();
  night.spent.usd = 21;
  await night.workUntil('22:15');
  night.finish('shop', 'Hm.');
  await night.until('22:20');
  expect(night.snapshot.forecast).toHaveLength(1);
});

it('says once that it counts a model at the price of another', async () => {
  const night = await budgeted();
  night.spent.estimates = { 'claude-opus-9': 'claude-opus-5-5' };
  await night.workUntil('22:20');
  expect(night.notices).toEqual([expect.stringMatching(/claude-opus-9 .* as claude-opus-5-5, which is an estimate/)]);
  expect(night.snapshot.problems).toEqual([]);
});
