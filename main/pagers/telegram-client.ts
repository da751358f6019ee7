import { setTimeout as sleep } from 'node:timers/promises';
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
/** Telegram gives only one update to a read that repeats another within half a second. */
const READ_SPACING = 600;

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

interface BotReads {
  current: { offset: number | undefined; signal: AbortSignal | undefined; updates: Promise<Update[]> } | null;
  endedAt: number;
  /** The full batches that were read past. Telegram has deleted them, and they may hold another chat's answer. */
  confirmed: Update[][];
}

/** A bot has one queue of updates for all its chats, so all who read it in this process share their reads. */
const readsByBot = new Map<string, BotReads>();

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

  /** Joins a read of the same bot that is under way, and otherwise keeps its distance from the last one. */
  async readBatch(signal?: AbortSignal, offset?: number): Promise<Update[]> {
    const { reads } = this;
    while (reads.current) {
      const other = reads.current;
      await other.updates.catch(() => {});
      if (other.offset === offset && !other.signal?.aborted) return other.updates;
    }
    const rest = offset === undefined ? Math.max(0, reads.endedAt + READ_SPACING - performance.now()) : 0;
    const updates = sleep(rest, null, { signal })
      .then(() => this.getUpdates(signal, offset))
      .finally(() => Object.assign(reads, { current: null, endedAt: performance.now() }));
    reads.current = { offset, signal, updates };
    return updates;
  }

  /**
   * An offset confirms, and so deletes, all before it, and goes stale when the ids start anew. So none is kept, and one
   * is given only to read past a full batch.
   */
  async *batches(signal?: AbortSignal): AsyncGenerator<Update[]> {
    const { reads } = this;
    let offset: number | undefined;
    for (let batch = 0; batch < MOST_BATCHES; batch++) {
      const updates = await this.readBatch(signal, offset);
      yield batch === 0 ? [...reads.confirmed.flat(), ...updates] : updates;
      if (updates.length < BATCH) return;
      if (!reads.confirmed.includes(updates)) reads.confirmed = [...reads.confirmed, updates].slice(-MOST_BATCHES);
      offset = (updates.at(-1)?.update_id ?? 0) + 1;
    }
  }

  private get reads(): BotReads {
    const bot = endpoint(this.url, `/bot${this.token()}`, '');
    const reads = readsByBot.get(bot) ?? { current: null, endedAt: -Infinity, confirmed: [] };
    readsByBot.set(bot, reads);
    return reads;
  }

  private async getUpdates(signal: AbortSignal | undefined, offset: number | undefined): Promise<Update[]> {
    const json = { offset, limit: BATCH, timeout: 0, allowed_updates: ['message', 'callback_query'] };
    const reply = await this.call('getUpdates', json, { signal });
    const updates = z.array(updateSchema).safeParse(reply.json?.result).data;
    if (!updates) throw wrongReply(reply, 'a list of updates');
    return updates;
  }
}

function refusal(reply: Reply): SendFailure | undefined {
  const seconds = floodSchema.safeParse(reply.json).data?.parameters.retry_after;
  return seconds === undefined ? undefined : retryIn(describeRefusal(reply), seconds);
}
