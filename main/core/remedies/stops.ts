import { isAfter, MINUTE } from '../../base/time.ts';
import { noticeOfRun } from '../faults/run-notices.ts';
import { type Context, inputsOf } from '../model/context.ts';
import type { FaultUpdate } from '../model/fault.ts';
import { type PhaseContext, phase, remark } from '../model/phase.ts';
import type { RunState, Runs } from '../model/run-state.ts';
import type { Stop } from '../model/state.ts';
import { brokenLinkOf, brokenLinkTo } from '../runs/links.ts';
import { isLoop } from '../runs/loops.ts';
import { isNamed } from '../runs/membership.ts';
import { scriptProcessOf } from '../runs/scripts.ts';
import { isHeadless, repositoryOf } from '../session/facts.ts';
import { splitHost } from '../session/host.ts';
import { hasEndedCleanly } from '../session/status.ts';

/** By this the report knows the remark that begins a stop from those that end one. */
export const TOLD_TO_STOP = 'told to stop';

export const STOPPED_BECAUSE: Record<Stop['why'], string> = {
  owner: 'as you asked',
  looping: 'as it has had no result for too long',
  plan: 'as it went on after its plan was ticked',
  budget: "as the mission's budget is spent",
};

/** A stop's obstacle until its source has said how it went. */
export const UNSENT = 'the stop has not reached its client';

/** What the steps of `stopRuns` work with. `stops` is their own copy. */
type Stopping = PhaseContext & { stops: Stop[]; updates: FaultUpdate[] };

/** Stops the runs that the owner names or that have run away, and releases those that are to go on. */
export const stopRuns = phase(
  (
    phaseContext,
    runs: Runs,
    continued: readonly string[],
    overBudgetSince: number | null,
  ): { stops: readonly Stop[]; updates: FaultUpdate[] } => {
    const ctx: Stopping = {
      stops: phaseContext.saved.stops.map((stop) => ({ ...stop })),
      updates: [],
      ...phaseContext,
    };
    const byKey = new Map(runs.map((run) => [run.key, run]));
    for (const stop of ctx.stops.filter(({ releasedAt }) => releasedAt === null)) {
      const run = byKey.get(stop.key);
      const sent = inputsOf(ctx, 'stop-sent').findLast(({ key }) => key === stop.key);
      if (sent) stop.obstacle = sent.obstacle;
      if (sent?.obstacle && run) remark(ctx, 'stop', run, `could not be stopped: ${sent.obstacle}`);
      const hasMissionEnded = ctx.isNewMission || ctx.hasMissionJustEnded || stop.hasMissedEnd === true;
      // While its host is away, remember the mission's end and release it later, as a release would not get there.
      const isAway = brokenLinkTo(ctx, splitHost(stop.sessionId).hostId) !== undefined;
      stop.hasMissedEnd = (isAway && hasMissionEnded) || undefined;
      if (continued.includes(stop.key) || (!isAway && isOver(ctx, stop, run, hasMissionEnded))) release(ctx, stop, run);
    }
    ctx.stops = ctx.stops.filter(({ key, releasedAt }) => releasedAt === null || (ctx.mission && byKey.has(key)));

    for (const run of runs) {
      const isAsked = inputsOf(ctx, 'stop').some(({ sessionId }) => isNamed(run, sessionId));
      // The owner may try again. Any other stop is made only once, so it waits until it can get there.
      const why = isAsked ? 'owner' : !run.stop && !brokenLinkOf(ctx, run) && runawayCause(ctx, run, overBudgetSince);
      if (why) stop(ctx, run, why);
    }
    return { stops: ctx.stops, updates: ctx.updates };
  },
);

/** The mission's end releases a run, but not a held round whose script still lives, which would run away unwatched. */
function isOver({ facts }: Context, stop: Stop, run: RunState | undefined, hasMissionEnded: boolean): boolean {
  if (!run) return !facts.partialHosts.includes(splitHost(stop.sessionId).hostId);
  // A stop is over once the owner's own prompt has led to a call, since not every client can block that prompt.
  const { personPromptAt, calledToolAt, stoppedBy } = run.facts.activity;
  if (isAfter(personPromptAt, stop.at) && isAfter(calledToolAt, personPromptAt) && !stoppedBy) return true;
  const isHeld = isHeadless(run.facts) && (run.script === 'alive' || run.facts.client?.liveness === 'alive');
  return hasMissionEnded && !isHeld;
}

function runawayCause(
  { policy, mode, stops, now }: Stopping,
  run: RunState,
  overBudgetSince: number | null,
): Stop['why'] | null {
  const { role, status, plan, pendingFault, facts } = run;
  if (policy.whenRunaway !== 'stop' || !mode.mayRemedy || (role !== 'watched' && role !== 'finished')) return null;
  // Do not stop a run again for a plan or a budget that the owner knew of when they released it.
  const releasedAt = stops.find(({ key }) => key === run.key)?.releasedAt;
  const isAtWork =
    !hasEndedCleanly(status) || run.script === 'alive' || (isLoop(run) && isAfter(run.mayGoOnUntil, now));
  if (overBudgetSince !== null && isAtWork && !isAfter(releasedAt, overBudgetSince)) return 'budget';
  const tickedAt = plan && plan.done === plan.total ? plan.tickedAt : null;
  const isRound = isHeadless(facts) && run.sessions > 1;
  if (tickedAt && isRound && isAtWork && isAfter(facts.activity.promptAt, tickedAt) && !isAfter(releasedAt, tickedAt))
    return 'plan';
  return role === 'watched' && status.state === 'looping' && pendingFault && pendingFault.dueAt <= now
    ? 'looping'
    : null;
}

function stop(ctx: Stopping, run: RunState, why: Stop['why']): void {
  const { key, facts } = run;
  const sessionId = facts.id;
  ctx.stops = [
    ...ctx.stops.filter((known) => known.key !== key),
    { key, sessionId, at: ctx.now, why, obstacle: UNSENT, releasedAt: null },
  ];
  const hasRounds = isHeadless(facts) && (run.sessions > 1 || run.run.script !== null || facts.command !== undefined);
  const loop = {
    script: scriptProcessOf(ctx, run.run),
    repository: repositoryOf(facts),
    promptId: facts.activity.firstPromptId,
  };
  ctx.effects.push({ type: 'stop-run', key, sessionId, loop: hasRounds ? loop : null });
  ctx.updates.push({ type: 'hold', key, reason: 'stop', until: ctx.now + ctx.policy.graceMinutes * MINUTE });
  remark(ctx, 'stop', run, `${TOLD_TO_STOP}, ${STOPPED_BECAUSE[why]}`);
  if (why !== 'owner') noticeOfRun(ctx, run, `stopped, ${STOPPED_BECAUSE[why]}`);
}

function release(ctx: Stopping, stop: Stop, run: RunState | undefined): void {
  const { key, sessionId } = stop;
  stop.releasedAt = ctx.now;
  ctx.effects.push({ type: 'release-run', key, sessionId: run?.facts.id ?? sessionId });
  if (run) remark(ctx, 'stop', run, 'is no longer stopped');
}
