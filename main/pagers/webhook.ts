import * as z from 'zod';
import { escapeMarkup } from '../base/text.ts';
import type { SendResult } from '../core/model/inputs.ts';
import type { Message } from '../core/model/state.ts';
import { choice, HTTP_URL, secret } from '../storage/fields.ts';
import { describeRefusal, jsonOf, request, retryIn, type SendFailure, wrongReply } from '../system/http.ts';
import { bodyOf, DELIVERED, eventOf, ladder, pagerKind, titleOf, wakes } from './pager.ts';

const SUPPRESS_EMBEDS = 4;
const SUPPRESS_NOTIFICATIONS = 4096;

const settings = z.object({
  type: z.literal('webhook').meta({ title: 'Slack, Discord or a webhook' }),
  url: secret('Webhook address', HTTP_URL),
  format: choice('It leads to', { json: 'A service that takes JSON', slack: 'Slack', discord: 'Discord' }).default(
    'json',
  ),
  ...ladder,
});

async function postToSlack(url: string, message: Message): Promise<SendResult> {
  const text = escapeMarkup(`${titleOf(message)}\n${bodyOf(message)}`);
  const reply = await request(url, { json: { text, mrkdwn: false } });
  if (reply.text.trim() !== 'ok') throw wrongReply(reply, `Slack's "ok"`);
  return DELIVERED;
}

export const webhook = pagerKind(settings, (pager, { secrets }) => {
  /** Discord bans those who keep calling a deleted webhook. */
  let deleted: SendFailure | undefined;

  async function postToDiscord(url: string, message: Message): Promise<SendResult> {
    if (deleted) return deleted;

    const json = {
      content: `${titleOf(message)}\n${bodyOf(message)}`.replace(/[\\*_~`|<>[\]#]/g, '\\$&'),
      allowed_mentions: { parse: [] },
      flags: SUPPRESS_EMBEDS | (wakes(message) ? 0 : SUPPRESS_NOTIFICATIONS),
    };
    // Without `wait`, Discord reports success even for a message that it loses.
    const address = new URL(url);
    address.searchParams.set('wait', 'true');
    const reply = await request(address.href, {
      json,
      refusal(refused) {
        if (refused.status === 404) deleted = { status: 'failed', detail: describeRefusal(refused) };
        const seconds = refused.json?.retry_after;
        return typeof seconds === 'number' ? retryIn(describeRefusal(refused), seconds) : deleted;
      },
    });
    jsonOf(reply, 'id');
    return DELIVERED;
  }

  return {
    hears: ['recovered', 'verdict'],
    verify: () => void secrets.reveal(pager.url),

    async send(message) {
      const url = secrets.reveal(pager.url);
      if (pager.format === 'slack') return postToSlack(url, message);
      if (pager.format === 'discord') return postToDiscord(url, message);
      await request(url, { json: eventOf(message) });
      return DELIVERED;
    },
  };
});
