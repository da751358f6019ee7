import { expect, it } from 'vitest';
import { ago, Home, until } from '../support/home.ts';
import * as record from '../support/records.ts';
import { ntfyServer, proxyServer } from '../support/services.ts';
import { launch } from './app.ts';

it('the tray pages, and hears the answer on its stream, through a proxy', async () => {
  const [phone, proxy] = [await ntfyServer(), await proxyServer({ login: 'me:secret' })];
  // Loopback is never proxied, so the service goes by a name that only the proxy knows.
  const url = phone.url.replace('127.0.0.1', 'pager.office.test');
  const home = new Home().configure({ pagers: [{ type: 'ntfy', url, topic: 'night' }] }).arm();
  home.env.HTTP_PROXY = proxy.url.replace('//', '//me:secret@');
  home.append('shop', [record.step(ago(10)), record.apiError(ago(9))]);
  await launch(home, { args: ['--hidden'] });

  await until(() => phone.streams.size === 1);
  const [page] = phone.pages();
  await phone.press({ actions: [{ ...page.actions[0], url: `${phone.url}/night-ack` }] });
  await until(() => home.events('acknowledged').length > 0);
  expect(new Set(proxy.passed)).toEqual(new Set([new URL(url).host]));
});
