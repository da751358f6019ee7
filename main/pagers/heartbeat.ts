import { createHash } from 'node:crypto';
import os from 'node:os';
import * as z from 'zod';
import type { SendResult } from '../core/inputs.ts';
import { DAY, SECOND } from '../core/time.ts';
import { HTTP_URL, secret, serverUrl } from '../storage/fields.ts';
import type { Places } from '../storage/places.ts';
import { Secrets } from '../storage/secrets.ts';
import { endpoint, request } from '../system/http.ts';
import { attempt } from './chain.ts';
import { ntfyTopic, publish } from './ntfy.ts';
import { DELIVERED, type Tools } from './pager.ts';

const healthchecks = z.object({
  type: z.literal('healthchecks'),
  url: secret('Ping address', HTTP_URL),
  apiKey: secret('Read-write API key, to pause the check when disarmed').optional(),
  apiUrl: serverUrl.optional().meta({ title: 'API address, if self-hosted elsewhere' }),
});
const ntfy = z.object({ type: z.literal('ntfy'), ...ntfyTopic });
const plainUrl = z.object({
  type: z.literal('url'),
  url: secret('Address to call while armed', HTTP_URL),
  stopUrl: secret('Address to call when disarmed', HTTP_URL).optional(),
});

export const heartbeatSettings = z.discriminatedUnion('type', [healthchecks, ntfy, plainUrl]);

export type HeartbeatSettings = z.infer<typeof heartbeatSettings>;

/** An alarm kept off this machine, which goes off unless we keep putting it back. */
export interface Heartbeat {
  /** It takes the deadline that we give it. Otherwise the service has its own, and expects steady pings. */
  takesDeadline: boolean;
  identity: string;
  beat(deadlineInMs: number): Promise<SendResult>;
  stop(): Promise<SendResult>;
}

type Service = Omit<Heartbeat, 'identity'>;

export function createHeartbeat(settings: HeartbeatSettings, places: Places): Heartbeat {
  const secrets = new Secrets(places);
  const service = connect(settings, { secrets, places });
  return {
    takesDeadline: service.takesDeadline,
    identity: createHash('sha256').update(JSON.stringify(settings)).digest('hex').slice(0, 8),
    beat: (deadlineInMs) => attempt(secrets, () => service.beat(deadlineInMs)),
    stop: () => attempt(secrets, () => service.stop()),
  };
}

function connect(settings: HeartbeatSettings, tools: Tools): Service {
  if (settings.type === 'ntfy') return delayedMessage(settings, tools);
  const { secrets } = tools;
  const call = async (url: string | undefined): Promise<SendResult> => {
    if (url) await request(secrets.reveal(url));
    return DELIVERED;
  };
  return {
    takesDeadline: false,
    beat: () => call(settings.url),
    stop: () => (settings.type === 'url' ? call(settings.stopUrl) : pauseCheck(settings, secrets)),
  };
}

async function pauseCheck(
  { url, apiKey, apiUrl }: z.infer<typeof healthchecks>,
  secrets: Secrets,
): Promise<SendResult> {
  if (!apiKey)
    return { status: 'failed', detail: 'without apiKey the check cannot be paused, so it will raise its alarm' };
  const ping = new URL(secrets.reveal(url));
  const uuid = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i.exec(ping.pathname)?.[0];
  if (!uuid) return { status: 'failed', detail: 'only a ping address with a UUID can be paused' };
  const server = apiUrl ?? (ping.hostname === 'hc-ping.com' ? 'https://healthchecks.io' : ping.origin);
  const headers = { 'X-Api-Key': secrets.reveal(apiKey) };
  await request(endpoint(server, `/api/v3/checks/${uuid}/pause`, '/api/v3'), { method: 'POST', headers });
  return DELIVERED;
}

/** A message that the server sends at the deadline, unless a later one with the same sequence id replaces it. */
function delayedMessage(settings: z.infer<typeof ntfy>, { secrets, places }: Tools): Service {
  const machine = createHash('sha256').update(`${os.hostname()} ${places.home}`).digest('hex').slice(0, 12);
  const sequence = `watchdog-${machine}`;
  return {
    takesDeadline: true,

    async beat(deadlineInMs) {
      const reply = await publish(settings, secrets, {
        sequence_id: sequence,
        delay: `${Math.round(Math.min(Math.max(deadlineInMs, 10 * SECOND), 3 * DAY) / SECOND)}s`,
        priority: 5,
        tags: ['rotating_light'],
        title: 'Session Watchdog has gone quiet',
        message: `${os.hostname()} is armed, but asleep, off or offline. Nothing is watching Claude.`,
      });
      if (reply.sequence_id === sequence) return DELIVERED;
      return {
        status: 'declined',
        detail: 'the ntfy server is older than 2.16 and cannot replace a message; expect one false alarm',
      };
    },

    async stop() {
      const token = settings.token && secrets.reveal(settings.token);
      await request(endpoint(settings.url, `/${secrets.reveal(settings.topic)}/${sequence}`, ''), {
        method: 'DELETE',
        token,
      });
      return DELIVERED;
    },
  };
}
