import { randomBytes } from 'node:crypto';
import { editConfig, readWritten } from '../config/editor.ts';
import { readConfig } from '../config/loading.ts';
import type { Subscription } from '../contract/settings.ts';
import { type PagerSettings, pagerSettings } from '../pagers/kinds.ts';
import { parseWritten } from '../storage/coerce-settings.ts';
import type { Places } from '../storage/places.ts';
import { Secrets } from '../storage/secrets.ts';
import { entryOf, listOf } from '../storage/written-json.ts';

export const USUAL_NTFY_SERVER = 'https://ntfy.sh';

type Phone = Extract<PagerSettings, { type: 'ntfy' | 'pushover' | 'telegram' }>;

export function isPhone(pager: PagerSettings): pager is Phone {
  return ['ntfy', 'pushover', 'telegram'].includes(pager.type);
}

/** The phones, each with its place in the file, where a faulty pager may stand before it. */
export function writtenPhones(places: Places): (Phone & { index: number })[] {
  return listOf(entryOf(readWritten(places).json, 'pagers')).flatMap((written, index) => {
    const pager = parseWritten(pagerSettings, written);
    return pager && isPhone(pager) ? { index, ...pager } : [];
  });
}

/** With `answers`, the chat is also sent what it takes to answer: the question, the command or the last words. */
export function addTelegramPager(places: Places, chat: object, answers: boolean): void {
  const pager = { type: 'telegram', ...chat, summaries: true, details: answers, answers };
  editConfig(places, [{ path: ['pagers', -1], value: pager }]);
}

/** Gives the topic that this server already has, if any. A new one is long and random: its name is all that protects it. */
export function addNtfyPager(places: Places, server = USUAL_NTFY_SERVER): Subscription {
  if (!/^https?:\/\/\S+$/.test(server) || !URL.canParse(server))
    throw new Error('The server must be an http:// or https:// address.');
  const { pagers } = readConfig(places).settings;
  const known = pagers.find((pager) => pager.type === 'ntfy' && isSameServer(pager.url, server));
  const pager = known ?? {
    type: 'ntfy',
    url: server,
    topic: `watchdog-${randomBytes(10).toString('hex')}`,
    summaries: true,
  };
  if (!known) editConfig(places, [{ path: ['pagers', -1], value: pager }]);
  return subscriptionOf(pager, places);
}

function isSameServer(...addresses: string[]): boolean {
  return new Set(addresses.map((address) => address.toLowerCase().replace(/\/+$/, ''))).size === 1;
}

/** What a phone needs to hear an ntfy pager, given as it is written in the config. */
export function subscriptionOf(written: unknown, places: Places): Subscription {
  const pager = parseWritten(pagerSettings, written);
  if (pager?.type !== 'ntfy') throw new Error('Fill in this pager first.');
  const topic = new Secrets(places).reveal(pager.topic);
  return { topic, ...subscribing(new URL(pager.url), topic) };
}

/** How to subscribe on each phone. Only an `ntfy://` link opens the Android app, and no link opens the iPhone's. */
function subscribing({ protocol, host, origin, pathname }: URL, topic: string): Omit<Subscription, 'topic'> {
  const folder = pathname.replace(/\/+$/, '');
  const elsewhere = origin === USUAL_NTFY_SERVER ? '' : `, with "Use another server" set to ${origin}${folder}`;
  return {
    androidLink: `ntfy://${host}${folder}/${topic}${protocol === 'http:' ? '?secure=false' : ''}`,
    phones: [
      {
        name: 'Android',
        steps: [
          'Install the ntfy app, then scan the code with the camera.',
          'In the app, turn on instant delivery and insistent ringing, and let max priority override Do Not Disturb.',
          'When it rings, press Acknowledge, then swipe the notification away. Only the swipe, or opening the topic, stops the ringing.',
        ],
      },
      {
        name: 'iPhone',
        steps: [
          `Install the ntfy app, tap +, and type the topic${elsewhere}. The code does not work there.`,
          'ntfy stays silent on a muted phone. Leave the ringer on and allow ntfy in your Sleep focus, or use Pushover with Critical Alerts.',
          'When it rings, unlock the phone and press Acknowledge.',
        ],
      },
    ],
  };
}

/** Adds a heartbeat that rings the same phone, through the same topic. */
export function addNtfyHeartbeat(places: Places): void {
  const { heartbeat, pagers } = readConfig(places).settings;
  if (heartbeat) return;
  const pager = pagers.findLast((known) => known.type === 'ntfy');
  if (!pager) throw new Error('This needs an ntfy pager. Other services are under Settings.');
  const { type, url, topic, token } = pager;
  editConfig(places, [{ path: ['heartbeat'], value: { type, url, topic, token } }]);
}
