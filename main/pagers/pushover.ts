import * as z from 'zod';
import { secret, serverUrl, text } from '../storage/fields.ts';
import {
  describeRefusal,
  endpoint,
  jsonOf,
  type Reply,
  request,
  retryIn,
  type SendFailure,
  ServiceError,
} from '../system/http.ts';
import { bodyOf, DELIVERED, ladder, pagerKind, titleOf, wakes } from './pager.ts';

/** Pushover stops after 50 repeats, so these ring for the full half hour. */
const EMERGENCY = { priority: '2', retry: '40', expire: '1800' };

const settings = z.object({
  type: z.literal('pushover'),
  token: secret('Application token'),
  user: secret('User key'),
  sound: text.default('persistent').meta({ title: 'Sound' }),
  url: serverUrl.default('https://api.pushover.net'),
  ...ladder,
});

/** Repeating a 4xx gets the address blocked, and a 429 means the month's quota. */
function refusal(reply: Reply): SendFailure {
  const detail = describeRefusal(reply);
  return reply.status >= 500
    ? retryIn(detail, Math.max(5, reply.retryAfterSeconds ?? 0))
    : { status: 'failed', detail };
}

export const pushover = pagerKind(settings, (pager, { secrets }) => {
  const url = (path: string): string => endpoint(pager.url, path, '/1/messages.json');
  const receiptUrl = (receipt: string, rest: string): string =>
    url(`/1/receipts/${encodeURIComponent(receipt)}${rest}`);
  const refusedReceipts = new Set<string>();

  /** Asks about each receipt in turn. One that fails must not keep the others from being asked. */
  async function forEach(receipts: string[], ask: (receipt: string) => Promise<Reply>): Promise<Reply[]> {
    const replies: Reply[] = [];
    const errors: unknown[] = [];
    for (const receipt of receipts.filter((known) => !refusedReceipts.has(known))) {
      try {
        replies.push(await ask(receipt));
      } catch (error) {
        if (error instanceof ServiceError && error.result.status === 'failed') refusedReceipts.add(receipt);
        errors.push(error);
      }
    }
    if (errors.length > 0 && !replies.some(({ json }) => json?.acknowledged)) throw errors[0];
    return replies;
  }

  return {
    hears: ['recovered'],
    verify: () => void [secrets.reveal(pager.token), secrets.reveal(pager.user)],

    async send(message) {
      const form = {
        token: secrets.reveal(pager.token),
        user: secrets.reveal(pager.user),
        title: titleOf(message),
        message: bodyOf(message),
        ...(wakes(message) ? { ...EMERGENCY, sound: pager.sound } : { priority: '-1' }),
      };
      const reply = await request(url('/1/messages.json'), { form, refusal });
      const { status, receipt } = jsonOf(reply);
      if (status !== 1) return { status: 'failed', detail: describeRefusal(reply) };
      return typeof receipt === 'string' ? { status: 'delivered', receipt } : DELIVERED;
    },

    async isAcknowledged({ receipts }) {
      const query = `.json?token=${encodeURIComponent(secrets.reveal(pager.token))}`;
      const replies = await forEach(receipts, (receipt) => request(receiptUrl(receipt, query), { refusal }));
      return replies.some(({ json }) => json?.acknowledged === 1 || json?.acknowledged === true);
    },

    async standDown({ receipts }) {
      const form = { token: secrets.reveal(pager.token) };
      await forEach(receipts, (receipt) => request(receiptUrl(receipt, '/cancel.json'), { form, refusal }));
      return DELIVERED;
    },
  };
});
