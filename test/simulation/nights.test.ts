import { expect, it } from 'vitest';
import { brokenPromises } from './oracle.ts';
import { play } from './play.ts';
import { scriptOf } from './script.ts';

// A share of what `npm run simulate` plays. `npm run simulate -- SEED SEED` shows one night in full.
const SEEDS = Array.from({ length: 120 }, (_, index) => index + 1);

it.each(SEEDS)('the night of seed %i keeps every promise', async (seed) => {
  const script = scriptOf(seed);
  expect(brokenPromises(script, await play(script))).toEqual([]);
});

it.each([
  ['never repeats a page', ({ settings }) => ({ settings: { ...settings, maxPagesPerIncident: 1 } }), 'missed page 2'],
  ['never reaches the wristband', () => ({ wristAfter: 24 * 60 }), 'missed shock'],
  ['pages too soon', ({ settings }) => ({ settings: { ...settings, graceMinutes: 3 } }), 'false page'],
])('ten nights catch a watchdog that %s', async (_, spoil, complaint) => {
  const broken = [];
  for (const script of SEEDS.slice(0, 10).map(scriptOf))
    broken.push(...brokenPromises(script, await play({ ...script, ...spoil(script) })));
  expect(broken.join('\n')).toContain(complaint);
});

const withSettings = (changed) => (script) => ({ settings: { ...script.settings, ...changed } });

it.each([
  ['stops no run that has run away', 47, withSettings({ whenRunaway: 'page' }), 'woken needlessly'],
  ['stops no run for the budget', 4, withSettings({ whenRunaway: 'page' }), 'not stopped for the budget'],
  ['declines no dialog', 440, withSettings({ whenAsked: undefined }), 'woken needlessly'],
  ['keeps no heartbeat', 11, () => ({ hasHeartbeat: false }), 'no heartbeat'],
])('a night catches a watchdog that %s', async (_, seed, spoil, complaint) => {
  const script = scriptOf(seed);
  expect(brokenPromises(script, await play({ ...script, ...spoil(script) })).join('\n')).toContain(complaint);
});
