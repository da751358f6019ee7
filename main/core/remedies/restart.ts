import { countText } from '../../base/text.ts';
import { isAfter, MINUTE } from '../../base/time.ts';
import { mayRemedy, remark } from '../judging/inquiries.ts';
import { settleTime } from '../judging/triage.ts';
import { inputsOf } from '../model/context.ts';
import { graceEndsAt } from '../model/fault.ts';
import { type Armed, type Roll, type RunState, type Tracked, watchedRunOf, watchedRuns } from '../model/phases.ts';
import type { Draft, Fault } from '../model/state.ts';
import { isHeadless, lastEvent } from '../session/facts.ts';
import type { Launch } from '../session/launch.ts';
import { RESTART_TEXT } from '../session/nudge-text.ts';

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
  rememberLaunches(draft, night);
  if (!mayRestart(night)) return;
  for (const fault of mayRemedy(night) ? night.faults : []) {
    const run = watchedRunOf(night, fault.sessionId);
    if (run && wasKilled(run) && hasSettled(night, fault)) restart(draft, night, fault, run);
  }
}

/** A dead client no longer shows its flags. They may hold secrets, so they are kept only while a restart may follow. */
function rememberLaunches(draft: Draft<'mission'>, night: Roll): void {
  const runs = night.mission && mayRestart(night) ? watchedRuns(night) : [];
  const going = runs.filter(({ status }) => status.state !== 'exited');
  const clients = new Map(going.map(({ key, facts }) => [key, facts.client]));
  for (const [key, member] of Object.entries(draft.mission?.members ?? {})) {
    const { pid, launch } = clients.get(key) ?? {};
    if (!clients.has(key)) member.started = null;
    else if (pid && launch) member.started = { pid, launch };
  }
}

/** What a restart of the run's client would carry, or why there would be none. */
export function launchOf({ policy }: Roll, run: RunState): Launch {
  const { facts, member, sessions, workers } = run;
  const { client } = facts;
  const restarts = member?.restarts ?? 0;
  if (facts.command) return { obstacle: 'that is left to the command that ran it' };
  // A loop may start a new session for each round, or take up the same one again.
  if (isHeadless(facts) && Math.max(sessions, workers) > 1) return { obstacle: 'a loop starts its sessions' };
  if (wasAtDialog(run)) return { obstacle: 'it had a dialog open, which only a person may answer' };
  if (restarts >= policy.restart.maxPerRun) return { obstacle: `it has had ${countText(restarts, 'restart')}` };
  const remembered = member?.started?.pid === client?.pid ? member?.started?.launch : undefined;
  // A flag that was never seen may have been one that narrowed its permissions.
  return client?.launch ?? remembered ?? { obstacle: 'the flags that it was started with were not seen' };
}

/** A client's own word counts first: only that shows that a dialog was answered, while its command still runs. */
function wasAtDialog({ facts, member }: RunState): boolean {
  const status = facts.client?.status;
  if (status === 'waiting' || facts.activity.calls.some(({ asks }) => asks)) return true;
  const waitedAt = member?.waitedAt ?? null;
  return !status && (facts.dialog !== null || (waitedAt !== null && !isAfter(lastEvent(facts), waitedAt)));
}

/** A client that wrote its closing record was told to end, by a person or by the system on its way down. */
function wasKilled({ facts, status }: RunState): boolean {
  const { client, activity, hasVanished, isOutOfReach } = facts;
  return status.state === 'crashed' && client?.liveness === 'dead' && !activity.closed && !hasVanished && !isOutOfReach;
}

/** The grace counts from the death. A person, a loop or a daemon has the first of it to start the client again. */
function hasSettled(night: Roll, fault: Fault): boolean {
  return night.now >= graceEndsAt(fault) - night.policy.graceMinutes * MINUTE + settleTime(night);
}

function restart(draft: Draft<'mission'>, night: Roll, fault: Fault, run: RunState): void {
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
  run: RunState,
  fault: Fault | undefined,
  obstacle: string | null,
): void {
  remark(draft, night, 'restart', run, obstacle ? `was not restarted: ${obstacle}` : 'restarted');
  if (fault?.restart) Object.assign(fault.restart, obstacle ? { obstacle, holdUntil: null } : { isMade: true });
}
