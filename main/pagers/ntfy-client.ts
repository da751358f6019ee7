import * as z from 'zod';
import { SECOND } from '../base/time.ts';
import { secret, serverUrl } from '../storage/fields.ts';
import type { Secrets } from '../storage/secrets.ts';
import {
  describeRefusal,
  endpoint,
  jsonOf,
  type Reply,
  type Request,
  request,
  retryIn,
  type SendFailure,
} from '../system/http.ts';

/** ntfy.sh writes its cache in batches of 1.5 s. Until then a message cannot be polled for, replaced or deleted. */
export const CACHE_DELAY = 2 * SECOND;
const TOO_MANY_REQUESTS = 42901;
const DAILY_QUOTA_SPENT = 42908;
/** A request comes back every 5 s, and the refusal has no `Retry-After`. */
const SECONDS_TO_REFILL = 15;

/** Anyone who knows an open topic's name can read it, so the name is a secret too. */
export const ntfyTopic = {
  url: serverUrl.default('https://ntfy.sh'),
  topic: secret('Topic', { test: /^[\w-]{1,64}$/, text: 'must be 1 to 64 letters, digits, - or _' }),
  token: secret('Access token').optional(),
};

const accountSchema = z.object({
  limits: z.object({ messages: z.number() }),
  stats: z.object({ messages_remaining: z.number() }),
});

/** One topic on one ntfy server, for the pager and the heartbeat. */
export class NtfyClient {
  constructor(
    private readonly settings: z.infer<z.ZodObject<typeof ntfyTopic>>,
    private readonly secrets: Secrets,
  ) {}

  get topic(): string {
    return this.secrets.reveal(this.settings.topic);
  }

  call(path: string, options: Request = {}): Promise<Reply> {
    const { url, token } = this.settings;
    return request(endpoint(url, path, ''), { ...options, token: token && this.secrets.reveal(token), refusal });
  }

  /** Without the `user:password@`, for an address that others get to see. */
  publicAddress(path: string): string {
    return endpoint(this.settings.url, path, '').replace(/\/\/[^/]*@/, '//');
  }

  /** JSON goes to the server's root, not to the topic's address. */
  async publish(fields: object): Promise<Record<string, unknown>> {
    return jsonOf(await this.call('/', { json: { topic: this.topic, ...fields } }), 'id', 'time', 'topic');
  }

  /** Today's messages, which all machines behind one public address share. Null if the server does not say at once. */
  async quota(): Promise<{ left: number; limit: number } | null> {
    const reply = await this.call('/v1/account', { timeoutMs: 2 * SECOND }).catch(() => null);
    const account = accountSchema.safeParse(reply?.json).data;
    return account ? { left: account.stats.messages_remaining, limit: account.limits.messages } : null;
  }
}

function refusal(reply: Reply): SendFailure | undefined {
  if (reply.json?.code === DAILY_QUOTA_SPENT) return { status: 'failed', detail: describeRefusal(reply) };
  if (reply.json?.code !== TOO_MANY_REQUESTS) return undefined;
  return retryIn(describeRefusal(reply), reply.retryAfterSeconds ?? SECONDS_TO_REFILL);
}
