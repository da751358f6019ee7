import * as z from 'zod';
import { secret, serverUrl } from '../storage/fields.ts';
import type { Secrets } from '../storage/secrets.ts';
import {
  bearer,
  describeRefusal,
  endpoint,
  jsonOf,
  parseJson,
  type Reply,
  request,
  type SendFailure,
} from '../system/http.ts';
import { bodyOf, ladder, pagerKind, titleOf, wakes } from './pager.ts';

const DAILY_QUOTA_SPENT = 42908;

/** Anyone who knows an open topic's name can read it, so the name is a secret too. */
export const ntfyTopic = {
  url: serverUrl.default('https://ntfy.sh'),
  topic: secret('Topic', { test: /^[\w-]{1,64}$/, text: 'must be 1 to 64 letters, digits, - or _' }),
  token: secret('Access token').optional(),
};

interface Topic {
  url: string;
  topic: string;
  token?: string | undefined;
}

/** JSON goes to the server's root, not to the topic's address. */
export async function publish(to: Topic, secrets: Secrets, fields: object): Promise<Record<string, unknown>> {
  const json = { topic: secrets.reveal(to.topic), ...fields };
  return jsonOf(await request(endpoint(to.url, '/'), { json, token: to.token && secrets.reveal(to.token), refusal }));
}

function refusal(reply: Reply): SendFailure | undefined {
  return reply.json?.code === DAILY_QUOTA_SPENT ? { status: 'failed', detail: describeRefusal(reply) } : undefined;
}

const settings = z.object({
  type: z.literal('ntfy'),
  ...ntfyTopic,
  ackToken: secret('Token for the Acknowledge button').optional(),
  ...ladder,
});

export const ntfy = pagerKind(settings, (pager, { secrets }) => {
  const ackUrl = (): string => endpoint(pager.url, `/${secrets.reveal(pager.topic).slice(0, 60)}-ack`, '');

  /** Every subscriber can read the button's headers, so the main token never goes there. */
  function button(alarmId: string): object {
    const headers = pager.ackToken ? { headers: { Authorization: bearer(secrets.reveal(pager.ackToken)) } } : {};
    const url = ackUrl().replace(/\/\/[^/@]*@/, '//');
    return { action: 'http', label: 'Acknowledge', url, method: 'POST', body: alarmId, clear: true, ...headers };
  }

  return {
    hears: ['recovered'],

    verify() {
      for (const written of [pager.topic, pager.token, pager.ackToken]) written && secrets.reveal(written);
    },

    async send(message) {
      const urgency = wakes(message)
        ? { priority: 5, tags: ['rotating_light'], actions: [button(message.incidentId ?? '')] }
        : { priority: 2 };
      const { time } = await publish(pager, secrets, { title: titleOf(message), message: bodyOf(message), ...urgency });
      // The server's own clock, since ours may differ.
      return typeof time === 'number' ? { status: 'delivered', receipt: String(time - 1) } : { status: 'delivered' };
    },

    async isAcknowledged({ alarmId, receipts }) {
      const token = pager.token && secrets.reveal(pager.token);
      const { text } = await request(`${ackUrl()}/json?poll=1&since=${receipts[0] ?? 'all'}`, { token });
      return text
        .split('\n')
        .map(parseJson)
        .some((line) => line?.event === 'message' && line.message === alarmId);
    },
  };
});
