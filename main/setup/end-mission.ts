import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from '../agents/held-rounds.ts';
import { SECOND } from '../base/time.ts';
import { requestOf } from '../core/answers/requests.ts';
import type { State } from '../core/model/state.ts';
import { isHeadless } from '../core/session/facts.ts';
import { answerAndWait } from '../engine/answer-or-stop.ts';
import { command, dryRun, engineAccess } from '../engine/once.ts';
import { readStops, removeStop } from '../storage/control-files.ts';
import type { Places } from '../storage/places.ts';
import { readSavedState } from '../storage/state-store.ts';
import { removeQuietly } from '../system/files.ts';

// Ends what only a watchdog can end, before there is none. Each step yields what it did, as sentences.

const POLL_MS = 200;
const PATIENCE = 15 * SECOND;

/** Ends the mission, and waits until no phone is left to ring: not for an open alarm, nor for the heartbeat. */
export async function* endMission(places: Places): AsyncGenerator<string> {
  const { decision, observation } = await dryRun(places);
  const saved = (): State | null => readSavedState(places);
  const isBeating = (): boolean => observation.heartbeat !== null && saved()?.heartbeat.isSet === true;
  const ringing = (): string[] =>
    (saved()?.errands ?? []).filter(({ job }) => job.type === 'stand-down').map(({ pager }) => pager);
  const wasBeating = isBeating();

  if (decision.mission || saved()?.alarm) {
    // Without the engine's help, which may be frozen.
    removeQuietly(observation.config.markerPath);
    const { snapshot } = await command(places, { type: 'disarm' });
    if (snapshot.armed) throw new Error(`${observation.config.markerPath} cannot be deleted`);
    if (decision.mission) yield 'Disarmed the mission.';
  }
  const patience = AbortSignal.timeout(PATIENCE);
  while ((isBeating() || ringing().length > 0) && !patience.aborted) {
    await command(places, null);
    await sleep(POLL_MS);
  }

  const error = wasBeating && saved()?.heartbeat.error;
  if (error || isBeating())
    throw new Error(`the heartbeat may still ring: ${error || 'the watchdog is not answering'}`);
  if (wasBeating) yield 'Took back the heartbeat.';
  if (ringing().length > 0) throw new Error(`the alarm could not be called off on ${ringing().join(', ')}`);
}

/** Lets stopped runs go on, as nothing could do so later. No session is told anything. */
export async function* releaseStops(places: Places): AsyncGenerator<string> {
  try {
    const { runs, policy } = (await dryRun(places)).decision;
    for (const run of runs.filter(({ stop, facts }) => stop && isHeadless(facts))) {
      const requestId = requestOf(run, policy)?.id ?? null;
      await answerAndWait(
        { sessionId: run.key, requestId, choice: 'continue', text: '', by: 'uninstall', sender: 'owner' },
        engineAccess(places),
      );
      yield `Released ${run.name}, which was stopped. It goes on unwatched.`;
    }
  } finally {
    // What the engine has lost sight of, or did not answer for.
    for (const [name, { sessionId, loop, isSuspended }] of readStops(places.home)) {
      if (isSuspended && isAlive(loop?.script)) process.kill(loop.script.pid, 'SIGCONT');
      removeStop(places.home, name);
      yield `Released the stopped session ${sessionId}.`;
    }
  }
}
