import { countText } from '../../base/text.ts';
import { isAfter, MINUTE } from '../../base/time.ts';
import { graceEndsAt } from '../faults/paging-decision.ts';
import { type Context, inputsOf } from '../model/context.ts';
import type { Fault, Faults } from '../model/fault.ts';
import { type Frozen, thaw } from '../model/frozen.ts';
import { remark } from '../model/phase.ts';
import { type RunState, watchedRunOf, watchedRuns } from '../model/run-state.ts';
import type { RunRemedies } from '../model/state.ts';
import { type Policy, settleTime } from '../policy.ts';
import { isHeadless, lastEvent, locationOf } from '../session/facts.ts';
import { splitHost } from '../session/host.ts';
import type { Launch } from '../session/launch.ts';
import { RESTART_TEXT } from '../session/nudge-text.ts';
import { type RemedyContext, remediesOf } from './remedies.ts';

/** Resumes each client that was killed in mid-turn, once, and holds its page for the new one. */
export function restartKilled(ctx: RemedyContext, faults: Faults): void {
  for (const { faultKey, sessionId, obstacle } of inputsOf(ctx, 'restarted')) {
    const run = ctx.runs.find(({ facts }) => facts.id === sessionId);
    if (run) noteOutcome(ctx, run, faults.find(({ key }) => key === faultKey)?.restart?.pid, obstacle);
  }
  rememberLaunches(ctx);
  for (const fault of ctx.policy.restart.enabled && ctx.mode.mayRemedy ? faults : []) {
    const run = watchedRunOf(ctx.runs, fault.sessionId);
    if (run && wasKilled(run) && hasSettled(ctx, fault)) restart(ctx, fault, run);
  }
}

/**
 * Keeps each live client's flags, which a dead one no longer shows. They may hold secrets, so only while a restart may
 * follow.
 */
function rememberLaunches(ctx: RemedyContext): void {
  for (const run of ctx.runs) {
    const { pid, launch } = run.facts.client ?? {};
    const known = ctx.remedies[run.key];
    const mayFollow = ctx.policy.restart.enabled && run.role === 'watched' && run.status.state !== 'exited';
    if (mayFollow && pid && launch) remediesOf(ctx, run).started = { pid, launch };
    if (!mayFollow && known) known.started = null;
  }
}

/** What a restart of the run's client would carry, or why there would be none. */
export function launchOf(policy: Policy, run: RunState, tried: Frozen<RunRemedies> | undefined): Frozen<Launch> {
  const { facts, sessions, workers } = run;
  const { client } = facts;
  const restarts = tried?.restarts ?? 0;
  if (facts.command) return { obstacle: 'that is left to the command that ran it' };
  // A loop may start a new session for each round, or take up the same one again.
  if (isHeadless(facts) && Math.max(sessions, workers) > 1) return { obstacle: 'a loop starts its sessions' };
  if (wasAtDialog(run)) return { obstacle: 'it had a dialog open, which only a person may answer' };
  if (restarts >= policy.restart.maxPerRun) return { obstacle: `it has had ${countText(restarts, 'restart')}` };
  const remembered = tried?.started?.pid === client?.pid ? tried?.started?.launch : undefined;
  // Refuse if its flags were never seen, since one of them may have narrowed its permissions.
  return client?.launch ?? remembered ?? { obstacle: 'the flags that it was started with were not seen' };
}

/**
 * Whether the client died at a dialog. Its own word counts first, as only that shows an answered dialog whose command
 * still runs.
 */
function wasAtDialog({ facts, member }: RunState): boolean {
  const status = facts.client?.status;
  if (status === 'waiting' || facts.activity.calls.some(({ asks }) => asks)) return true;
  const waitedAt = member?.waitedAt ?? null;
  return !status && (facts.dialog !== null || (waitedAt !== null && !isAfter(lastEvent(facts), waitedAt)));
}

/** Whether the client was killed. One that wrote its closing record was told to end, by a person or by a shutdown. */
function wasKilled({ facts, status }: RunState): boolean {
  const { client, activity, hasVanished, isOutOfReach } = facts;
  return status.state === 'crashed' && client?.liveness === 'dead' && !activity.closed && !hasVanished && !isOutOfReach;
}

/** Whether a person, a loop or a daemon has had time since the death to start the client again. */
function hasSettled({ policy, now }: Context, fault: Fault): boolean {
  return now >= graceEndsAt(fault) - policy.graceMinutes * MINUTE + settleTime(policy);
}

function restart(ctx: RemedyContext, { key, restart: before }: Fault, run: RunState): void {
  const { facts } = run;
  const pid = facts.client?.pid ?? 0;
  if (before?.pid === pid) return;
  const tried = remediesOf(ctx, run);
  const launch = thaw<Launch>(launchOf(ctx.policy, run, tried));
  if ('obstacle' in launch) {
    noteOutcome(ctx, run, pid, launch.obstacle);
    return;
  }
  tried.restarts += 1;
  ctx.updates.push({ type: 'restart', key, restart: { pid, isMade: false, obstacle: null } });
  ctx.updates.push({ type: 'hold', key, reason: 'restart', until: ctx.now + ctx.policy.graceMinutes * MINUTE });
  ctx.effects.push({
    type: 'restart',
    faultKey: key,
    sessionId: facts.id,
    launch,
    isHeadless: isHeadless(facts),
    prompt: RESTART_TEXT,
    watchedFolders: [...watchedRuns(ctx.runs).map((one) => locationOf(one.facts)), ...(ctx.mission?.projects ?? [])]
      .map(splitHost)
      .flatMap(({ hostId, own }) => (hostId === facts.hostId ? own : [])),
  });
}

/** Records what came of a restart. `pid` is the dead client's, while its fault is open. */
function noteOutcome(ctx: RemedyContext, run: RunState, pid: number | undefined, obstacle: string | null): void {
  const { key } = run;
  remark(ctx, 'restart', run, obstacle ? `was not restarted: ${obstacle}` : 'restarted');
  if (pid !== undefined) ctx.updates.push({ type: 'restart', key, restart: { pid, isMade: !obstacle, obstacle } });
  if (obstacle) ctx.updates.push({ type: 'hold', key, reason: 'restart', until: null });
}
