import dns from 'node:dns';
import { once } from 'node:events';
import net from 'node:net';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { request } from '../../main/system/http.ts';
import { ago, Home } from '../support/home.ts';
import { pagerFor } from '../support/pagers.ts';
import * as record from '../support/records.ts';
import { ntfyServer, proxyServer, serve } from '../support/services.ts';

/** Loopback is never proxied, so the service goes by a name, which only the proxy and the look-up below know. */
const named = (url) => url.replace('127.0.0.1', 'pager.office.test');

beforeEach(() => {
  const { lookup } = dns;
  vi.spyOn(dns, 'lookup').mockImplementation((_, options, done) => lookup('127.0.0.1', options, done));
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy'])
    useEnv({ [name]: undefined, [name.toUpperCase()]: undefined });
});

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

function useEnv(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

async function listen(onConnection) {
  const server = net.createServer(onConnection);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

describe('a request', () => {
  it.each([
    ['HTTP_PROXY', (proxy) => ({ HTTP_PROXY: proxy }), 1],
    ['http_proxy without a scheme', (proxy) => ({ http_proxy: proxy.replace('http://', '') }), 1],
    ['NO_PROXY for its domain', (proxy) => ({ HTTP_PROXY: proxy, NO_PROXY: 'other.test, .office.test' }), 0],
    ['NO_PROXY for another', (proxy) => ({ HTTP_PROXY: proxy, NO_PROXY: 'other.test' }), 1],
    ['HTTPS_PROXY alone, as it is plain HTTP', (proxy) => ({ HTTPS_PROXY: proxy }), 0],
  ])('heeds %s', async (_, env, passes) => {
    const [service, proxy] = [await serve(() => [200, 'ok']), await proxyServer()];
    useEnv(env(proxy.url));
    expect([(await request(named(service.url))).text, proxy.passed.length]).toEqual(['ok', passes]);
  });

  it.each(['127.0.0.1', 'localhost'])('to %s is never proxied', async (host) => {
    const [service, proxy] = [await serve(() => [200, 'ok']), await proxyServer()];
    useEnv({ HTTP_PROXY: proxy.url });
    expect([(await request(service.url.replace('127.0.0.1', host))).text, proxy.passed]).toEqual(['ok', []]);
  });

  it('goes directly if the proxy is gone, or is no address at all', async () => {
    const [service, proxy] = [await serve(() => [200, 'ok']), await proxyServer()];
    proxy.close();
    for (const address of [proxy.url, 'http://not an address']) {
      useEnv({ HTTP_PROXY: address });
      expect((await request(named(service.url), { json: {} })).text).toBe('ok');
    }
    expect(service.requests).toHaveLength(2);
  });

  it.each([
    ['never opens its tunnel', () => listen(() => {})],
    ['cannot reach the host', async () => new URL((await proxyServer({ reachesHost: false })).url).host],
  ])('goes directly if the proxy %s', async (_, proxy) => {
    const reached = vi.fn((socket) => socket.destroy());
    useEnv({ HTTPS_PROXY: await proxy() });
    await expect(request(named(`https://${await listen(reached)}`))).rejects.toThrow();
    expect(reached).toHaveBeenCalledOnce();
  });

  it('names both causes when neither way leads to the host', async () => {
    const [service, proxy] = [await serve(() => [200]), await proxyServer({ reachesHost: false })];
    service.close();
    useEnv({ HTTPS_PROXY: proxy.url });
    await expect(request(named(service.url).replace('http', 'https'))).rejects.toMatchObject({
      result: { status: 'retry', detail: 'cannot connect (ECONNREFUSED), nor by the proxy (HTTP 503)' },
    });
  });

  it('is not sent a second time once the proxy may have passed it on', async () => {
    const [service, proxy] = [await serve((_, outgoing) => void outgoing.destroy()), await proxyServer()];
    useEnv({ HTTP_PROXY: proxy.url });
    await expect(request(named(service.url), { json: {} })).rejects.toMatchObject({ result: { status: 'unknown' } });
    expect(service.requests).toHaveLength(1);
  });

  it.each(['http', 'https'])('over %s names a proxy that refuses it, and does not go round it', async (scheme) => {
    const [service, proxy] = [await serve(() => [200]), await proxyServer({ login: 'me:right' })];
    useEnv({ HTTP_PROXY: proxy.url.replace('//', '//me:wrong@') });
    await expect(request(named(service.url).replace('http', scheme))).rejects.toMatchObject({
      result: { status: 'retry', detail: 'the proxy refused the request (HTTP 407)' },
    });
    expect(service.requests).toEqual([]);
  });
});

it("the proxy's password is not repeated if the proxy quotes it", async () => {
  const proxy = await serve(({ headers }) => [502, `no route for ${headers['proxy-authorization']}`]);
  const home = new Home();
  home.env.HTTP_PROXY = proxy.url.replace('//', '//me:hunter22@');
  useEnv({ HTTP_PROXY: home.env.HTTP_PROXY });
  const { detail } = await pagerFor({ type: 'webhook', url: named(proxy.url) }, home).send();
  expect(detail).toBe('HTTP 502: no route for Basic [secret]');
});

it('the built command pages, and hears the answer, through a proxy with a password', async () => {
  const [phone, proxy] = [await ntfyServer(), await proxyServer({ login: 'me:p@ss' })];
  const home = new Home().configure({ pagers: [{ type: 'ntfy', url: named(phone.url), topic: 'night' }] }).arm();
  home.env.HTTP_PROXY = proxy.url.replace('//', '//me:p%40ss@');
  home.append('shop', [record.step(ago(10)), record.apiError(ago(9))]);
  expect((await home.json('check')).outcome).toBe('paged');
  await phone.press();
  expect([(await home.json('check')).outcome, proxy.passed.length]).toEqual(['acknowledged', 2]);
});
