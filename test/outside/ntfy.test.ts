import { describe, expect, it } from 'vitest';
import which from 'which';
import { createHeartbeat } from '../../main/pagers/heartbeat.ts';
import { ago, Home, pause, until } from '../support/home.ts';
import * as record from '../support/records.ts';
import { serve } from '../support/services.ts';

async function realNtfy(home) {
  const { url, close } = await serve(() => [200]);
  close();
  const config = home.write('server.yml', {
    'base-url': url,
    'listen-http': new URL(url).host,
    'cache-file': home.path('cache.db'),
  });
  home.spawn(which.sync('ntfy'), ['serve', '--config', config]);
  await until(() =>
    fetch(`${url}/v1/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  async function messages(query = '') {
    const lines = (await (await fetch(`${url}/night/json?poll=1${query}`)).text()).split('\n').filter(Boolean);
    return lines.map((line) => JSON.parse(line)).filter(({ event }) => event === 'message');
  }
  return { url, messages };
}

describe('a real ntfy server', () => {
  it('takes the page, and its button acknowledges', async () => {
    const home = new Home().arm(600, { mission: '<!channel> $(x) é' });
    const { url, messages } = await realNtfy(home);
    home.configure({ pagers: [{ type: 'ntfy', url, topic: 'night' }] });
    home.append('shop', [record.step(ago(10)), record.apiError(ago(9))]);
    expect([(await home.json('check')).outcome, (await home.json('check')).outcome]).toEqual([
      'paged',
      'awaiting-repage',
    ]);

    const [page] = await messages();
    expect(page).toMatchObject({
      priority: 5,
      message: expect.stringMatching(/^shop: API overloaded.*\nMission: <!channel> \$\(x\) é$/),
    });
    const [button] = page.actions;
    await fetch(button.url, { method: button.method, body: button.body });
    expect((await home.json('check')).outcome).toBe('acknowledged');
  });

  it('keeps one heartbeat pending, drops it when told, and sends one that is not put back', async () => {
    const home = new Home();
    const { url, messages } = await realNtfy(home);
    const heartbeat = createHeartbeat({ type: 'ntfy', url, topic: 'night' }, home.places);
    for (const deadline of [7_200_000, 900_000]) {
      expect(await heartbeat.beat(deadline)).toEqual({ status: 'delivered' });
      await pause(1100);
    }
    expect([(await messages('&sched=1')).length, await messages()]).toEqual([1, []]);
    expect([await heartbeat.stop(), await messages('&sched=1')]).toEqual([{ status: 'delivered' }, []]);

    await heartbeat.beat(0);
    expect(await until(() => pause(2000).then(async () => (await messages())[0]), 45_000)).toMatchObject({
      title: 'Session Watchdog has gone quiet',
    });
  });
});
