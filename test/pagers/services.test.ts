import os from 'node:os';
import { describe, expect, it, vi } from 'vitest';
import { failureOfRun } from '../../main/pagers/pager.ts';
import { Home, until } from '../support/home.ts';
import { connect, MISSION, PAGE, pagerFor, SETTINGS } from '../support/pagers.ts';
import * as services from '../support/services.ts';

const { serve, TOKEN } = services;

describe.each(['ntfy', 'pushover', 'telegram', 'slack', 'discord'])('%s', (name) => {
  it('delivers a hostile name as text', async () => {
    const { service, pager } = await connect(name);
    expect((await pager.send()).status).toBe('delivered');
    expect(service.texts()).toEqual([expect.stringContaining(`${PAGE.reason}\nMission: ${MISSION}`)]);
  });

  it('says which machine sent it', async () => {
    const { service, pager } = await connect(name);
    await pager.send();
    expect(service.requests.map(({ json, form }) => JSON.stringify(json ?? form)).join()).toContain(
      ` on ${os.hostname()}`,
    );
  });

  it("keeps within the service's size limits", async () => {
    const { pager } = await connect(name);
    for (const filler of ['🌙', '界', '*'])
      expect((await pager.send({ ...PAGE, reason: filler.repeat(5000) })).status).toBe('delivered');
  });
});

describe.each(['ntfy', 'pushover', 'telegram'])('Acknowledge on %s', (name) => {
  it('counts for this incident only', async () => {
    const { service, pager } = await connect(name, { burst: 200 });
    await pager.send({ ...PAGE, incidentId: 'earlier-1' });
    const { receipt } = await pager.send();
    const receipts = receipt ? [receipt] : [];
    for (let press = 0; press < 120; press++) await service.press(service.pages()[0]);
    expect(await pager.poll(receipts)).toBe(false);
    await service.press();
    expect(await pager.poll(receipts)).toBe(true);
  });

  it('is not offered on a quiet message', async () => {
    const { service, pager } = await connect(name);
    await pager.send({ ...PAGE, kind: 'recovered' });
    expect([service.messages.length, service.pages()]).toEqual([1, []]);
  });
});

describe.each(Object.keys(SETTINGS))('when %s misbehaves', (name) => {
  const against = async (answer) => pagerFor(SETTINGS[name]((await serve(answer)).url)).send();

  it('a wrong token is final, and is not repeated even if the server quotes it', async () => {
    const result = await against(() => [401, { error: `unknown token ${TOKEN}` }]);
    expect(result).toEqual({ status: 'failed', detail: 'HTTP 401, not authorised: unknown token [secret]' });
  });

  it.each([
    ['a name and password', 'me:p%40ss%22word', 'me:p@ss"word', 'p@ss'],
    ['a password with a bare percent sign', 'me:100%sure', 'me:100%sure', 'sure'],
    ['a password alone', ':hunter22', ':hunter22', 'hunter'],
    ['a name alone', 'hunter22', 'hunter22:', 'hunter'],
  ])('%s in its address is not repeated in any form', async (_, written, login, telltale) => {
    const basic = btoa(login);
    const { url } = await serve(() => [401, { errors: [login, encodeURIComponent(login), `Basic ${basic}`] }]);
    const { detail } = await pagerFor(SETTINGS[name](url.replace('//', `//${written}@`))).send();
    expect(detail).toMatch(/^HTTP 401, not authorised: .*Basic \[secret\]/);
    for (const part of [telltale, encodeURIComponent(telltale), basic.slice(0, 8)]) expect(detail).not.toContain(part);
  });

  it('a 500 is worth retrying', async () => {
    expect(await against(() => [500, '<html>oops</html>'])).toMatchObject({ status: 'retry', detail: 'HTTP 500' });
  });

  it("a 429 is retried when it says, but for Pushover's monthly quota", async () => {
    const expected = name === 'pushover' ? { status: 'failed' } : { status: 'retry', retryAfterMs: 42_000 };
    expect(await against(() => [429, {}, { 'retry-after': '42' }])).toMatchObject(expected);
  });

  it('a login page in its place is no delivery', async () => {
    expect(await against(() => [200, '<html>Hotel Wi-Fi</html>'])).toEqual({
      status: 'retry',
      detail: expect.stringContaining('is not'),
    });
  });

  it('a redirect is not followed', async () => {
    expect(await against(() => [302, '', { location: '/login' }])).toMatchObject({
      status: 'failed',
      detail: expect.stringContaining('redirect'),
    });
  });

  it('a dead network means that nothing was sent', async () => {
    const service = await serve(() => null);
    service.close();
    expect(await pagerFor(SETTINGS[name](service.url)).send()).toEqual({
      status: 'retry',
      detail: 'cannot connect (ECONNREFUSED)',
    });
  });
});

describe.each(['ntfy', 'pushover', 'telegram', 'alertmanager'])('a login page in place of %s', (name) => {
  it.each(['<html>Hotel Wi-Fi</html>', '{"error":"Log in"}'])(
    'such as %s is named by a poll and by a probe',
    async (page) => {
      const pager = pagerFor(SETTINGS[name]((await serve(() => [200, page])).url));
      const named = { status: 'retry', detail: expect.stringContaining('is not') };
      expect([await pager.poll(['r0']), await pager.probe()]).toEqual([named, named]);
    },
  );

  it('is told from the service itself by a probe that sends nothing', async () => {
    const { service, pager } = await connect(name);
    expect([await pager.probe(), service.messages ?? service.alerts]).toEqual([{ status: 'delivered' }, []]);
  });
});

