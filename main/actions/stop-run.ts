import { isAlive, isInForce } from '../agents/held-rounds.ts';
import { fingerprint } from '../base/fingerprint.ts';
import { DAY } from '../base/time.ts';
import type { Effect } from '../core/model/effects.ts';
import { isAtPrompt, isGone, isHeadless } from '../core/session/facts.ts';
import { readStops, removeBriefings, removeStop, type StopRecord, writeStop } from '../storage/control-files.ts';
import { platform } from '../system/platform/current.ts';
import { listProcesses } from '../system/processes.ts';
import { daemonOf, hasHooks, type Target, whyNoHooks } from './target.ts';
import { paneOf, pressEscape } from './tmux.ts';

/** Halts a run and keeps it resumable. Throws, saying why, if it may go on. Without a mission, the stop lasts a day. */
export async function stopRun(
  home: string,
  target: Target,
  { key, sessionId, loop }: Extract<Effect, { type: 'stop-run' }>,
  missionEndsAt: number | null,
): Promise<void> {
  const { session } = target;
  const stop: StopRecord = { sessionId, loop, until: missionEndsAt ?? Date.now() + DAY };
  // Also where no hook is known, as one may yet be installed.
  writeStop(home, fingerprint(key), stop);
  if (hasHooks(target)) return;
  const obstacle = whyUnstoppable(target);
  if (obstacle) throw new Error(obstacle);

  const daemon = daemonOf(target);
  if (daemon) return daemon.halt();
  if (!isHeadless(session)) {
    if (isGone(session) || isAtPrompt(session)) return;
    return pressEscape(target).catch(() => Promise.reject(new Error(whyNoHooks(target))));
  }
  // The script first, or it would answer the round's end with another round.
  const script = loop?.script?.pid === session.client?.pid ? undefined : loop?.script;
  if (session.client?.liveness !== 'unknown' && isAlive(script)) {
    writeStop(home, fingerprint(key), { ...stop, isSuspended: true });
    process.kill(script.pid, 'SIGSTOP');
  }
  if (!isGone(session)) await interruptClient(target);
  if (script === null) throw new Error('the script that starts its rounds is not known, so they cannot be held');
}

/** Why a stop would not take, where that is known without a try. */
export function whyUnstoppable(target: Target): string | undefined {
  const { session, agent } = target;
  const hasWay = isHeadless(session)
    ? agent.control?.stopsAtSigint && platform.hasProcessGroups
    : isGone(session) || isAtPrompt(session) || paneOf(target);
  return hasWay || hasHooks(target) || daemonOf(target) ? undefined : whyNoHooks(target);
}

async function interruptClient({ session, freshClient }: Target): Promise<void> {
  const client = freshClient(await listProcesses());
  if (client?.liveness === 'dead') return;
  if (client?.liveness !== 'alive' || client.pid !== session.client?.pid || client.isShared)
    throw new Error("its client's process cannot be verified");
  process.kill(client.pid, 'SIGINT');
}

/** It waits for nothing, so it is done before an answer of the same pass sets out. */
export async function releaseRun(home: string, key: string): Promise<void> {
  const { loop, isSuspended } = readStops(home).get(fingerprint(key)) ?? {};
  if (isSuspended && isAlive(loop?.script)) process.kill(loop.script.pid, 'SIGCONT');
  removeStop(home, fingerprint(key));
}

/** Keeps briefings and stops in step with a mission that is extended or ends early. */
export function followMission(home: string, endsAt: number | null): void {
  if (endsAt === null) removeBriefings(home);
  try {
    for (const [name, stop] of readStops(home)) {
      const until = endsAt ?? stop.until;
      if (!isInForce(stop)) removeStop(home, name);
      else if (until !== stop.until) writeStop(home, name, { ...stop, until });
    }
  } catch {
    // The next pass tries again, and the state's own save reports a folder that cannot be written.
  }
}
