import { expect, it, vi } from 'vitest';
import { check } from '../../main/engine/once.ts';
import { ago, Home } from '../support/home.ts';
import * as record from '../support/records.ts';

const rules = vi.hoisted(() => ({ before: () => {} }));
vi.mock('../../main/core/decide.ts', async (original) => {
  const { decide } = await original();
  return { decide: (...args) => rules.before() ?? decide(...args) };
});

function failedNight() {
  const home = new Home().configure({ pagers: [{ type: 'command', command: 'ring' }], wristband: false }).arm();
  home.append('shop', [record.prompt(ago(20)), record.apiError(ago(10))]);
  return { home, rings: home.program('ring') };
}

it('a check that has paged ends, though each pass is slower than the time between two', async () => {
  const { home, rings } = failedNight();
  rules.before = () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  const { outcome } = await check(home.places, false, new AbortController().signal);
  expect([outcome, rings().length]).toEqual(['paged', 1]);
});

it('a check whose rules always throw pages once, and logs the error', async () => {
  const { home, rings } = failedNight();
  rules.before = () => {
    throw new Error('no such field');
  };
  for (const _ of [1, 2]) await check(home.places, false, new AbortController().signal);
  expect(rings().map(({ reason }) => reason)).toEqual([expect.stringContaining('is not watching')]);
  expect(home.log().at(-1)).toMatchObject({
    outcome: 'watchdog-error',
    problems: [expect.stringContaining('no such field')],
  });
});
