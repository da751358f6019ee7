import { describe, expect, it } from 'vitest';
import { connect, PAGE } from '../support/pagers.ts';

describe('an alert', () => {
  it('starts at the first page, also when it is refreshed or resolved', async () => {
    const { service, pager } = await connect('alertmanager');
    const receipts = [(await pager.send()).receipt];
    receipts.push((await pager.send({ ...PAGE, timeUtc: '2026-06-11T02:25:00.000Z' }, { receipts })).receipt);
    await pager.cancelAlert({ alarmId: 'now-1', receipts });
    expect(service.alerts.map(({ startsAt }) => startsAt)).toEqual(Array(3).fill(PAGE.timeUtc));
    expect(service.alerts[2].annotations).toEqual(service.alerts[0].annotations);
  });

  it.each([
    ['that version 0.1 sent', { summary: 'shop' }],
    ['after the clock was set back', { summary: 'shop', startsAt: '2999-01-01T00:00:00.000Z' }],
  ])('is resolved %s', async (_, receipt) => {
    const { service, pager } = await connect('alertmanager');
    await pager.cancelAlert({ alarmId: 'now-1', receipts: [JSON.stringify(receipt)] });
    expect(service.alerts.map(({ annotations }) => annotations)).toEqual([{ summary: 'shop' }]);
  });
});

it.each([
  [true, 'this incident', { name: 'incident', value: 'now-1' }, 'active'],
  [true, 'this incident among others', { name: 'incident', value: '(x-2|now\\-1)', isRegex: true }, 'active'],
  [true, 'this incident, which has run out since', { name: 'incident', value: 'now-1' }, 'expired'],
  [false, 'this incident, from tomorrow', { name: 'incident', value: 'now-1' }, 'pending'],
  [false, 'another incident', { name: 'incident', value: 'now-12' }, 'active'],
  [false, 'all but this incident', { name: 'incident', value: 'now-1', isEqual: false }, 'active'],
  [false, 'any incident', { name: 'incident', value: '.+', isRegex: true }, 'active'],
  [false, 'the whole alert name', { name: 'alertname', value: 'ClaudeSessionStopped' }, 'active'],
])('acknowledged is %s after a silence for %s', async (expected, _, matcher, state) => {
  const { service, pager } = await connect('alertmanager');
  service.silence(matcher, state);
  expect(await pager.poll()).toBe(expected);
});
