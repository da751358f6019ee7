import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { SECOND } from '../base/time.ts';
import type { SendResult } from '../core/model/inputs.ts';
import { count, secret, serverUrl } from '../storage/fields.ts';
import { describeRefusal, endpoint, request, ServiceError } from '../system/http.ts';
import { DELIVERED, pagerKind, waitBeforeShock } from './pager.ts';

function step(title: string, strength: number, most: number) {
  return z
    .object({
      strength: count('Strength', 1, 100, 'percent').default(strength),
      count: count('How often', 0, most, 'times').default(1),
    })
    .prefault({})
    .meta({ title });
}

const settings = z.object({
  type: z.literal('pavlok-cloud').meta({ title: 'Wristband: Pavlok cloud' }),
  token: secret('API token'),
  vibe: step('Vibrate', 80, 10),
  beep: step('Beep', 100, 10),
  zap: step('Zap', 50, 5),
  pauseSeconds: z.number().min(0).max(60).default(10).meta({ title: 'Pause between steps', unit: 'seconds' }),
  url: serverUrl.default('https://api.pavlok.com'),
  afterMinutes: waitBeforeShock,
});

export const pavlokCloud = pagerKind(settings, (pager, { secrets }) => {
  const stimuli = (['vibe', 'beep', 'zap'] as const).flatMap((type) =>
    Array.from({ length: pager[type].count }, () => ({ stimulusType: type, stimulusValue: pager[type].strength })),
  );

  async function stimulate(stimulus: (typeof stimuli)[number], reason: string): Promise<void> {
    const url = endpoint(pager.url, '/api/v5/stimulus/send');
    const reply = await request(url, {
      token: secrets.reveal(pager.token),
      json: { stimulus: { ...stimulus, reason } },
      // A server error may come after the stimulus has been passed on.
      refusal: (refused) =>
        refused.status >= 500 && refused.status !== 503 && stimulus.stimulusType === 'zap'
          ? { status: 'unknown', detail: describeRefusal(refused) }
          : undefined,
    });
    if (reply.text.trim() !== '' && !reply.json) {
      throw new ServiceError({ status: 'unknown', detail: `the reply (HTTP ${reply.status}) is not JSON` });
    }
  }

  return {
    shocks: pager.zap.count > 0,
    hasGentleSteps: pager.vibe.count + pager.beep.count > 0,
    takesTime: true,
    hears: null,
    verify: () => void secrets.reveal(pager.token),

    async send({ reason }, { signal, mayShock }): Promise<SendResult> {
      let sent = 0;
      let hasZapped = false;
      for (const stimulus of stimuli) {
        const isZap = stimulus.stimulusType === 'zap';
        if (isZap && !mayShock) break;
        if (sent > 0) await sleep(pager.pauseSeconds * SECOND, null, { signal }).catch(() => {});
        if (signal.aborted) break;
        try {
          await stimulate(stimulus, reason.slice(0, 100));
        } catch (error) {
          if (hasZapped) break;
          // Only a zap's unknown outcome forbids another try.
          const isHarmless = !isZap && error instanceof ServiceError && error.result.status === 'unknown';
          if (isHarmless) return { status: 'retry', detail: error.result.detail };
          throw error;
        }
        sent += 1;
        hasZapped ||= isZap;
      }
      if (sent === 0)
        return { status: 'failed', detail: signal.aborted ? 'cancelled' : 'no step could be sent without a zap' };
      return hasZapped ? DELIVERED : { status: 'delivered', withoutShock: true };
    },
  };
});
