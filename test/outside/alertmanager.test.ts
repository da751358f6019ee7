import { expect, it } from 'vitest';
import which from 'which';
import { ago, Home, until } from '../support/home.ts';
import * as record from '../support/records.ts';
import { serve } from '../support/services.ts';

it('a real Alertmanager routes the page, and resolves it on recovery', async () => {
  const [onCall, spare] = [await serve(() => [200]), await serve(() => [200])];
  spare.close();
  const home = new Home().configure({ pagers: [{ type: 'alertmanager', url: spare.url }] }).arm();
  const config = home.write('alertmanager.yml', {
    route: { receiver: 'on-call', group_by: ['alertname'], group_wait: '0s', group_interval: '1s' },
    receivers: [{ name: 'on-call', webhook_configs: [{ url: onCall.url, send_resolved: true }] }],
  });
  const flags = [`--config.file=${config}`, `--storage.path=${home.path('data')}`, '--cluster.listen-address='];
  home.spawn(which.sync('prometheus-alertmanager'), [...flags, `--web.listen-address=${new URL(spare.url).host}`]);
  await until(() =>
    fetch(`${spare.url}/-/ready`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );

  home.append('shop', [record.step(ago(30)), record.apiError(ago(29))]);
  expect((await home.json('check')).outcome).toBe('paged');
  const alert = {
    labels: { severity: 'critical' },
    annotations: { summary: expect.stringContaining('shop: API overloaded') },
  };
  expect((await until(() => onCall.requests[0])).json).toMatchObject({ status: 'firing', alerts: [alert] });

  home.append('shop', [record.step(Date.now())]);
  await home.cli('check');
  expect((await until(() => onCall.requests[1])).json).toMatchObject({ status: 'resolved', alerts: [alert] });
});
