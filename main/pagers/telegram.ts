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

const BATCH = 100;

const settings = z.object({
  type: z.literal('telegram'),
  token: secret('Bot token'),
  chatId: text.meta({ title: 'Chat id' }),
  url: serverUrl.default('https://api.telegram.org'),
  ...ladder,
});

const updatesSchema = z.array(
  z.object({
    update_id: z.number(),
    callback_query: z.object({ id: z.string(), data: z.string().optional() }).optional(),
  }),
);
const floodSchema = z.object({ parameters: z.object({ retry_after: z.number() }) });

function refusal(reply: Reply): SendFailure | undefined {
  const seconds = floodSchema.safeParse(reply.json).data?.parameters.retry_after;
  return seconds === undefined ? undefined : retryIn(describeRefusal(reply), seconds);
}

export const telegram = pagerKind(settings, (pager, { secrets }) => {
  let offset: number | undefined;

  async function call(method: string, json: object): Promise<unknown> {
    const reply = await request(endpoint(pager.url, `/bot${secrets.reveal(pager.token)}/${method}`, ''), {
      json,
      refusal,
    });
    if (jsonOf(reply).ok !== true) throw new ServiceError({ status: 'failed', detail: describeRefusal(reply) });
    return reply.json?.result;
  }

  return {
    hears: ['recovered'],
    verify: () => void secrets.reveal(pager.token),

    async send(message) {
      const button = { text: 'Acknowledge', callback_data: message.incidentId };
      // Without `parse_mode`, nothing in the text is markup.
      await call('sendMessage', {
        chat_id: pager.chatId,
        text: `${titleOf(message)}\n${bodyOf(message)}`,
        ...(wakes(message) ? { reply_markup: { inline_keyboard: [[button]] } } : { disable_notification: true }),
      });
      return DELIVERED;
    },

    async isAcknowledged({ alarmId }) {
      // Old presses are read past, a few batches at most. The one that counts is not confirmed, so a crash cannot lose it.
      for (let batch = 0; batch < 10; batch++) {
        const found = await call('getUpdates', {
          offset,
          limit: BATCH,
          timeout: 0,
          allowed_updates: ['callback_query'],
        });
        const updates = updatesSchema.safeParse(found).data ?? [];
        const press = updates.find((update) => update.callback_query?.data === alarmId)?.callback_query;
        const last = updates.at(-1);
        const answered = press ?? last?.callback_query;
        if (answered) {
          const text = press ? 'Acknowledged' : 'That page is over';
          // It only stops the button's spinner, so the acknowledgement does not wait for it.
          void call('answerCallbackQuery', { callback_query_id: answered.id, text }).catch(() => {});
        }
        if (press) return true;
        if (last) offset = last.update_id + 1;
        if (updates.length < BATCH) break;
      }
      return false;
    },
  };
});
