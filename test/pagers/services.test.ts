import { describe, expect, it, vi } from 'vitest';
import { createChain } from '../../main/pagers/chain.ts';
import { createHeartbeat } from '../../main/pagers/heartbeat.ts';
import { failureOfRun } from '../../main/pagers/pager.ts';
import { settingsSchema } from '../../main/storage/settings.ts';
import { Home, until } from '../support/home.ts';
import * as services from '../support/services.ts';

const { serve, TOKEN } = services;
const MISSION = '<!channel> @everyone $(x) *é* & ünï';
const PAGE = {
  kind: 'page',
  reason: 'shop: API overloaded since 01:50',
  mission: MISSION,
  timeUtc: '2026-06-11T01:55:00.000Z',
  incidentId: 'now-1',
  sessions: [],
};

function pagerFor(settings, home = new Home()) {
  const [pager] = createChain(settingsSchema.parse({ pagers: [settings] }), home.places, true);
  const send = (message = PAGE, sending = {}) =>
    pager.send(message, { signal: new AbortController().signal, mayShock: true, note() {}, ...sending });
  return { ...pager, send };
}

const SETTINGS = {
  ntfy: (url) => ({ type: 'ntfy', url, topic: 'night', token: TOKEN, ackToken: TOKEN }),
  pushover: (url) => ({ type: 'pushover', url, token: TOKEN, user: 'user-key' }),
  telegram: (url) => ({ type: 'telegram', url, token: TOKEN, chatId: '42' }),
  slack: (url) => ({ type: 'webhook', format: 'slack', url: `${url}/services/${TOKEN}` }),
  discord: (url) => ({ type: 'webhook', format: 'discord', url: `${url}/api/webhooks/1/${TOKEN}` }),
  pavlok: (url) => ({ type: 'pavlok-cloud', url, token: TOKEN, pauseSeconds: 0 }),
  alertmanager: (url) => ({ type: 'alertmanager', url, token: TOKEN }),
};

const SERVERS = {
  ntfy: services.ntfyServer,
  pushover: services.pushoverServer,
  telegram: services.telegramServer,
  slack: services.slackServer,
  discord: services.discordServer,
};

async function connect(name) {
  const service = await SERVERS[name]({ token: TOKEN });
  return { service, pager: pagerFor(SETTINGS[name](service.url)) };
}

describe.each(['ntfy', 'pushover', 'telegram', 'slack', 'discord'])('%s', (name) => {
  it('delivers a hostile name as text', async () => {
    const { service, pager } = await connect(name);
    expect((await pager.send()).status).toBe('delivered');
    expect(service.texts()).toEqual([expect.stringContaining(`${PAGE.reason}\nMission: ${MISSION}`)]);
  });

  it("keeps within the service's size limits", async () => {
    const { pager } = await connect(name);
    for (const filler of ['🌙', '界', '*'])
      expect((await pager.send({ ...PAGE, reason: filler.repeat(5000) })).status).toBe('delivered');
  });
});

describe.each(['ntfy', 'pushover', 'telegram'])('Acknowledge on %s', (name) => {
  it('counts for this incident only', async () => {
    const { service, pager } = await connect(name);
    await pager.send({ ...PAGE, incidentId: 'earlier-1' });
    const { receipt } = await pager.send();
    const ringing = { alarmId: 'now-1', receipts: receipt ? [receipt] : [] };
    for (let press = 0; press < 120; press++) await service.press(service.pages()[0]);
    expect(await pager.poll(ringing)).toBe(false);
    await service.press();
    expect(await pager.poll(ringing)).toBe(true);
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

it("ntfy's button never carries the main token", async () => {
  const service = await services.ntfyServer({ token: TOKEN });
  await pagerFor({ ...SETTINGS.ntfy(service.url), ackToken: undefined }).send();
  expect(JSON.stringify(service.pages())).toContain('Acknowledge');
  expect(JSON.stringify(service.pages())).not.toContain(TOKEN);
});

it('Pushover stops ringing when stood down', async () => {
  const { service, pager } = await connect('pushover');
  const receipts = [(await pager.send()).receipt, (await pager.send()).receipt];
  await pager.standDown({ alarmId: 'now-1', receipts });
  expect(service.messages.map(({ cancelled }) => cancelled)).toEqual([1, 1]);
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
  expect(service.requests[0].json).toEqual(PAGE);
  expect(calls()[0].args).toEqual(['--to', 'on call', '$HOME', JSON.stringify(PAGE)]);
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

describe('a heartbeat', () => {
  const heartbeat = (settings) =>
    createHeartbeat(settingsSchema.parse({ heartbeat: settings }).heartbeat, new Home().places);

  it('on ntfy keeps one delayed message, and deletes it', async () => {
    const service = await services.ntfyServer();
    const beat = heartbeat({ type: 'ntfy', url: service.url, topic: 'night' });
    await beat.beat(7_200_000);
    await beat.beat(900_000);
    expect([...service.pending.values()]).toMatchObject([{ delay: '900s', priority: 5 }]);
    await beat.stop();
    expect([service.pending.size, service.messages]).toEqual([0, []]);
  });

  it('on an ntfy server that cannot replace messages says so', async () => {
    const service = await services.ntfyServer({ knowsSequences: false });
    expect(await heartbeat({ type: 'ntfy', url: service.url, topic: 'night' }).beat(900_000)).toMatchObject({
      status: 'declined',
      detail: expect.stringContaining('2.16'),
    });
  });

  it('on Healthchecks pings, and pauses the check', async () => {
    const uuid = '0f0e0d0c-0b0a-4908-8706-050403020100';
    const service = await serve(() => [200, 'OK']);
    const beat = heartbeat({ type: 'healthchecks', url: `${service.url}/ping/${uuid}`, apiKey: TOKEN });
    await beat.beat(0);
    await beat.stop();
    expect(service.requests).toMatchObject([
      { method: 'GET', path: `/ping/${uuid}` },
      { method: 'POST', path: `/api/v3/checks/${uuid}/pause`, text: '', headers: { 'x-api-key': TOKEN } },
    ]);
  });
});

it('a program that fails only after a while may have shocked', () => {
  const failed = { ended: 'exit', code: 1, stdout: '', stderr: '' };
  expect([failureOfRun(failed, 500).status, failureOfRun(failed, 120_000).status]).toEqual(['retry', 'unknown']);
});
