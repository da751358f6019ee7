import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { MINUTE } from '../base/time.ts';
import { secret } from '../storage/fields.ts';
import { bearer, jsonOf, parseJson, type Request } from '../system/http.ts';
import { CACHE_DELAY, NtfyClient, ntfyTopic } from './ntfy-client.ts';
import { answering, bodyOf, buttonsOf, DELIVERED, ladder, pagerKind, readButton, titleOf, wakes } from './pager.ts';

/** The server writes a line every 45 s, so a stream that is silent for this long is dead. */
const LONGEST_SILENCE = 2 * MINUTE;

const settings = z.object({
  type: z.literal('ntfy').meta({ title: 'Phone: ntfy' }),
  ...ntfyTopic,
  ackToken: secret('Token for the Acknowledge button').optional(),
  ...ladder,
  ...answering,
});

export const ntfy = pagerKind(settings, (pager, { secrets }) => {
  const client = new NtfyClient(pager, secrets);
  const ackPath = (): string => `/${client.topic.slice(0, 60)}-ack`;

  /**
   * Every subscriber can read the button's headers, so the main token never goes there. It has no `clear`, which on
   * Android removes the notification, and with it the swipe that stops the ringing.
   */
  function button({ label, sends }: { label: string; sends: string }): object {
    const headers = pager.ackToken ? { headers: { Authorization: bearer(secrets.reveal(pager.ackToken)) } } : {};
    const url = client.publicAddress(ackPath());
    return { action: 'http', label, url, method: 'POST', body: sends, ...headers };
  }

  async function read(query: string, options: Request, onEvent: (event: Record<string, unknown>) => void) {
    const onLine = (line: string): void => {
      if (line.trim()) onEvent(jsonOf({ status: 200, json: parseJson(line) }, 'event'));
    };
    await client.call(`${ackPath()}/json?${query}`, { ...options, onLine });
  }

  return {
    hears: ['recovered'],
    canHold: true,
    // Whoever knows the topic can press any button, and nobody learns who did.
    choices: ['continue', 'deny'],

    async probe() {
      await read('poll=1&since=1m', {}, () => {});
      // Reading still works once the day's messages are spent, though a page would be refused.
      if ((await client.quota())?.left === 0) throw new Error("today's messages are used up");
    },

    verify() {
      for (const written of [pager.topic, pager.token, pager.ackToken]) written && secrets.reveal(written);
    },

    async send(message) {
      const acknowledge = wakes(message) ? [{ label: 'Acknowledge', sends: message.incidentId ?? '' }] : [];
      const buttons = [...acknowledge, ...buttonsOf(message)];
      const actions = buttons.length > 0 ? buttons.map(button) : undefined;
      // Whoever has just answered is looking for the confirmation, which a low priority would fold away.
      const urgency = wakes(message)
        ? { priority: 5, tags: ['rotating_light'], actions }
        : { priority: message.kind === 'answer' ? 3 : 2, actions };
      const { time } = await client.publish({ title: titleOf(message), message: bodyOf(message), ...urgency });
      // The server's own clock, since ours may differ.
      return typeof time === 'number' ? { status: 'delivered', receipt: String(time - 1) } : DELIVERED;
    },

    async listen({ alarmId, receipts }, { hold, signal, onAnswer }) {
      const since = `since=${encodeURIComponent(receipts[0] ?? 'all')}`;
      const hear = ({ event, id, message }: Record<string, unknown>): void => {
        if (event !== 'message') return;
        const pressed = readButton(message);
        if (pressed) onAnswer({ type: 'answer', ...pressed, messageId: String(id), from: 'recipient' });
        if (message === alarmId) onAnswer({ type: 'acknowledge' });
      };
      const poll = (): Promise<void> => read(`poll=1&${since}`, { signal }, hear);
      if (!hold) return poll();

      // A press just before the stream opened is too early for the stream, and was not in the cache yet.
      const closed = new AbortController();
      let lookBack: Promise<void> | undefined;
      await read(since, { signal, longestSilenceMs: LONGEST_SILENCE }, (event) => {
        if (event.event === 'open')
          lookBack ??= sleep(CACHE_DELAY, null, { signal: closed.signal })
            .then(poll)
            .catch(() => {});
        hear(event);
      }).finally(() => closed.abort());
      await lookBack;
    },
  };
});
