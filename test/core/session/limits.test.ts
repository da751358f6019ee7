import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../../main/base/time.ts';
import { endangersNight, limitForecasts, withReading } from '../../../main/core/session/limits.ts';

const NOW = Date.UTC(2026, 5, 10, 22);
const [FIVE_HOURS, WEEK] = [300, 10_080];

/** `used` is the percent that each reading names, by how many minutes ago it was taken. */
function forecast(minutes, resetsInHours, used) {
  const readings = Object.entries(used).map(([ago, usedPercent]) => ({
    at: NOW - ago * MINUTE,
    windows: [{ minutes, usedPercent, resetAt: NOW + resetsInHours * HOUR }],
  }));
  return limitForecasts(readings, NOW)[0];
}

describe('a limit', () => {
  it.each([
    ['at the pace of the last hour', WEEK, 72, { 300: 10, 60: 50, 30: 52, 0: 60 }, 4],
    ['at its average, while no reading is old enough', FIVE_HOURS, 4, { 5: 30, 0: 40 }, 1.5],
    ['now, if it is used up', WEEK, 72, { 200: 100 }, 0],
    ['never, if it resets first', FIVE_HOURS, 1, { 60: 40, 0: 60 }, null],
    ['never, if it has not grown', WEEK, 72, { 60: 80, 0: 80 }, null],
    ['never, by one tick in a few minutes', WEEK, 72, { 2: 20, 0: 21 }, null],
    ['never, if nothing has used it for an hour', FIVE_HOURS, 2, { 120: 20, 61: 80 }, null],
  ])('runs out %s', (_, minutes, resetsInHours, used, hours) => {
    expect(forecast(minutes, resetsInHours, used).runsOutAt).toBe(hours === null ? null : NOW + hours * HOUR);
  });

  it('is empty once it has reset', () => {
    expect(forecast(FIVE_HOURS, -0.1, { 30: 100 })).toMatchObject({ usedPercent: 0, resetAt: null, runsOutAt: null });
  });

  it('takes no pace from before its last reset', () => {
    const reading = (ago, usedPercent, resetAt) => ({
      at: NOW - ago * MINUTE,
      windows: [{ minutes: FIVE_HOURS, usedPercent, resetAt }],
    });
    const readings = [reading(50, 95, NOW - 30 * MINUTE), reading(0, 25, NOW + 4.5 * HOUR)];
    expect(limitForecasts(readings, NOW)[0].runsOutAt).toBe(NOW + 1.5 * HOUR);
  });

  it.each([
    [true, 'runs out before the morning', WEEK, 72, { 60: 50, 0: 60 }],
    [false, 'runs out after it', WEEK, 72, { 60: 58, 0: 60 }],
    [true, 'is nearly used up, whatever its pace', WEEK, 72, { 300: 99 }],
    [false, 'is nearly used up, and about to reset', FIVE_HOURS, 0.5, { 60: 90, 0: 92 }],
    [false, 'was used up, and has reset', WEEK, -1, { 300: 100 }],
  ])('endangers the night (%s) if it %s', (endangers, _, minutes, resetsInHours, used) => {
    expect(endangersNight(forecast(minutes, resetsInHours, used), NOW, NOW + 10 * HOUR)).toBe(endangers);
  });
});

it('keeps a few readings that span most of the last hour, however many come', () => {
  const times = Array.from({ length: 2000 }, (_, index) => NOW + index * 7000);
  const kept = times.reduce((readings, at) => withReading(readings, { at, windows: [] }), []);
  expect(kept.length).toBeLessThanOrEqual(8);
  expect(kept.at(-1).at).toBe(times.at(-1));
  expect(kept.at(-1).at - kept[0].at).toBeGreaterThan(45 * MINUTE);
});
