import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import which from 'which';
import { parse } from 'yaml';
import { ago, Home, pause, ROOT, until } from '../support/home.ts';
import { startServer } from '../support/real-server.ts';
import * as record from '../support/records.ts';
import { serve } from '../support/services.ts';

const FLEETS_PAGE = fs.readFileSync(path.join(ROOT, 'docs/reference/fleets.md'), 'utf8');

/** It has the documented route, with seconds for minutes. */
async function realAlertmanager(groupWait = '0s') {
  const [home, onCall] = [new Home(), await serve(() => [200])];
  const { route } = parse(/```yaml\n(.*?)```/s.exec(FLEETS_PAGE)[1]);
  Object.assign(route.routes[0], { group_wait: groupWait, group_interval: '1s' });
  const config = home.write('alertmanager.yml', {
    route,
    receivers: [{ name: 'default' }, { name: 'on-call', webhook_configs: [{ url: onCall.url, send_resolved: true }] }],
  });
  const flags = [`--config.file=${config}`, `--storage.path=${home.path('data')}`, '--cluster.listen-address='];
  const url = await startServer(
    home,
    'prometheus-alertmanager',
    (host) => [...flags, `--web.listen-address=${host}`],
    '/-/ready',
  );
  async function silence(...matchers) {
    const args = ['silence', 'add', `--alertmanager.url=${url}`, '--author=test', '--comment=On it', ...matchers];
    expect((await home.spawn(which.sync('amtool'), args).ended).code).toBe(0);
  }
  return { url, silence, notification: async (index) => (await until(() => onCall.requests[index])).json, onCall };
}

/** A watchdog on a host of that name, whose session is due to page. */
function failedMachine(name, url) {
  const home = new Home().configure({ pagers: [{ type: 'alertmanager', url }] }).arm();
  home.env.NODE_OPTIONS = `--require ${home.write('host.cjs', `require('node:os').hostname = () => '${name}';`)}`;
  home.append('shop', [record.step(ago(30)), record.apiError(ago(29))]);
  return home;
}

const checkAll = (machines) => Promise.all(machines.map(async (home) => (await home.json('check')).outcome));

describe('a real Alertmanager', () => {
  it('routes the page, and resolves it on recovery, with the same start', async () => {
    const { url, notification } = await realAlertmanager();
    const [home, before] = [failedMachine('north', url), Date.now()];
    expect(await checkAll([home])).toEqual(['paged']);
    const { status, alerts } = await notification(0);
    const [{ labels, annotations, startsAt }] = alerts;
    expect([status, labels.severity, annotations.title]).toEqual(['firing', 'critical', '1 needs you (north)']);
    expect(annotations.summary).toContain('shop: API overloaded');
    expect(Date.parse(startsAt)).toSatisfy((time) => time >= before - 1000 && time <= Date.now());

    home.append('shop', [record.step(Date.now())]);
    await home.cli('check');
    expect(await notification(1)).toMatchObject({ status: 'resolved', alerts: [{ labels, annotations, startsAt }] });
  });

  it('makes one page of an outage on two machines, and a silence answers the machine that it names', async () => {
    const { url, silence, notification, onCall } = await realAlertmanager('5s');
    const machines = ['north', 'south'].map((name) => failedMachine(name, url));
    expect(await checkAll(machines)).toEqual(['paged', 'paged']);
    const { alerts } = await notification(0);
    const incidents = Object.fromEntries(alerts.map(({ labels }) => [labels.instance, labels.incident]));
    await pause(2500);
    expect([Object.keys(incidents).sort(), onCall.requests.length]).toEqual([['north', 'south'], 1]);

    await silence(`incident=${incidents.north}`);
    expect(await checkAll(machines)).toEqual(['acknowledged', 'awaiting-repage']);
    await silence(`incident=~"${incidents.north}|${incidents.south}"`);
    expect(await checkAll(machines)).toEqual(['acknowledged', 'acknowledged']);
  });

  it('does not acknowledge by a standing silence', async () => {
    const { url, silence } = await realAlertmanager();
    await silence('alertname=ClaudeSessionStopped', 'incident=~".+"');
    const home = failedMachine('north', url);
    expect([...(await checkAll([home])), ...(await checkAll([home]))]).toEqual(['paged', 'awaiting-repage']);
    const [alert] = await (await fetch(`${url}/api/v2/alerts`)).json();
    expect(alert.status.state).toBe('suppressed');
  });
});