it.each(['ntfy', 'pushover', 'telegram', 'slack', 'discord'])(
  "a gateway's JSON in place of %s's is no delivery",
  async (name) => {
    const { url } = await serve(() => [200, { error: 'Log in' }]);
    expect(await pagerFor(SETTINGS[name](url)).send()).toEqual({
      status: 'retry',
      detail: expect.stringContaining('is not'),
    });
  },
);

it.each([
  ['pushover', { status: 0, errors: ['No such user'] }],
  ['telegram', { ok: false, description: 'No such user' }],
])('a refusal that %s sends with a 200 is final, and given in its words', async (name, body) => {
  const { url } = await serve(() => [200, body]);
  expect(await pagerFor(SETTINGS[name](url)).send()).toEqual({
    status: 'failed',
    detail: expect.stringMatching(/^HTTP 200: .*No such user/),
  });
});

describe('any service', () => {
  it('that hangs is given up on, with the outcome unknown', async () => {
    const service = await serve(() => void vi.advanceTimersByTime(15_000));
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const result = await pagerFor(SETTINGS.ntfy(service.url)).send().finally(vi.useRealTimers);
    expect(result).toEqual({ status: 'unknown', detail: 'no answer in 15 s' });
  });

  it('that floods us is cut off', async () => {
    const service = await serve(() => [200, 'x'.repeat(3_000_000)]);
    expect((await pagerFor(SETTINGS.ntfy(service.url)).send()).detail).toBe(
      'the reply is larger than the limit of 1 MB',
    );
  });

  it.each([
    ['telegram', { ok: false, parameters: { retry_after: 7 } }, { status: 'retry', retryAfterMs: 7000 }],
    ['discord', { retry_after: 1.5 }, { status: 'retry', retryAfterMs: 1500 }],
    ['ntfy', { code: 42901 }, { status: 'retry', retryAfterMs: 15_000 }],
    ['ntfy', { code: 42908 }, { status: 'failed' }],
  ])('is read in its own terms: a 429 from %s', async (name, body, expected) => {
    expect(await pagerFor(SETTINGS[name]((await serve(() => [429, body])).url)).send()).toMatchObject(expected);
  });

  it('may have its secret in a file, and says which file is missing', async () => {
    const [home, service] = [new Home(), await services.pushoverServer()];
    const pager = pagerFor({ ...SETTINGS.pushover(`${service.url}/1/messages.json`), token: 'file:~/token.txt' }, home);
    expect(pager.defect()).toBe('the secret file:~/token.txt cannot be read: it does not exist');
    home.write('token.txt', `${TOKEN}\r\n`);
    expect([pager.defect(), (await pager.send()).status]).toEqual([null, 'delivered']);
  });
});

it('a deleted Discord webhook is not called again', async () => {
  const service = await serve(() => [404, { message: 'Unknown Webhook' }]);
  const pager = pagerFor(SETTINGS.discord(service.url));
  expect([(await pager.send()).status, (await pager.send()).status, service.requests.length]).toEqual([
    'failed',
    'failed',
    1,
  ]);
});

it('a JSON webhook and a command both get the event', async () => {
  const [home, service] = [new Home(), await serve(() => [204])];
  const calls = home.program('notify');
  await pagerFor({ type: 'webhook', url: service.url }).send();
  await pagerFor({ type: 'command', command: `notify --to 'on call' "$HOME"` }, home).send();
  const event = { ...PAGE, host: os.hostname() };
  expect(service.requests[0].json).toEqual(event);
  expect(calls()[0].args).toEqual(['--to', 'on call', '$HOME', JSON.stringify(event)]);
});

describe('pavlok-cloud', () => {
  async function band(settings, interfere) {
    const service = await services.pavlokServer(interfere);
    return { service, pager: pagerFor({ ...SETTINGS.pavlok(service.url), ...settings }) };
  }

  it('vibrates, beeps and then zaps, as set', async () => {
    const { service, pager } = await band({ token: `Bearer ${TOKEN}`, vibe: { count: 2 }, zap: { strength: 30 } });
    expect(await pager.send()).toEqual({ status: 'delivered' });
    expect(service.stimuli).toEqual(['vibe 80', 'vibe 80', 'beep 100', 'zap 30']);
  });

  it('stops between steps when acknowledged, and gives the shock back', async () => {
    const { service, pager } = await band({ pauseSeconds: 60 });
    const answered = new AbortController();
    const result = pager.send(PAGE, { signal: answered.signal });
    await until(() => service.stimuli.length > 0);
    answered.abort();
    expect([await result, service.stimuli]).toEqual([{ status: 'delivered', withoutShock: true }, ['vibe 80']]);
  });

  it('never zaps without a saved booking', async () => {
    const { service, pager } = await band();
    await pager.send(PAGE, { mayShock: false });
    expect(service.stimuli).toEqual(['vibe 80', 'beep 100']);
  });

  it('says that a zap may have landed when its answer is lost', async () => {
    const { pager } = await band({}, (type) => (type === 'zap' ? [502] : undefined));
    expect((await pager.send()).status).toBe('unknown');
  });
});

it('a program that fails only after a while may have shocked', () => {
  const failed = { ended: 'exit', code: 1, stdout: '', stderr: '' };
  expect([failureOfRun(failed, 500).status, failureOfRun(failed, 120_000).status]).toEqual(['retry', 'unknown']);
});
