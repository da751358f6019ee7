import type { SendResult } from '../core/model/inputs.ts';
import type { Observation } from '../engine/pass-result.ts';
import { slowness } from '../pagers/slowness.ts';

/** What is wrong with a service right now. */
export interface ServiceFailure {
  /** A pager's name, or `heartbeat`. */
  name: string;
  text: string;
  isOnlySlow: boolean;
}

/** Tries, all at once, each service that can be tried without sending a message. */
export async function probeServices({ pagers, heartbeat }: Observation): Promise<ServiceFailure[]> {
  const services = [...pagers.filter((pager) => !pager.defect()), { name: 'heartbeat', probe: heartbeat?.probe }];
  const troubles = await Promise.all(services.map(({ name, probe }) => (probe ? troubleOf(name, probe) : null)));
  return troubles.filter((trouble) => trouble !== null);
}

async function troubleOf(name: string, probe: () => Promise<SendResult>): Promise<ServiceFailure | null> {
  const began = performance.now();
  const result = await probe();
  const text = result.status === 'delivered' ? slowness(performance.now() - began) : result.detail;
  return text === null ? null : { name, text, isOnlySlow: result.status === 'delivered' };
}
