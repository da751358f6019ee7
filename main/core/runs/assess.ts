import { errorText } from '../../base/text.ts';
import { isAfter, latest } from '../../base/time.ts';
import { triageOf } from '../judging/inquiries.ts';
import type { Context, Mission } from '../model/context.ts';
import type { Frozen } from '../model/frozen.ts';
import { type Output, phase } from '../model/phase.ts';
import type { Run, SavedRun } from '../model/run.ts';
import {
  isAnyToolCalled,
  isPolling,
  progressThatCounts,
  type RunState,
  type RunSummary,
  type Runs,
} from '../model/run-state.ts';
import type { Judging, SavedMission } from '../model/state.ts';
import { endingOf } from '../session/ending.ts';
import { isGone, isHeadless, lastEvent, lastProgress, sessionName } from '../session/facts.ts';
import { withEnding } from './endings.ts';
import { withinLimit } from './limit.ts';
import { withLinkFault } from './links.ts';
import { findLoops } from './loops.ts';
import { hasWorked, isInScope, memberOf, membersToSave, savedMemberOf } from './membership.ts';
import { nameRuns } from './names.ts';
import { withFailedCommand, withOwnSilence, withStatusFault, withStop } from './pending-faults.ts';
import { followTicks, namesPlan, planFor } from './plan.ts';
import { logRuns } from './run-log.ts';
import { blankSummary, findRuns, runsToSave, summarize } from './runs.ts';

export interface AssessedRuns {
  runs: Runs;
  /** The last result that counts for the mission, or the last progress of any run when nothing is armed. */
  progressAt: number | null;
  /** A run has a transcript or an ending that the log did not know of. */
  hasNewFiles: boolean;
  members: Frozen<SavedMission['members']>;
  ticks: Frozen<SavedMission['ticks']>;
  savedRuns: SavedRun[];
}

/** Sorts the sessions into runs, and works out each one's name, its part in the mission, its ending and its fault. */
export const assessRuns = phase((ctx, judging: Frozen<Judging>): AssessedRuns => {
  const found = findRuns(ctx);
  const ticks = followTicks(ctx);
  const naming = new Set(found.filter((run) => isNamingPlan(ctx, run)));
  const summaries = found.map((run) => {
    const plan = planFor(ctx, ticks, run, { byAny: naming.size > 0, byIt: naming.has(run) });
    const stop = ctx.saved.stops.find(({ key }) => key === run.key);
    const summary = orFail(ctx, run, () =>
      summarize(ctx, run, latest(plan?.done ? plan.tickedAt : null, stop?.releasedAt)),
    );
    const more = {
      plan,
      stop: stop?.releasedAt === null ? stop : null,
      namesPlan: naming.has(run),
      hasError: !summary,
    };
    return { run, ...more, ...(summary ?? blankSummary(run)) };
  });
  const loops = findLoops(summaries, ctx);
  const all = summaries.map(
    (summary) =>
      orFail(ctx, summary.run, () => assess(ctx, { ...summary, ...loops.get(summary.run) }, judging)) ??
      assess(ctx, { ...summary, ...blankSummary(summary.run), hasError: true }, judging),
  );
  const unnamed = withinLimit(isAnyToolCalled(all) ? all.map(withoutTalkLoop) : all, ctx);
  // Name the mission's runs among themselves, so that yesterday's runs do not lengthen the names on tonight's pages.
  const names = new Map([...nameRuns(unnamed), ...nameRuns(unnamed.filter(({ member }) => member))]);
  const named = unnamed.map((run) => ({ ...run, name: names.get(run.key) ?? '' }));
  const { runs, hasNewFiles } = logRuns(ctx, named);
  return {
    runs,
    hasNewFiles,
    progressAt: missionProgress(runs, ctx.mission),
    members: membersToSave(ctx, runs),
    ticks,
    savedRuns: runsToSave(ctx, runs),
  };
});

type Summarized = RunSummary &
  Pick<RunState, 'run' | 'plan' | 'stop' | 'hasError'> &
  Partial<Pick<RunState, 'loop' | 'mayGoOnUntil'>> & { namesPlan: boolean };

/** Runs a rule for one run. If it throws, that run alone gets the error as its fault. */
function orFail<Value>({ problems }: Output, { session }: Run, step: () => Value): Value | null {
  try {
    return step();
  } catch (error) {
    problems.push({
      text: `${sessionName(session)} cannot be watched, through an error of the watchdog's own: ${errorText(error)}`,
    });
    return null;
  }
}

/** Takes back the loop fault of headless sessions that only talk beside real work, as a hook's summaries do. */
function withoutTalkLoop(run: RunState): RunState {
  const isTalkLoop = run.status.state === 'looping' && run.calledToolAt === null && isHeadless(run.facts);
  return isTalkLoop ? { ...run, hasWorked: false, pendingFault: null, upcomingFault: null } : run;
}

/** Whether a run of tonight names the plan. Yesterday's session must not take it from tonight's. */
function isNamingPlan(ctx: Context, { key, session }: Run): boolean {
  const member = savedMemberOf(ctx, key);
  return (
    member?.namesPlan ||
    ((member !== undefined || !isAfter(ctx.mission?.armedAt, lastEvent(session))) && namesPlan(ctx, session))
  );
}

function assess(ctx: Context, { namesPlan, ...summary }: Summarized, judging: Frozen<Judging>): RunState {
  const { mission, policy } = ctx;
  const { run, facts, status, plan, stop } = summary;
  const outside: RunState = {
    key: run.key,
    name: '',
    member: null,
    role: 'outside',
    progressAt: lastProgress(facts),
    hasWorked: false,
    ended: endingOf(facts, status, { plan, triage: triageOf(judging, facts) }, policy),
    loop: null,
    mayGoOnUntil: null,
    pendingFault: null,
    upcomingFault: null,
    verdictDueAt: null,
    ...summary,
  };
  const known = mission && memberOf(ctx, mission, outside);
  if (!mission || !known) return outside;

  // An open box of the plan reopens the run, even after the command `done`.
  const isReopened = outside.ended?.by === 'plan' && outside.ended.ending === 'paused';
  const member = { ...known, namesPlan, finishedAt: isReopened ? null : known.finishedAt };
  const role = member.leftOutAt !== null ? 'left-out' : member.finishedAt !== null ? 'finished' : 'watched';
  const enrolled: RunState = { ...outside, member, role, hasWorked: hasWorked(outside, mission) };
  if (stop && role !== 'left-out') return withLinkFault(ctx, withStop(ctx, enrolled, stop));
  const ended = withEnding(ctx, mission, withFailedCommand(ctx, withStatusFault(ctx, mission, enrolled)), judging);
  return withLinkFault(ctx, withOwnSilence(ctx, mission, ended));
}

function missionProgress(runs: Runs, mission: Mission | null): number | null {
  if (!mission) return latest(...runs.map(({ progressAt }) => progressAt));
  const members = runs.filter(({ member }) => member);
  // An older client has no registry, so one that was quiet at arming may well be alive.
  const counted =
    members.length > 0
      ? members.filter((run) => run.role !== 'left-out' && !isPolling(run))
      : runs.filter(({ facts }) => isInScope(facts, mission) && !isGone(facts));
  return latest(...counted.map(progressThatCounts(runs)));
}
