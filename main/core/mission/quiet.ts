import { isAfter, latest } from '../../base/time.ts';
import type { Mission } from '../model/context.ts';
import type { Frozen } from '../model/frozen.ts';
import { phase } from '../model/phase.ts';
import { isAnyToolCalled, isPolling, type RunState, type Runs } from '../model/run-state.ts';
import type { SavedMission } from '../model/state.ts';
import { sumUp } from './lifecycle.ts';

export interface Quiet {
  /** Every run that worked has finished, is stopped or only polls, though one may yet go on by itself. */
  areAllFinished: boolean;
  isQuiet: boolean;
  saved: Frozen<SavedMission['quiet']>;
}

/** Makes the mission quiet when all its work is finished, and wakes it for new work. */
export const followQuiet = phase((ctx, runs: Runs): Quiet => {
  const { mission, now } = ctx;
  const before = ctx.saved.mission?.quiet ?? { isQuiet: false, wokeAt: null, summedUpAt: null };
  if (!mission) return { areAllFinished: false, isQuiet: false, saved: before };
  const needsCalls = isAnyToolCalled(runs);
  const areAllFinished = haveAllFinished(runs, mission, needsCalls, before.summedUpAt !== null);
  const isQuiet = areAllFinished && !runs.some((run) => mayGoOn(run, needsCalls, now) || isStoppedOrPolling(run));

  const commands = runs.flatMap(({ member, facts }) => (member && facts.command) ?? []);
  const haveCommandsGone = commands.length > 0 && commands.every(({ exit, hasLeftovers }) => exit && !hasLeftovers);
  if (isQuiet && mission.armedBy === 'run' && haveCommandsGone) {
    const wereAllInterrupted = commands.every(({ exit }) => exit?.isByCtrlC);
    ctx.effects.push({
      type: 'user-command',
      userCommand: wereAllInterrupted ? { type: 'disarm' } : { type: 'done', sessionId: null },
    });
    return { areAllFinished, isQuiet, saved: before };
  }

  if (isQuiet !== before.isQuiet) ctx.events.push({ event: isQuiet ? 'quiet' : 'woken' });
  // Sum up again if work began after the last summary. It may have begun and finished between two checks.
  const workBeganAt = latest(
    ...runs.map(({ member, facts }) => member && latest(facts.activity.workPromptAt, facts.command?.startedAt)),
  );
  const sumsUp = isQuiet && (before.summedUpAt === null || isAfter(workBeganAt, before.summedUpAt));
  if (sumsUp) ctx.effects.push(sumUp(mission, 'is finished. It stays armed for new work.'));
  const wokeAt = before.isQuiet && !isQuiet ? now : before.wokeAt;
  return { areAllFinished, isQuiet, saved: { isQuiet, wokeAt, summedUpAt: sumsUp ? now : before.summedUpAt } };
});

/** With `needsCalls`, a run that has only talked does not count as work. */
function haveAllFinished(runs: Runs, mission: Mission, needsCalls: boolean, wasQuietBefore: boolean): boolean {
  const isUnfinishedWork = (run: RunState): boolean => {
    const { role, hasWorked, calledToolAt, ended, pendingFault, upcomingFault } = run;
    if (run.loop?.isOutlived && ended && !pendingFault) return false;
    // A run with a fault is unfinished even without work in this mission, as it may have stopped just before arming.
    if (role === 'watched' && ended && (pendingFault || upcomingFault)) return true;
    const isOnlyTalk = (needsCalls || wasQuietBefore) && calledToolAt === null && ended !== null;
    return role === 'watched' && hasWorked && !isOnlyTalk;
  };
  const workers = runs.filter(
    (run) =>
      isUnfinishedWork(run) ||
      isStoppedOrPolling(run) ||
      (run.role === 'finished' && (run.calledToolAt !== null || !needsCalls)),
  );
  return (
    workers.length > 0 &&
    workers.every((run) => run.role === 'finished' || isStoppedOrPolling(run) || wasEndedByOwner(run, mission))
  );
}

/** Such a run is not finished, but its rest is no silence. */
function isStoppedOrPolling(run: RunState): boolean {
  return run.role === 'stopped' || (run.role === 'watched' && isPolling(run));
}

/** Whether the owner ended the run by hand, in a mission that armed itself or that `run` armed. */
function wasEndedByOwner({ ended, facts, pendingFault }: RunState, { armedBy }: Mission): boolean {
  if (pendingFault || !armedBy) return false;
  return facts.command?.exit?.isByCtrlC || (armedBy === 'evening' && ended?.isAttended === true);
}

/**
 * Whether a finished run may yet go on: by another session of its script, or by background work that only the judge
 * called finished.
 */
function mayGoOn(
  { role, member, status, mayGoOnUntil, calledToolAt, facts }: RunState,
  needsCalls: boolean,
  now: number,
): boolean {
  if (role !== 'finished' || (calledToolAt === null && needsCalls)) return false;
  return (
    isAfter(mayGoOnUntil, now) ||
    facts.command?.exit === null ||
    (member?.finishedBy === 'judge' && status.cause === 'background')
  );
}
