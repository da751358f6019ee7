import { listText } from '../../base/text.ts';
import { isAfter, latest, MINUTE, toTheMinute } from '../../base/time.ts';
import type { Quiet } from '../mission/quiet.ts';
import type { Context, Mission } from '../model/context.ts';
import { openFaults } from '../model/fault.ts';
import { causeOfStatus, type SilenceHold } from '../model/fault-cause.ts';
import {
  accountOf,
  type FoundFault,
  isPolling,
  progressThatCounts,
  type RunState,
  type Runs,
  watchedRuns,
} from '../model/run-state.ts';
import { silenceEndsAt } from '../runs/pending-faults.ts';
import { isGone } from '../session/facts.ts';
import { hasEndedCleanly, isWorking } from '../session/status.ts';

// The floor under every other rule: a mission in which nothing makes progress pages, whatever its runs show.

const MISSION_KEY = 'mission';

export interface Silence {
  progressAt: number | null;
  /** When the silence is a fault, unless there is progress first. */
  dueAt: number;
  /** Why it would not be one as the runs stand. */
  hold: SilenceHold | null;
  /** It is due, and only that hold keeps it from being a fault. */
  isHeld: boolean;
  found: FoundFault | null;
  /** When a session was last expected back by itself, to the minute. */
  expectingAt: number | null;
}

export function assessSilence(ctx: Context, runs: Runs, quiet: Quiet, progressAt: number | null): Silence {
  const { mission, saved, now } = ctx;
  const watched = countedRuns(runs);
  const expectingAt = watched.some(({ status }) => isAfter(status.expectedBackAt, now))
    ? toTheMinute(now)
    : saved.expectingAt;
  if (!mission) return { progressAt, dueAt: Infinity, hold: null, isHeld: false, found: null, expectingAt };
  const dueAt = silenceDueAt(ctx, Math.max(mission.armedAt, quiet.saved.wokeAt ?? 0), runs, progressAt);
  const hold = holdOn(ctx, mission, runs, quiet);
  const silence = { progressAt, dueAt, hold, isHeld: false, found: null, expectingAt };
  if (now < dueAt || quiet.isQuiet) return silence;

  // It is attributed to the run with the latest progress, so that an outage which is also that run's fault stays one
  // fault, with one count and one acknowledgement.
  const last = whoseSilence(ctx, mission, runs);
  if (last?.pendingFault && last.pendingFault.dueAt <= now) return silence;
  if (!isSilenceOpen(ctx) && isAwaitingLink(ctx, watched)) return silence;
  if (hold) return { ...silence, isHeld: true };
  const { liveProcesses, agentNames } = ctx.facts;
  const isAllLeftOut = watched.length === 0 && runs.some(({ role }) => role === 'left-out');
  const found: FoundFault = {
    key: last?.key ?? MISSION_KEY,
    sessionId: last?.facts.id ?? null,
    who: watched.length === 1 && last ? last.name : listText(agentNames),
    agent: agentNames.length === 1 ? agentNames.join() : 'agent',
    why: { kind: 'silence', progressAt, armedAt: mission.armedAt, isAllLeftOut, liveProcesses },
    since: dueAt,
    dueAt,
    progressAt,
  };
  return { ...silence, found };
}

/** Work may be going on behind a link that is being made, or that has its grace to come back. */
function isAwaitingLink({ facts, now }: Context, watched: Runs): boolean {
  const isInGrace = ({ pendingFault: fault }: RunState): boolean => fault?.why.kind === 'link' && fault.dueAt > now;
  return facts.links.some(({ state }) => state === 'connecting') || watched.some(isInGrace);
}

/** The runs that the silence rule counts. One that only polls on schedule is left out. */
function countedRuns(runs: Runs): RunState[] {
  return watchedRuns(runs).filter((run) => !isPolling(run));
}

