import * as z from 'zod';
import type { SendResult } from '../../core/model/inputs.ts';
import { HTTP_URL, secret, serverUrl } from '../../storage/fields.ts';
import { describeRefusal, endpoint, type Reply, request, ServiceError, wrongReply } from '../../system/http.ts';
import { DELIVERED, type PagerContext } from '../pager.ts';
import type { HeartbeatService } from './service.ts';

const LEADS_NOWHERE = 'it leads nowhere, as the service has no check at that address';

export const healthchecksSettings = z.object({
  type: z.literal('healthchecks').meta({ title: 'Healthchecks' }),
  url: secret('Ping address', HTTP_URL),
  apiKey: secret('Read-write API key, to pause the check when disarmed').optional(),
  apiUrl: serverUrl.optional().meta({ title: 'API address, if self-hosted elsewhere' }),
});

export const plainPingSettings = z.object({
  type: z.literal('url').meta({ title: 'Call an address' }),
  url: secret('Address to call while armed', HTTP_URL),
  stopUrl: secret('Address to call when disarmed', HTTP_URL).optional(),
});

/**
 * Pings an address and checks the reply's text, as the hosted Healthchecks answers 200 to a ping that it has thrown
 * away.
 */
async function ping(address: string): Promise<Reply> {
  const reply = await request(address, {
    refusal: (refused) =>
      refused.status === 404
        ? { status: 'failed', detail: `${LEADS_NOWHERE} (${describeRefusal(refused)})` }
        : undefined,
  });
  const said = reply.text.trim();
  if (said === 'OK (not found)') throw new ServiceError({ status: 'failed', detail: LEADS_NOWHERE });
  if (said === 'OK (rate limited)') throw new ServiceError({ status: 'retry', detail: 'it is pinged too often' });
  return reply;
}

export function plainPing(
  { url, stopUrl }: z.infer<typeof plainPingSettings>,
  { secrets }: PagerContext,
): HeartbeatService {
  async function call(address: string | undefined): Promise<SendResult> {
    if (address) await ping(secrets.reveal(address));
    return DELIVERED;
  }
  return { takesDeadline: false, beat: () => call(url), stop: () => call(stopUrl), probe: null };
}

export function healthchecks(
  { url, apiKey, apiUrl }: z.infer<typeof healthchecksSettings>,
  { secrets }: PagerContext,
): HeartbeatService {
  async function call(address: string): Promise<SendResult> {
    const reply = await ping(address);
    if (reply.text.trimStart().startsWith('<')) throw wrongReply(reply, `Healthchecks' "OK"`);
    return DELIVERED;
  }

  return {
    takesDeadline: false,
    beat: () => call(secrets.reveal(url)),
    // An entry in the check's log is no heartbeat, so a paused check stays paused.
    probe: () => call(secrets.reveal(url).replace(/\/*(?=\?|$)/, '/log')),

    async stop() {
      if (!apiKey)
        return { status: 'failed', detail: 'without apiKey the check cannot be paused, so it will raise its alarm' };
      const { hostname, origin, pathname } = new URL(secrets.reveal(url));
      const uuid = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i.exec(pathname)?.[0];
      if (!uuid) return { status: 'failed', detail: 'only a ping address with a UUID can be paused' };
      const server = apiUrl ?? (hostname === 'hc-ping.com' ? 'https://healthchecks.io' : origin);
      const headers = { 'X-Api-Key': secrets.reveal(apiKey) };
      await request(endpoint(server, `/api/v3/checks/${uuid}/pause`, '/api/v3'), { method: 'POST', headers });
      return DELIVERED;
    },
  };
}
