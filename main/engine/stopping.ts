import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../base/time.ts';
import { UNSENT } from '../core/remedies/stops.ts';
import { isNamed } from '../core/runs/membership.ts';
import type { answerAndWait } from './answering.ts';

const POLL_MS = 200;
const PATIENCE = 20 * SECOND;

export type EngineAccess = Parameters<typeof answerAndWait>[1];

/** Stops a run, and waits for what comes of it. Returns that in words, and throws it if the run may go on. */
export async function stopAndWait(
  { sessionId, by }: { sessionId: string; by: string },
  engine: EngineAccess,
): Promise<string> {
  let pass = await engine.give({ type: 'stop', sessionId, by });
  for (const patience = AbortSignal.timeout(PATIENCE); !patience.aborted; pass = await engine.dryRun()) {
    const run = pass.decision.runs.find((one) => isNamed(one, sessionId));
    if (!run) throw new Error('That run can no longer be seen.');
    const stop = pass.decision.state.stops.find(({ key, releasedAt }) => key === run.key && releasedAt === null);
    if (stop?.obstacle === null) return `${run.name} was told to stop.`;
    if (stop && stop.obstacle !== UNSENT) throw new Error(`${run.name} could not be stopped: ${stop.obstacle}.`);
    await sleep(POLL_MS);
  }
  throw new Error('The running watchdog has not said what came of the stop.');
}
