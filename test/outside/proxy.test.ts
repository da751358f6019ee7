import { once } from 'node:events';
import https from 'node:https';
import { expect, it, onTestFinished } from 'vitest';
import which from 'which';
import { ago, Home } from '../support/home.ts';
import * as record from '../support/records.ts';
import { proxyServer } from '../support/services.ts';

const HOST = 'pager.office.test';

it("a page goes through HTTPS_PROXY, once the office's certificate is trusted", async () => {
  const home = new Home().configure({ pagers: [{ type: 'webhook', url: `https://${HOST}/page` }] }).arm();
  const selfSigned = `req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=${HOST}`;
  await home.spawn(which.sync('openssl'), [...selfSigned.split(' '), '-addext', `subjectAltName=DNS:${HOST}`]).ended;
  const paths = [];
  const service = https.createServer({ key: home.read('key.pem'), cert: home.read('cert.pem') }, ({ url }, reply) => {
    paths.push(url);
    reply.end();
  });
  await once(service.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => service.close().closeAllConnections());
  const proxy = await proxyServer({ login: 'me:secret', tlsPort: service.address().port });
  home.env.HTTPS_PROXY = proxy.url.replace('//', '//me:secret@');
  // In this office, only the proxy can look a name up.
  const noLookup = `require('node:dns').lookup = (_, __, done) => setImmediate(done, Object.assign(Error(), { code: 'ENOTFOUND' }));`;
  home.env.NODE_OPTIONS = `--require ${home.write('no-lookup.cjs', noLookup)}`;
  home.append('shop', [record.step(ago(10)), record.apiError(ago(9))]);

  await home.cli('check');
  const detail = 'cannot connect (ENOTFOUND), nor by the proxy (DEPTH_ZERO_SELF_SIGNED_CERT)';
  expect(home.events('delivery')).toMatchObject([{ status: 'retry', detail }]);
  home.env.NODE_EXTRA_CA_CERTS = home.path('cert.pem');
  expect([(await home.json('check')).outcome, paths]).toEqual(['paged', ['/page']]);
});
