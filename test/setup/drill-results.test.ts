import { describe, expect, it } from 'vitest';
import { concludeDrill, lastDrills } from '../../main/setup/drill-results.ts';
import { Home } from '../support/home.ts';

const pager = (name, traits) => ({ name, identity: name, poll: null, isPrompt: true, defect: () => null, ...traits });
const PAGERS = {
  phone: pager('phone', { poll: () => {} }),
  tablet: pager('tablet', { poll: () => {} }),
  hook: pager('hook'),
  band: pager('band', { shocks: true, isPrompt: false }),
  missing: pager('missing', { shocks: true, defect: () => 'not found' }),
};

function drill(places, statuses, acknowledgedBy = null, signal = undefined) {
  const results = Object.entries(statuses).map(([name, status]) => ({ pager: name, status, detail: 'why' }));
  const pagers = results.map((row) => PAGERS[row.pager]);
  return concludeDrill({ results, acknowledgedBy }, { pagers, places, signal }, 0).status;
}

const remembered = (places, ...pagers) =>
  lastDrills({ observation: { pagers }, decision: { desktopClock: () => '22:00' } }, places);

it.each([
  ['warn', {}, 'this computer'],
  ['warn', { band: 'declined' }, 'this computer'],
  ['warn', { phone: 'delivered', hook: 'delivered' }, 'this computer'],
  ['warn', { phone: 'delivered' }, null],
  ['fail', { phone: 'delivered', hook: 'failed' }, 'phone'],
  ['fail', { hook: 'unknown' }, 'this computer'],
  ['fail', { band: 'unknown' }, null],
  ['ok', { band: 'unknown' }, 'this computer'],
  ['ok', { phone: 'delivered', tablet: 'delivered', band: 'declined' }, 'tablet'],
  ['ok', { hook: 'delivered' }, null],
])('the verdict is %s for %j, answered from %s', (verdict, statuses, acknowledgedBy) => {
  expect(drill(new Home().places, statuses, acknowledgedBy)).toBe(verdict);
});

it('a drill that is stopped while a program runs is not green', () => {
  expect(drill(new Home().places, { hook: 'delivered', band: 'unknown' }, null, AbortSignal.abort())).toBe('warn');
});

describe('readiness', () => {
  it("keeps one pager's failure through another's test, until its own passes", () => {
    const { places } = new Home();
    const statuses = [{ hook: 'failed' }, { phone: 'delivered' }, { hook: 'delivered' }].map((sent) => {
      drill(places, sent, 'phone');
      return remembered(places, PAGERS.hook, PAGERS.phone).status;
    });
    expect(statuses).toEqual(['fail', 'fail', 'ok']);
  });

  it('keeps neither a defect nor a program that was cut short', () => {
    const { places } = new Home();
    drill(places, { missing: 'failed', band: 'unknown' }, null, AbortSignal.abort());
    expect(remembered(places, PAGERS.missing, PAGERS.band)).toBeNull();
  });
});
