import os from 'node:os';
import * as z from 'zod';
import type { SendResult } from '../core/inputs.ts';
import { HOUR, MINUTE, utcText } from '../core/time.ts';
import { secret, serverUrl } from '../storage/fields.ts';
import { endpoint, request } from '../system/http.ts';
import { bodyOf, DELIVERED, ladder, pagerKind, titleOf, wakes } from './pager.ts';

/** An alert lapses unless it is sent again. A page must outlast the night, even if this machine does not. */
const LIFE = { page: 12 * HOUR, notice: 5 * MINUTE };

const settings = z.object({
  type: z.literal('alertmanager'),
  url: serverUrl,
  token: secret('Bearer token').optional(),
  ...ladder,
});

function pageLabels(incident: string): Record<string, string> {
  return { alertname: 'ClaudeSessionStopped', severity: 'critical', instance: os.hostname(), incident };
}

export const alertmanager = pagerKind(settings, (pager, { secrets }) => {
  async function post(alert: object, life: number): Promise<SendResult> {
    const json = [{ ...alert, endsAt: utcText(Date.now() + life) }];
    const reply = await request(endpoint(pager.url, '/api/v2/alerts'), {
      json,
      token: pager.token && secrets.reveal(pager.token),
    });
    const isAlertmanager = reply.text.trim() === '' || reply.json !== null;
    return isAlertmanager ? DELIVERED : { status: 'retry', detail: `the reply (HTTP ${reply.status}) is not JSON` };
  }

  return {
    // Resolving the alert is how Alertmanager hears of a recovery.
    hears: [],
    verify: () => void (pager.token && secrets.reveal(pager.token)),

    async send(message) {
      const annotations = { title: titleOf(message), summary: message.reason, description: bodyOf(message) };
      if (!wakes(message)) {
        const labels = {
          alertname: 'ClaudeSessionNotice',
          severity: 'info',
          instance: os.hostname(),
          at: message.timeUtc,
        };
        return post({ labels, annotations }, LIFE.notice);
      }
      const result = await post({ labels: pageLabels(message.incidentId ?? ''), annotations }, LIFE.page);
      return result.status === 'delivered' ? { ...result, receipt: JSON.stringify(annotations) } : result;
    },

    // Resolving replaces the alert, so its annotations are sent again.
    standDown: ({ alarmId, receipts }) =>
      post({ labels: pageLabels(alarmId), annotations: JSON.parse(receipts.at(-1) ?? '{}') }, 0),
  };
});
