import { expect, it } from 'vitest';
import { clock } from '../../support/night.ts';
import { failedAt0150, workedUntil } from '../../support/timeline.ts';

/** Each reason for waiting that the log gives, as it changes. */
function waits(night) {
  const all = night.log.flatMap(({ waits = [] }) => waits);
  return [
    ...new Set(all.map(({ reason, untilUtc }) => `${reason} ${untilUtc ? clock(Date.parse(untilUtc)) : 'for good'}`)),
  ];
}

it('the log names why a fault is not paging, and the snapshot and the forecast give the same time', async () => {
  const night = await failedAt0150({ maxPagesPerIncident: 2 });
  const told = () =>
    [night.snapshot.faults[0].nextPageUtc, night.snapshot.forecast[0]?.atUtc].map(
      (utc) => utc && clock(Date.parse(utc)),
    );
  await night.until('01:52');
  expect(told()).toEqual(['01:55', '01:55']);
  await night.until('02:00');
  await night.snooze(60);
  expect(told()).toEqual(['03:00', '03:00']);
  await night.until('04:00');
  await night.acknowledge();
  expect(waits(night)).toEqual([
    'grace 01:55',
    'repage 02:25',
    'snooze 03:00',
    'repage 03:30',
    'page-cap for good',
    'acknowledged for good',
  ]);
});

it('a fault in the evening waits for the paging hours', async () => {
  const night = await workedUntil('22:30');
  night.fail('shop');
  await night.until('22:40');
  expect(waits(night)).toEqual(['paging-hours 00:00']);
});
