import os from 'node:os';
import * as z from 'zod';
import { HOUR, MINUTE, utcText } from '../base/time.ts';
import type { SendResult } from '../core/model/inputs.ts';
import { secret, serverUrl } from '../storage/fields.ts';
import { endpoint, type Reply, type Request, request, wrongReply } from '../system/http.ts';
import { bodyOf, DELIVERED, ladder, pagerKind, titleOf, wakes } from './pager.ts';

/** An alert lapses unless it is sent again. A page must outlast the night, even if this machine does not. */
const LIFE = { page: 12 * HOUR, notice: 5 * MINUTE };

const settings = z.object({
  type: z.literal('alertmanager').meta({ title: 'Prometheus Alertmanager' }),
  url: serverUrl,
  token: secret('Bearer token').optional(),
  ...ladder,
});

const silencesSchema = z.array(
  z.object({
    status: z.object({ state: z.string() }),
    matchers: z.array(z.object({ name: z.string(), value: z.string(), isEqual: z.boolean().default(true) })),
  }),
);

type Silence = z.infer<typeof silencesSchema>[number];

/**
 * Only a silence that spells out the incident's random name is an answer to its page. It cannot have been made
 * before the page, whatever the two clocks say, and one for maintenance that happens to match is not taken for it.
 */
function answers({ status, matchers }: Silence, incident: string): boolean {
  const namesIt = matchers.some(
    ({ name, value, isEqual }) =>
      name === 'incident' &&
      isEqual &&
      value
        .replaceAll('\\', '')
        .split(/[^\w-]/)
        .includes(incident),
  );
  return namesIt && status.state !== 'pending';
}

/** A receipt holds the alert's annotations and its `startsAt`. */
function readReceipt(receipts: string[] = []): Record<string, string> {
  return JSON.parse(receipts.at(-1) ?? '{}');
}

function pageLabels(incident: string): Record<string, string> {
  return { alertname: 'ClaudeSessionStopped', severity: 'critical', instance: os.hostname(), incident };
}

export const alertmanager = pagerKind(settings, (pager, { secrets }) => {
  const call = (path: string, options: Request): Promise<Reply> =>
    request(endpoint(pager.url, path, '/api/v2/alerts'), {
      ...options,
      token: pager.token && secrets.reveal(pager.token),
    });

  /** Without `startsAt`, Alertmanager dates an alert at its end. It refuses a start after the end. */
  async function post(alert: object, startsAt: string | undefined, life: number): Promise<SendResult> {
    const endsAt = utcText(Date.now() + life);
    const json = [{ ...alert, startsAt: startsAt && startsAt < endsAt ? startsAt : endsAt, endsAt }];
    const reply = await call('/api/v2/alerts', { json });
    if (reply.text.trim() !== '' && !reply.json) throw wrongReply(reply, 'JSON');
    return DELIVERED;
  }

  async function readSilences(signal?: AbortSignal): Promise<Silence[]> {
    const reply = await call('/api/v2/silences', { signal });
    const silences = silencesSchema.safeParse(reply.json).data;
    if (!silences) throw wrongReply(reply, 'a list of silences');
    return silences;
  }

  return {
    // Resolving the alert is how Alertmanager hears of a recovery.
    hears: [],
    verify: () => void (pager.token && secrets.reveal(pager.token)),
    probe: readSilences,

    async send(message, { receipts }) {
      const annotations = { title: titleOf(message), summary: message.reason, description: bodyOf(message) };
      if (!wakes(message)) {
        const labels = {
          alertname: 'ClaudeSessionNotice',
          severity: 'info',
          instance: os.hostname(),
          at: message.timeUtc,
        };
        return post({ labels, annotations }, message.timeUtc, LIFE.notice);
      }
      // The time of the first page, not of the fault: an alert older than `group_wait` is sent on without its group.
      const { startsAt = message.timeUtc } = readReceipt(receipts);
      await post({ labels: pageLabels(message.incidentId ?? ''), annotations }, startsAt, LIFE.page);
      return { status: 'delivered', receipt: JSON.stringify({ ...annotations, startsAt }) };
    },

    async listen({ alarmId }, { signal, onAnswer }) {
      if ((await readSilences(signal)).some((silence) => answers(silence, alarmId))) onAnswer({ type: 'acknowledge' });
    },

    // Resolving replaces the alert, so all of it is sent again.
    cancelAlert({ alarmId, receipts }) {
      const { startsAt, ...annotations } = readReceipt(receipts);
      return post({ labels: pageLabels(alarmId), annotations }, startsAt, 0);
    },
  };
});
