import { hash } from 'node:crypto';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { DAY, HOUR, SECOND } from '../../base/time.ts';
import type { SendResult } from '../../core/model/inputs.ts';
import { jsonOf } from '../../system/http.ts';
import { CACHE_DELAY, NtfyClient, ntfyTopic } from '../ntfy-client.ts';
import { DELIVERED, machineName, type PagerContext } from '../pager.ts';
import type { HeartbeatService } from './service.ts';

/** Of a day's messages, beats leave this share to pages, up to this many. */
const RESERVE = { share: 1 / 5, most: 50 };

export const delayedMessageSettings = z.object({
  type: z.literal('ntfy').meta({ title: 'ntfy, on my phone' }),
  ...ntfyTopic,
});

/** A message that the server sends at the deadline, unless a later one with the same sequence id replaces it. */
export function delayedMessage(
  settings: z.infer<typeof delayedMessageSettings>,
  { secrets, places }: PagerContext,
): HeartbeatService {
  const client = new NtfyClient(settings, secrets);
  const machine = hash('sha256', `${os.hostname()} ${places.home}`).slice(0, 12);
  const sequence = `watchdog-${machine}`;

  async function takeBack(): Promise<SendResult> {
    await client.call(`/${client.topic}/${sequence}`, { method: 'DELETE' });
    return DELIVERED;
  }

  return {
    takesDeadline: true,
    stop: (sinceLastMs) => lastIsCached(sinceLastMs).then(takeBack),
    probe: () => client.call('/v1/health').then((reply) => jsonOf(reply, 'healthy') && DELIVERED),

    async beat(deadlineInMs, sinceLastMs) {
      const [quota] = await Promise.all([client.quota(), lastIsCached(sinceLastMs)]);
      const reserve = quota ? Math.min(quota.limit * RESERVE.share, RESERVE.most) : 0;
      if (quota && quota.left <= reserve) {
        // Left alone, the last beat would ring. Taking it back costs a message too, so that has its own floor.
        if (quota.left > reserve / 2) await takeBack();
        const detail = "it is paused, to keep the last of today's ntfy messages for pages";
        return { status: 'retry', detail, retryAfterMs: HOUR };
      }

      const reply = await client.publish({
        sequence_id: sequence,
        delay: `${Math.round(Math.min(Math.max(deadlineInMs, 10 * SECOND), 3 * DAY) / SECOND)}s`,
        priority: 5,
        tags: ['rotating_light'],
        title: 'Session Watchdog has gone quiet',
        message: `${machineName()} is armed, but asleep, off or offline. Nothing is watching your agents.`,
      });
      if (reply.sequence_id === sequence) return DELIVERED;
      return {
        status: 'declined',
        detail: 'the ntfy server is older than 2.16 and cannot replace a message; expect one false alarm',
      };
    },
  };
}

async function lastIsCached(sinceLastMs: number): Promise<void> {
  if (sinceLastMs < CACHE_DELAY) await sleep(CACHE_DELAY - Math.max(0, sinceLastMs));
}
