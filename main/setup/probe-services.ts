import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../base/time.ts';
import type { SendResult } from '../core/model/inputs.ts';
import type { PassResult } from '../engine/pass-result.ts';
import { slowness } from '../pagers/slowness.ts';
import type { Places } from '../storage/places.ts';
import { askAccounts } from './accounts.ts';

/** What is wrong with a service right now. */
export interface ServiceFailure {
  /** A pager's name, or `heartbeat`. */
  name: string;
  text: string;
  isOnlySlow: boolean;
}

export interface Probed {
  failures: ServiceFailure[];
  /** Some have not answered yet. */
  isUnderWay: boolean;
}

export const NOT_PROBED: Probed = { failures: [], isUnderWay: false };

const PROBED_EVERY = 2 * MINUTE;

/**
 * Tries, all at once, each pager that can be tried without sending a message, and renews the agents' limits. Trying the
 * heartbeat may leave a line in its service's log, so that is done only when asked for.
 */
export async function probeServices(
  { observation }: PassResult,
  places: Places,
  { withHeartbeat = false } = {},
): Promise<Probed> {
  const services = [
    ...observation.pagers.filter((pager) => !pager.defect()),
    { name: 'heartbeat', probe: withHeartbeat ? observation.heartbeat?.probe : null },
  ];
  const [troubles] = await Promise.all([
    Promise.all(services.map(({ name, probe }) => (probe ? troubleOf(name, probe) : null))),
    askAccounts(observation, places),
  ]);
  return { failures: troubles.filter((trouble) => trouble !== null), isUnderWay: false };
}

let latest: { subject: string; at: number; probed: Promise<Probed>; failures: ServiceFailure[] } | undefined;

/**
 * `probeServices` for a window, which asks again and again: an answer is cached, and a new one is awaited only for
 * `patienceMs`. While an alarm rings the pagers are in use, and are left alone.
 */
export async function probeSparingly(pass: PassResult, places: Places, patienceMs = SECOND): Promise<Probed> {
  const { pagers, config } = pass.observation;
  const subject = JSON.stringify([pagers.map(({ name, identity }) => [name, identity]), config.settings.judge?.type]);
  const known = latest?.subject === subject ? latest : undefined;
  const failures = known?.failures ?? [];
  if (pass.snapshot.incident?.ringing) return { failures, isUnderWay: false };
  const isFresh = known && Math.abs(Date.now() - known.at) < PROBED_EVERY;
  const current = isFresh ? known : { subject, at: Date.now(), probed: probeServices(pass, places), failures };
  latest = current;
  const probed = await Promise.race([
    current.probed,
    sleep(patienceMs, { failures, isUnderWay: true }, { ref: false }),
  ]);
  current.failures = probed.failures;
  return probed;
}

async function troubleOf(name: string, probe: () => Promise<SendResult>): Promise<ServiceFailure | null> {
  const began = performance.now();
  const result = await probe();
  const text = result.status === 'delivered' ? slowness(performance.now() - began) : result.detail;
  return text === null ? null : { name, text, isOnlySlow: result.status === 'delivered' };
}
