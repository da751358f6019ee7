import * as z from 'zod';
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
  wrongReply,
} from '../system/http.ts';

export const USUAL_TELEGRAM_SERVER = 'https://api.telegram.org';

const BATCH = 100;
const MOST_BATCHES = 10;

const user = z.object({ id: z.number(), first_name: z.string().optional() });
const chat = z.object({ id: z.number(), username: z.string().optional() });
const typed = z.object({
  message_id: z.number().default(0),
  from: user,
  chat,
  text: z.string(),
  reply_to_message: z.object({ message_id: z.number() }).optional(),
  forward_origin: z.unknown().optional(),
  forward_date: z.unknown().optional(),
});
const pressed = z.object({ id: z.string(), from: user, data: z.string(), message: z.object({ chat }).optional() });
/** What does not fit, such as a sticker, is left out. */
const updateSchema = z.object({
  update_id: z.number(),
  message: typed.optional().catch(undefined),
  callback_query: pressed.optional().catch(undefined),
});
const floodSchema = z.object({ parameters: z.object({ retry_after: z.number() }) });

export type Update = z.infer<typeof updateSchema>;
export type Typed = z.infer<typeof typed>;

export function isForwarded({ forward_origin, forward_date }: Typed): boolean {
  return forward_origin !== undefined || forward_date !== undefined;
}

/** One bot, for the pager and for pairing. */
export class TelegramClient {
  constructor(
    private readonly url: string,
    private readonly token: () => string,
  ) {}

  async call(method: string, json: object, options: Request = {}): Promise<Reply> {
    const reply = await request(endpoint(this.url, `/bot${this.token()}/${method}`, ''), { ...options, json, refusal });
    if (jsonOf(reply, 'ok').ok !== true) throw new ServiceError({ status: 'failed', detail: describeRefusal(reply) });
    return reply;
  }

  async readBatch(options: Request, offset?: number): Promise<Update[]> {
    const json = { offset, limit: BATCH, timeout: 0, allowed_updates: ['message', 'callback_query'] };
    const reply = await this.call('getUpdates', json, options);
    const updates = z.array(updateSchema).safeParse(reply.json?.result).data;
    if (!updates) throw wrongReply(reply, 'a list of updates');
    return updates;
  }

  /**
   * An offset confirms, and so deletes, all before it, and goes stale when the ids start anew. So none is kept, and one
   * is given only to read past a full batch.
   */
  async *batches(options: Request): AsyncGenerator<Update[]> {
    let offset: number | undefined;
    for (let batch = 0; batch < MOST_BATCHES; batch++) {
      const updates = await this.readBatch(options, offset);
      yield updates;
      if (updates.length < BATCH) return;
      offset = (updates.at(-1)?.update_id ?? 0) + 1;
    }
  }
}

function refusal(reply: Reply): SendFailure | undefined {
  const seconds = floodSchema.safeParse(reply.json).data?.parameters.retry_after;
  return seconds === undefined ? undefined : retryIn(describeRefusal(reply), seconds);
}
