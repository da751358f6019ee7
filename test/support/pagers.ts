import { settingsSchema } from '../../main/config/settings.ts';
import { createChain } from '../../main/pagers/chain.ts';
import { Home } from './home.ts';
import * as services from './services.ts';

const { TOKEN } = services;
export const MISSION = '<!channel> @everyone $(x) *é* & ünï';
export const PAGE = {
  kind: 'page',
  reason: 'shop: API overloaded since 01:50',
  mission: MISSION,
  timeUtc: '2026-06-11T01:55:00.000Z',
  incidentId: 'now-1',
  sessions: [],
};

export function pagerFor(settings, home = new Home()) {
  const [pager] = createChain(settingsSchema.parse({ pagers: [settings] }), home.places, true);
  const send = (message = PAGE, sending = {}) =>
    pager.send(message, { signal: new AbortController().signal, mayShock: true, note() {}, ...sending });
  const poll = (receipts = [], how = {}) =>
    pager.poll({ alarmId: PAGE.incidentId, receipts }, { hold: false, signal: new AbortController().signal, ...how });
  /** What the phone has said besides acknowledging. */
  async function answers(offers) {
    const heard = [];
    const how = { hold: false, signal: new AbortController().signal, onPhoneAnswer: (answer) => heard.push(answer) };
    await pager.poll({ alarmId: PAGE.incidentId, receipts: [], offers: () => offers }, how);
    return heard;
  }
  return { ...pager, send, poll, answers };
}

export const SETTINGS = {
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
  alertmanager: services.alertmanagerServer,
};

export async function connect(name, options = {}) {
  const service = await SERVERS[name]({ token: TOKEN, ...options });
  return { service, pager: pagerFor(SETTINGS[name](service.url)) };
}
