import { isAfter, latest, MINUTE } from '../../base/time.ts';
import {
  type Fault,
  type Faults,
  type FaultUpdate,
  faultSchema,
  openFaults,
  type WritableFault,
} from '../model/fault.ts';
import { failureKindOf, kindOf } from '../model/fault-cause.ts';
import { type PhaseContext, phase } from '../model/phase.ts';
import { type FoundFault, type RunState, type Runs, watchedRuns } from '../model/run-state.ts';
import { stampsOf } from '../runs/last-seen.ts';
import { faultsOfRuns } from '../runs/links.ts';
import { lastResult, lastStep } from '../session/facts.ts';
import {
  type AckState,
  applyAcksAndSnoozes,
  joinOutage,
  liftAckAfterPrompt,
  liftAckForNewKind,
} from './acknowledge.ts';
import { loggedFaults } from './describe.ts';
import { type EndedFault, lastPageFor, notifyOfEndedFaults, notifyOfNewFaults } from './news.ts';
import { heldUntil } from './paging-decision.ts';
import type { Silence } from './silence.ts';
import { countAfresh, setHold, updateFaults } from './updates.ts';

export interface TrackedFaults extends AckState {
  /** The open faults, and the ended ones that may yet relapse. */
  faults: Faults;
}

/** What the steps of `trackFaults` work with. `faults` is their own copy. */
interface Tracking extends PhaseContext {
  runs: Runs;
  runsByKey: Map<string, RunState>;
  silence: Silence;
  faults: WritableFault[];
}

/** Opens, updates and ends faults to match what the runs show, and applies acknowledgements and snoozes. */
export const trackFaults = phase(
  (
    phaseContext,
    runs: Runs,
    silence: Silence,
    others: readonly FoundFault[],
    updates: readonly FaultUpdate[],
  ): TrackedFaults => {
    const { saved, mission, isNewMission } = phaseContext;
    const faults = updateFaults(phaseContext, isNewMission ? [] : saved.faults, updates);
    const ctx: Tracking = {
      runs,
      runsByKey: new Map(runs.map((run) => [run.key, run])),
      silence,
      faults,
      ...phaseContext,
    };
    const snoozedUntil = isNewMission || !mission ? null : saved.snoozedUntil;
    // Lift acknowledgements before faults end. The same prompt may end one, whose relapse would find its pages used up.
    for (const fault of openFaults(faults)) liftAckAfterPrompt(ctx, fault, ctx.runsByKey.get(fault.key));

    const found = new Map(
      [...faultsOfRuns(runs), ...others, ...(silence.found ? [silence.found] : [])].map((one) => [one.key, one]),
    );
    const outages = structuredClone(openFaults(faults).filter(({ why }) => ['silence', 'link'].includes(why.kind)));
    notifyOfEndedFaults(ctx, endFaults(ctx, found), runs);
    notifyOfNewFaults(
      ctx,
      [...found.values()].flatMap((one) => updateFault(ctx, one, outages)),
      runs,
      snoozedUntil,
    );
    return {
      faults: ctx.faults,
      ...applyAcksAndSnoozes(ctx, openFaults(ctx.faults), { snoozedUntil, answeredAt: saved.answeredAt }),
    };
  },
);

function endFaults(ctx: Tracking, found: Map<string, FoundFault>): EndedFault[] {
  const { mission, saved, previousPassAt, now } = ctx;
  const ended: EndedFault[] = [];
  for (const fault of openFaults(ctx.faults)) {
    const current = found.get(fault.key);
    const hasNewRecord = stampOf(ctx, fault) !== fault.progressStamp;
    const hasProgressed =
      fault.why.kind === 'link'
        ? !current && isAtWorkAgain(ctx, fault)
        : hasNewRecord && isAfter(current ? current.progressAt : progressFor(ctx, fault), fault.progressAt);
    // Keep an acknowledged fault open while the clock is in doubt, as a stall only seems not to have happened yet.
    if (mission && !hasNewRecord && fault.acknowledgedAt !== null && isAfter(saved.clockInDoubtUntil, now)) continue;
    if (isSameExit(fault, current)) continue;
    if (!hasProgressed && (current || postponeFault(ctx, fault))) continue;
    // With a new fault already there, the old one ended at some time since the last pass.
    endFault(ctx, fault, hasProgressed, current ? (previousPassAt ?? now) : now);
    ended.push({ fault, hasProgressed });
  }
  ctx.faults = ctx.faults.filter(({ endedAt, relapsesUntil }) => endedAt === null || isAfter(relapsesUntil, now));
  return ended;
}

