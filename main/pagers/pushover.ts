import * as z from 'zod';
import { secret, serverUrl, text } from '../storage/fields.ts';
import {
  describeRefusal,
  endpoint,
  jsonOf,
  type Reply,
  type Request,
  request,
  retryIn,
  type SendFailure,
  ServiceError,
} from '../system/http.ts';
import { bodyOf, DELIVERED, ladder, pagerKind, titleOf, wakes } from './pager.ts';

/** Pushover stops after 50 repeats, so these ring for the full half hour. */
const EMERGENCY = { priority: '2', retry: '40', expire: '1800' };

/** Stands for the receipt of a page that may be ringing, and can be reached only by its tag. */
const LOST = 'lost';

const settings = z.object({
  type: z.literal('pushover').meta({ title: 'Phone: Pushover' }),
  token: secret('Application token'),
  user: secret('User key'),
  sound: text.default('persistent').meta({ title: 'Sound' }),
  url: serverUrl.default('https://api.pushover.net'),
  ...ladder,
});

/**
 * The failure for a refused request. A 4xx is not retried: repeating one gets the address blocked, and a 429 means the
 * month's quota.
 */
function refusal(reply: Reply): SendFailure {
  const detail = describeRefusal(reply);
  return reply.status >= 500
    ? retryIn(detail, Math.max(5, reply.retryAfterSeconds ?? 0))
    : { status: 'failed', detail };
}

async function call(address: string, options: Request): Promise<Record<string, unknown>> {
  const reply = await request(address, { ...options, refusal });
  if (jsonOf(reply, 'status').status !== 1)
    throw new ServiceError({ status: 'failed', detail: describeRefusal(reply) });
  return jsonOf(reply);
}

export const pushover = pagerKind(settings, (pager, { secrets }) => {
  const url = (path: string): string => endpoint(pager.url, path, '/1/messages.json');
  const receiptUrls = (receipts: string[], rest: string): string[] =>
    receipts.flatMap((receipt) => (receipt === LOST ? [] : url(`/1/receipts/${encodeURIComponent(receipt)}${rest}`)));
  const keys = () => ({ token: secrets.reveal(pager.token), user: secrets.reveal(pager.user) });
  const refused = new Set<string>();

  /** Last first. One that fails must not keep the others from being asked, unless the service is not answering. */
  async function callEach(addresses: string[], ask: (address: string) => Promise<unknown>): Promise<void> {
    const errors: unknown[] = [];
    for (const address of addresses.filter((known) => !refused.has(known)).reverse()) {
      try {
        await ask(address);
      } catch (error) {
        if (!(error instanceof ServiceError) || !error.wasAnswered) throw error;
        if (error.result.status === 'failed') refused.add(address);
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }

  return {
    hears: ['recovered'],
    verify: () => void keys(),
    probe: () => call(url('/1/users/validate.json'), { form: keys() }),

    async send(message, { receipts, note }) {
      const form = {
        ...keys(),
        title: titleOf(message),
        message: bodyOf(message),
        ...(wakes(message) ? { ...EMERGENCY, sound: pager.sound, tags: message.incidentId ?? '' } : { priority: '-1' }),
      };
      const { receipt } = await call(url('/1/messages.json'), { form }).catch((error: unknown) => {
        // A gateway's error or a garbled reply may stand in for the receipt.
        if (!receipts && error instanceof ServiceError && error.wasAnswered && error.result.status === 'retry')
          note(LOST);
        throw error;
      });
      return typeof receipt === 'string' ? { status: 'delivered', receipt } : DELIVERED;
    },

    listen({ receipts }, { signal, onAnswer }) {
      const query = `.json?token=${encodeURIComponent(secrets.reveal(pager.token))}`;
      return callEach(receiptUrls(receipts, query), async (address) => {
        const { acknowledged } = jsonOf(await request(address, { refusal, signal }), 'status', 'acknowledged');
        if (acknowledged === 1 || acknowledged === true) onAnswer({ type: 'acknowledge' });
      });
    },

    /** By tag, which also reaches a page whose reply was lost. */
    async cancelAlert({ alarmId }) {
      await call(url(`/1/receipts/cancel_by_tag/${encodeURIComponent(alarmId)}.json`), {
        form: { token: secrets.reveal(pager.token) },
      });
      return DELIVERED;
    },
  };
});
