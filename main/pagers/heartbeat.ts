import { hash } from 'node:crypto';
import * as z from 'zod';
import type { SendResult } from '../core/model/inputs.ts';
import type { Places } from '../storage/places.ts';
import { Secrets } from '../storage/secrets.ts';
import { attempt } from './chain.ts';
import { delayedMessage, delayedMessageSettings } from './heartbeats/ntfy.ts';
import { healthchecks, healthchecksSettings, plainPing, plainPingSettings } from './heartbeats/ping.ts';
import type { HeartbeatService } from './heartbeats/service.ts';
import type { PagerContext } from './pager.ts';

export const heartbeatSettings = z.discriminatedUnion('type', [
  healthchecksSettings,
  delayedMessageSettings,
  plainPingSettings,
]);

export type HeartbeatSettings = z.infer<typeof heartbeatSettings>;

/** A service made safe to call: it never throws, and nothing that it says holds a secret. */
export interface Heartbeat extends HeartbeatService {
  identity: string;
}

export function createHeartbeat(settings: HeartbeatSettings, places: Places): Heartbeat {
  const secrets = new Secrets(places, settings);
  const { takesDeadline, beat, stop, probe } = connect(settings, { secrets, places });
  const safely =
    <Args extends unknown[]>(call: (...args: Args) => Promise<SendResult>) =>
    (...args: Args): Promise<SendResult> =>
      attempt(secrets, () => call(...args));
  return {
    takesDeadline,
    identity: hash('sha256', JSON.stringify(settings)).slice(0, 8),
    beat: safely(beat),
    stop: safely(stop),
    probe: probe && safely(probe),
  };
}

function connect(settings: HeartbeatSettings, context: PagerContext): HeartbeatService {
  if (settings.type === 'ntfy') return delayedMessage(settings, context);
  return settings.type === 'healthchecks' ? healthchecks(settings, context) : plainPing(settings, context);
}