/** When silence becomes a fault. `watchedSince` is the arming, or the new work that ended a quiet. */
function silenceDueAt(ctx: Context, watchedSince: number, runs: Runs, progressAt: number | null): number {
  const { policy } = ctx;
  const living = countedRuns(runs).filter(({ facts }) => !isGone(facts));
  // Leaving a run out and the very first prompt each show that someone is there.
  const firstPrompts =
    progressAt === null ? living.map(({ facts }) => facts.activity.firstPromptSinceProgress?.at) : [];
  const attendedAt = latest(...runs.map(({ member }) => member?.leftOutAt), ...firstPrompts);
  const earliest = Math.max(watchedSince, attendedAt ?? 0) + policy.stallMinutes * MINUTE;
  if (progressAt === null) return earliest;
  const outputAt = isSilenceOpen(ctx) ? null : latest(...living.map(({ facts }) => facts.backgroundOutputAt));
  return Math.max(earliest, silenceEndsAt(policy, progressAt, outputAt));
}

function holdOn(ctx: Context, mission: Mission, runs: Runs, { isQuiet, areAllFinished }: Quiet): SilenceHold | null {
  const { saved, policy, now } = ctx;
  const watched = countedRuns(runs);
  if (isQuiet) return 'finished';
  const expected = watched.find(({ status }) => isAfter(status.expectedBackAt, now));
  if (expected) return accountOf(expected, causeOfStatus(expected.status));
  // Hold for one grace after a session was expected back, as its files do not all change in the instant that it wakes.
  if (saved.expectingAt !== null && now < saved.expectingAt + policy.graceMinutes * MINUTE) return 'due-back';
  if (areAllFinished) return watchedRuns(runs).some(isPolling) ? 'polling' : 'background';
  if (watched.some(({ verdictDueAt }) => isAfter(verdictDueAt, now))) return 'verdict';

  // A turn that has just been prompted does not end a hold. It gets its time, and pages for itself if it stalls.
  const starting = isSilenceOpen(ctx) ? [] : watched.filter(isStartingTurn);
  if (policy.whenIdle === 'page-unless-finished') return isWorkFinished(mission, runs, starting) ? 'finished' : null;
  const haveAllEnded = watched.every(
    (run) => hasEndedCleanly(run.status) || run.pendingFault || starting.includes(run),
  );
  return policy.whenIdle === 'notify' && haveAllEnded && watched.some(({ progressAt }) => progressAt !== null)
    ? 'notify'
    : null;
}

function isSilenceOpen({ saved, isNewMission }: Context): boolean {
  return !isNewMission && openFaults(saved.faults).some(({ why }) => why.kind === 'silence');
}

/** It has been prompted, and has yet to show whether it will work. */
function isStartingTurn({ status, facts, calledToolAt }: RunState): boolean {
  return isWorking(status) && (facts.activity.firstPromptSinceProgress !== null || calledToolAt === null);
}

/** Whether every run that worked reads as finished, but for those with a fault, which page for themselves. */
function isWorkFinished(mission: Mission, runs: Runs, starting: RunState[]): boolean {
  const workers = runs.filter(
    (run) => run.member && run.role !== 'left-out' && !isPolling(run) && !isAfter(mission.armedAt, run.calledToolAt),
  );
  const isFinished = (run: RunState): boolean =>
    run.role !== 'watched' ||
    run.ended?.ending === 'finished' ||
    starting.includes(run) ||
    (run.ended !== null && run.loop?.isOutlived === true);
  return workers.some(isFinished) && workers.every((run) => isFinished(run) || run.pendingFault !== null);
}

function whoseSilence({ now }: Context, mission: Mission, runs: Runs): RunState | undefined {
  const progressOf = progressThatCounts(runs);
  const latestOf = (some: RunState[]): RunState | undefined =>
    some.toSorted(
      (a, b) => (progressOf(b) ?? 0) - (progressOf(a) ?? 0) || Number(!a.pendingFault) - Number(!b.pendingFault),
    )[0];
  const last = latestOf(countedRuns(runs));
  if (!last?.pendingFault || last.pendingFault.dueAt > now) return last;
  // If the latest run has a fault of its own, attribute the silence to a sleeping run, which that fault does not
  // explain.
  const sleepers = countedRuns(runs).filter(
    ({ status, pendingFault, progressAt }) =>
      status.state === 'sleeping' && !pendingFault && isAfter(progressAt, mission.armedAt),
  );
  return latestOf(sleepers) ?? last;
}
