import { expect, it } from 'vitest';
import { dollarText as onThePhone } from '../../main/base/text.ts';
import { dollarText, nightsText } from '../../renderer/format.ts';

it('the window rounds dollars as the phone does', () => {
  const amounts = [0, 0.0045, 0.825, 1.005, 1234.5];
  expect(amounts.map(dollarText)).toEqual(amounts.map(onThePhone));
});

it.each([
  [['06-11T00:30', '06-10T23:00', '06-10T21:00'], 'Armed 3 times in one night'],
  [['06-11T22:00', '06-11T00:30', '06-10T21:00'], '2 nights since Wed 10 Jun'],
])('armings at %j are "%s"', (times, text) => {
  const view = { locale: 'en-GB', snapshot: { timeZone: 'Asia/Tokyo' } };
  expect(
    nightsText(
      times.map((time) => `2026-${time}+09:00`),
      view,
    ).replace(',', ''),
  ).toBe(text);
});
