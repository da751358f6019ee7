import { countText } from '../../base/text.ts';
import { MINUTE } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import { graceEndsAt } from '../model/fault.ts';
import { type Armed, type Roll, type Tracked, type Watched, watchedNamed, watchedRuns } from '../model/phases.ts';
import type { Draft, Fault } from '../model/state.ts';
import { isHeadless } from '../session/facts.ts';
import type { Launch } from '../session/launch.ts';
import { RESTART_TEXT } from '../session/nudge-text.ts';
import { mayRemedy, remark } from './inquiries.ts';
import { settleTime } from './triage.ts';

export function mayRestart({ mission, policy }: Armed): boolean {
  return mission?.restart ?? policy.restart.enabled;
}

/** Resumes each client that was killed in mid-turn, once, and makes its page wait for the new one. */
export function restartKilled(draft: Draft<'mission'>, night: Tracked): void {
  for (const { faultKey, sessionId, obstacle } of inputsOf(night, 'restarted')) {
    const run = night.runs.find(({ facts }) => facts.id === sessionId);
    const fault = night.faults.find(({ key }) => key === faultKey);
    if (run) noteOutcome(draft, night, run, fault, obstacle);
  }
  if (!mayRestart(night)) return;
  for (const { member, facts } of watchedRuns(night)) {
    const { pid, launch } = facts.client ?? {};
    if (member && pid && launch) member.started = { pid, launch };
  }
  for (const fault of mayRemedy(night) ? night.faults : []) {
    const run = watchedNamed(night, fault.sessionId);
    if (run && wasKilled(run) && hasSettled(night, fault)) restart(draft, night, fault, run);
  }
}

/** What a restart of the run's client would carry, or why there would be none. */
export function launchOf({ policy }: Roll, { facts, member, sessions, workers }: Watched): Launch {
  const { client } = facts;
  const restarts = member?.restarts ?? 0;
  if (facts.command) return { obstacle: 'that is left to the command that ran it' };
  // A loop may start a new session for each round, or take up the same one again.
  if (isHeadless(facts) && Math.max(sessions, workers) > 1) return { obstacle: 'a loop starts its sessions' };
  if (restarts >= policy.restart.maxPerRun) return { obstacle: `it has had ${countText(restarts, 'restart')}` };
  const remembered = member?.started?.pid === client?.pid ? member?.started?.launch : undefined;
  // A flag that was never seen may have been one that narrowed its permissions.
  return client?.launch ?? remembered ?? { obstacle: 'the flags that it was started with were not seen' };
}

/** A client that wrote its closing record was told to end, by a person or by the system on its way down. */
function wasKilled({ facts, status }: Watched): boolean {
  const { client, activity, hasVanished, isOutOfReach } = facts;
  return status.state === 'crashed' && client?.liveness === 'dead' && !activity.closed && !hasVanished && !isOutOfReach;
}

/** The grace counts from the death. A person, a loop or a daemon has the first of it to start the client again. */
function hasSettled(night: Roll, fault: Fault): boolean {
  return night.now >= graceEndsAt(fault) - night.policy.graceMinutes * MINUTE + settleTime(night);
}

function restart(draft: Draft<'mission'>, night: Roll, fault: Fault, run: Watched): void {
  const { member, facts } = run;
  const pid = facts.client?.pid ?? 0;
  if (!member || fault.restart?.pid === pid) return;
  const launch = launchOf(night, run);
  fault.restart = { pid, isMade: false, obstacle: null, holdUntil: night.now + night.policy.graceMinutes * MINUTE };
  if ('obstacle' in launch) {
    noteOutcome(draft, night, run, fault, launch.obstacle);
    return;
  }
  member.restarts += 1;
  night.effects.push({
    type: 'restart',
    faultKey: fault.key,
    sessionId: facts.id,
    launch,
    isHeadless: isHeadless(facts),
    prompt: RESTART_TEXT,
    watchedFolders: [...watchedRuns(night).map(({ facts }) => facts.cwd), ...(night.mission?.projects ?? [])],
  });
}

function noteOutcome(
  draft: Draft<'mission'>,
  night: Roll,
  run: Watched,
  fault: Fault | undefined,
  obstacle: string | null,
): void {
  remark(draft, night, 'restart', run, obstacle ? `was not restarted: ${obstacle}` : 'restarted');
  if (fault?.restart) Object.assign(fault.restart, obstacle ? { obstacle, holdUntil: null } : { isMade: true });
}