/** Whether a command that was killed is still gone. What its last client writes meanwhile is no recovery. */
function isSameExit({ why }: Fault, current: FoundFault | undefined): boolean {
  return why.kind === 'exit' && current?.why.kind === 'exit' && current.why.at === why.at;
}

/** Keeps a fault open and lets its page wait, after one more line of output or a program's prompt. Neither shows that it is over. */
function postponeFault(ctx: Tracking, fault: WritableFault): boolean {
  const run = fault.why.kind === 'silence' ? undefined : ctx.runsByKey.get(fault.key);
  if (run?.role !== 'watched' || !run.upcomingFault || isAfter(run.status.expectedBackAt, ctx.now)) return false;
  // Do not keep it open for an upcoming fault of another kind that has its own silence clock, which is hours away.
  if (
    ['background', 'script-silent', 'loose-end'].includes(run.upcomingFault.why.kind) &&
    run.upcomingFault.why.kind !== fault.why.kind
  )
    return false;
  // A fault ends at once if a person has acted, as is sure when a dialog has been answered.
  if (kindOf(fault.why) === 'waiting' || isPromptedByPerson(run, fault.since)) return false;
  setHold(fault, 'grace', Math.max(heldUntil(fault, 'grace'), run.upcomingFault.dueAt));
  return true;
}

function endFault(ctx: Tracking, fault: WritableFault, hasProgressed: boolean, endedAt: number): void {
  Object.assign(fault, { endedAt, owedPage: false });
  // Keep it for a relapse, unless it ended in its grace after earlier pages. That would keep their count alive all
  // night.
  if (lastPageFor(ctx, fault) || fault.pagesSent === 0 || heldUntil(fault) <= ctx.now)
    fault.relapsesUntil = endedAt + ctx.policy.repageMinutes * MINUTE;
  // Clear the acknowledgement only while armed. An editor that replaces the marker disarms for a moment, and must not.
  if (ctx.mission) Object.assign(fault, { acknowledgedAt: null, acknowledgedKinds: [] });
  fault.isAttended ||= kindOf(fault.why) === 'waiting';
  ctx.events.push({
    event: hasProgressed ? 'recovered' : 'unresolved',
    id: fault.sessionId,
    ...loggedFaults([fault], ctx.clock),
  });
}

/** Opens or updates the fault for what was found. Returns it if it is news. */
function updateFault(ctx: Tracking, found: FoundFault, outages: Faults): Fault[] {
  const { mission, saved, policy, now } = ctx;
  const { since, dueAt, ...current } = found;
  const known = ctx.faults.find(({ key }) => key === found.key);
  const fault = known ?? faultSchema.parse({ since, openedAt: now, ...current });
  if (!known) ctx.faults.push(fault);
  const begins = known?.endedAt !== null || liftAckForNewKind(fault, found.why, ctx.runsByKey.get(found.key));
  const isNews = begins && beginFault(ctx, fault, found);
  Object.assign(fault, current);
  fault.progressStamp = stampOf(ctx, fault);

  const isSilence = found.why.kind === 'silence';
  setHold(fault, 'grace', dueAt);
  setHold(fault, 'arming', mission && !isSilence ? mission.armedAt + policy.graceMinutes * MINUTE : null);
  // A silence or a lost link is several runs', so it waits only while all of them are snoozed.
  const snoozes = runsOf(ctx, fault).flatMap(({ role, member }) =>
    role === 'watched' ? (member?.snoozedUntil ?? 0) : [],
  );
  setHold(fault, 'run-snooze', (snoozes.length > 0 && Math.min(...snoozes)) || null);
  if (!fault.hadGapGrace && isAfter(saved.gapGraceUntil, now)) {
    fault.hadGapGrace = true;
    setHold(fault, isAfter(saved.clockInDoubtUntil, now) ? 'clock' : 'sleep', saved.gapGraceUntil);
  }
  const hasJoined = begins && outages.some((outage) => joinOutage(fault, outage));
  return isNews && !hasJoined ? [fault] : [];
}

