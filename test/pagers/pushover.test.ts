import { expect, it } from 'vitest';
import { ago, Home } from '../support/home.ts';
import { connect, PAGE, pagerFor, SETTINGS } from '../support/pagers.ts';
import * as record from '../support/records.ts';
import { pushoverServer, serve } from '../support/services.ts';

const cancelled = ({ messages }) => messages.map((message) => message.cancelled === 1);

it("cancels a page whose reply was lost, and no other alarm's", async () => {
  const { service, pager } = await connect('pushover', { loseReplies: true });
  await pager.send({ ...PAGE, incidentId: 'other-1' });
  expect((await pager.send()).status).toBe('unknown');
  expect(await pager.cancelAlert({ alarmId: 'now-1', receipts: [] })).toEqual({ status: 'delivered' });
  expect(cancelled(service)).toEqual([false, true]);
});

it.each([
  ['a broken connection', undefined],
  ["a gateway's error", [502, 'Bad Gateway']],
  ['half a reply', [200, '{"status":1,"rec']],
])('ack stops the ringing of a page that was answered with %s', async (_, instead) => {
  const service = await pushoverServer({ loseReplies: true, instead });
  const home = new Home().configure({ pagers: [SETTINGS.pushover(service.url)] }).arm();
  home.append('shop', [record.step(ago(10)), record.apiError(ago(9))]);
  await home.cli('check');
  await home.cli('check');
  await home.cli('ack');
  expect(new Set(cancelled(service))).toEqual(new Set([true]));
  expect(service.requests.filter(({ path }) => /receipts\/(?!cancel_by_tag)/.test(path))).toEqual([]);
});

it('asks about the other receipts when one is refused, and never about that one again', async () => {
  const { service, pager } = await connect('pushover');
  const receipts = [(await pager.send()).receipt, 'r7'];
  expect(await pager.poll(receipts)).toMatchObject({ status: 'failed' });
  service.press();
  expect(await pager.poll(receipts)).toBe(true);
  expect(service.requests.filter(({ path }) => path.includes('r7'))).toHaveLength(1);
});

it('does not wait for each receipt in turn when the service is not answering', async () => {
  const service = await serve((_, outgoing) => void outgoing.destroy());
  expect(await pagerFor(SETTINGS.pushover(service.url)).poll(['r0', 'r1', 'r2'])).toMatchObject({ status: 'unknown' });
  expect(service.requests).toHaveLength(1);
});
