import { describe, expect, it } from 'vitest';
import { HOUR } from '../../main/base/time.ts';
import { settingsSchema } from '../../main/config/settings.ts';
import { createHeartbeat } from '../../main/pagers/heartbeat.ts';
import { Home } from '../support/home.ts';
import { pagerFor } from '../support/pagers.ts';
import { CHECK, healthchecksServer, ntfyServer, serve, TOKEN } from '../support/services.ts';

const LONG_AGO = Infinity;
const heartbeat = (settings) =>
  createHeartbeat(settingsSchema.parse({ heartbeat: settings }).heartbeat, new Home().places);
const onNtfy = ({ url }) => ({ type: 'ntfy', url, topic: 'night' });

describe('a heartbeat on ntfy', () => {
  it('keeps one delayed message and deletes it, however soon each call follows the last', async () => {
    const service = await ntfyServer();
    const beat = heartbeat(onNtfy(service));
    await beat.beat(7_200_000, LONG_AGO);
    await beat.beat(900_000, 0);
    expect([...service.pending.values()]).toMatchObject([{ delay: '900s', priority: 5 }]);
    await beat.stop(0);
    expect([service.pending.size, service.messages]).toEqual([0, []]);
  });

  it('leaves messages for pages, and no false alarm, however often three machines at home beat', async () => {
    const service = await ntfyServer({ burst: Infinity });
    const machines = [1, 2, 3].map(() => heartbeat(onNtfy(service)));
    let last = null;
    for (let round = 0; round < 100; round++) {
      for (const machine of machines) last = await machine.beat(900_000, LONG_AGO);
      service.writeBatch();
    }
    expect(last).toEqual({ status: 'retry', detail: expect.stringContaining('for pages'), retryAfterMs: HOUR });
    expect([service.pending.size, service.used.today]).toEqual([0, 225]);
    expect((await pagerFor(onNtfy(service)).send()).status).toBe('delivered');
  });

  it('beats on a server that does not tell its quota', async () => {
    const service = await serve(({ json }) => (json ? [200, json] : [404]));
    expect(await heartbeat(onNtfy(service)).beat(900_000, LONG_AGO)).toEqual({ status: 'delivered' });
  });

  it("is tried again after a reply that is not ntfy's, which a probe names too", async () => {
    const beat = heartbeat(onNtfy(await serve(() => [200, { error: 'Log in' }])));
    expect([(await beat.beat(900_000, LONG_AGO)).status, (await beat.probe()).status]).toEqual(['retry', 'retry']);
  });

  it('says so if the server cannot replace messages', async () => {
    const service = await ntfyServer({ knowsSequences: false });
    expect(await heartbeat(onNtfy(service)).beat(900_000, LONG_AGO)).toMatchObject({
      status: 'declined',
      detail: expect.stringContaining('2.16'),
    });
  });
});

describe('a heartbeat on Healthchecks', () => {
  it('pings, pauses the check, and can be probed without waking it', async () => {
    const { url, check } = await healthchecksServer();
    const beat = heartbeat({ type: 'healthchecks', url: `${url}/ping/${CHECK}`, apiKey: TOKEN });
    const statuses = [];
    for (const call of [beat.beat, beat.stop, beat.probe]) statuses.push(`${(await call()).status} ${check.status}`);
    expect(statuses).toEqual(['delivered up', 'delivered paused', 'delivered paused']);
  });

  it.each([
    ['healthchecks', [200, 'OK (not found)'], 'failed', 'leads nowhere'],
    ['url', [200, 'OK (not found)\n'], 'failed', 'leads nowhere'],
    ['healthchecks', [404, 'not found'], 'failed', 'leads nowhere'],
    ['healthchecks', [200, 'OK (rate limited)'], 'retry', 'too often'],
    ['healthchecks', [200, '<html>Hotel Wi-Fi</html>'], 'retry', 'is not'],
  ])('set up as %s, takes %j for no beat', async (type, answer, status, words) => {
    const { url } = await serve(() => answer);
    expect(await heartbeat({ type, url }).beat()).toEqual({ status, detail: expect.stringContaining(words) });
  });
});

it.each(['ntfy', 'healthchecks', 'url'])('a %s heartbeat does not repeat the password in its address', async (type) => {
  const { url } = await serve(({ headers }) => [401, `${headers.authorization} is me:hunter22`]);
  const { detail } = await heartbeat(
    type === 'ntfy'
      ? onNtfy({ url: url.replace('//', '//me:hunter22@') })
      : { type, url: url.replace('//', '//me:hunter22@') },
  ).beat(0, LONG_AGO);
  expect(detail).toBe('HTTP 401, not authorised: Basic [secret] is [secret]');
});