/** Opens a new fault, or an ended one again. Only unattended flapping keeps its count and its next page time. True if it is news. */
function beginFault(ctx: Tracking, fault: WritableFault, found: FoundFault): boolean {
  const { previousPassAt, policy, now } = ctx;
  const { why, since } = found;
  const isRelapse = fault.endedAt !== null && [null, failureKindOf(why)].includes(failureKindOf(fault.why));
  // Only the first relapse of a paged fault earns a notice, so that one permission prompt after another is no news.
  const isOldNews = isRelapse && (fault.pagesSent === 0 || fault.acknowledgedAt !== null || fault.relapses > 0);
  const wasAttended = fault.isAttended || runsOf(ctx, fault).some((run) => isPromptedByPerson(run, fault.since));
  const wasMended = wasAttended && isAfter(found.progressAt, fault.progressAt);
  if (wasMended) {
    countAfresh(fault);
    fault.isAttended = false;
  }
  fault.relapses = isRelapse && !wasMended ? fault.relapses + 1 : 0;
  // Its count of nudges starts again after a person has mended it, or after `stallMinutes` without the fault.
  const renewsNudges = wasMended || now - (fault.endedAt ?? now) >= policy.stallMinutes * MINUTE;
  Object.assign(
    fault.nudges,
    { obstacle: null, unshownSince: null },
    renewsNudges && { tries: 0, outageTries: 0, delivered: 0 },
  );
  Object.assign(fault, { since, openedAt: now, endedAt: null, hadGapGrace: false, holds: [], restart: null });
  // Count a death's grace from the last pass, when the process was still there. The death itself leaves no time.
  const isDeath =
    why.kind === 'status' && (why.state === 'crashed' || (why.state === 'exited' && why.cause === 'background'));
  if (isDeath && previousPassAt !== null) setHold(fault, 'death', previousPassAt + policy.graceMinutes * MINUTE);
  const flaps = fault.relapses > 0 && fault.pagesSent > 0;
  ctx.events.push({
    event: 'fault',
    id: found.sessionId,
    ...loggedFaults([found], ctx.clock),
    ...(flaps && { isRelapse: true }),
  });
  return !isOldNews;
}

/** Whether a host whose link was lost is back, with none of its runs the worse for it. */
function isAtWorkAgain({ mission, facts, runs }: Tracking, { who: hostId }: Fault): boolean {
  const isUp = facts.links.some((link) => link.hostId === hostId && link.state === 'up');
  return mission !== null && isUp && !watchedRuns(runs).some((run) => run.facts.hostId === hostId && run.pendingFault);
}

function progressFor(ctx: Tracking, fault: Fault): number | null {
  const runs = runsOf(ctx, fault);
  if (!ctx.mission) return null;
  if (fault.why.kind === 'silence') return ctx.silence.progressAt;
  if (kindOf(fault.why) === 'looping')
    return latest(...runs.map(({ role, facts }) => (role === 'finished' ? lastStep(facts) : lastResult(facts))));
  // A run may come back and finish between two passes.
  return latest(...runs.map(({ role, facts, progressAt }) => (role === 'finished' ? lastStep(facts) : progressAt)));
}

function stampOf(ctx: Tracking, fault: Fault): number {
  return runsOf(ctx, fault).reduce((sum, { facts }) => sum + stampsOf(facts).progressStamp, 0);
}

function runsOf({ runs, runsByKey }: Tracking, { key, why, who }: Fault): RunState[] {
  if (why.kind === 'link')
    return runs.filter(
      ({ facts, pendingFault, upcomingFault }) =>
        facts.hostId === who && (pendingFault ?? upcomingFault)?.why.kind === 'link',
    );
  return why.kind === 'silence' ? runs.filter(({ member }) => member) : [runsByKey.get(key) ?? []].flat();
}

function isPromptedByPerson({ facts }: RunState, after: number): boolean {
  return isAfter(facts.activity.personPromptAt, after);
}
