import { expect, it } from 'vitest';
import { brokenPromises } from './oracle.ts';
import { play } from './play.ts';
import { scriptOf } from './script.ts';

// A share of what `npm run simulate` plays. `npm run simulate -- SEED SEED` shows one night in full.
// The last few have each caught a fault.
const SEEDS = [...Array.from({ length: 120 }, (_, index) => index + 1), 1156, 2811, 8963, 9945];

it.each(SEEDS)('the night of seed %i keeps every promise', async (seed) => {
  const script = scriptOf(seed);
  expect(brokenPromises(script, await play(script))).toEqual([]);
});
