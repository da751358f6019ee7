import { errorText } from '../../base/text.ts';
import { latest } from '../../base/time.ts';
import { verdictOn } from '../judging/inquiries.ts';
import type { Context, Mission } from '../model/context.ts';
import type { Frozen } from '../model/frozen.ts';
import type { PhaseContext } from '../model/phase.ts';
import { phase } from '../model/phase.ts';
import type { Run, SavedRun } from '../model/run.ts';
import type { RunState, RunSummary, Runs } from '../model/run-state.ts';
import { progressThatCounts } from '../model/run-state.ts';
import type { Judging, SavedMission } from '../model/state.ts';
import { endingOf } from '../session/ending.ts';
import { isGone, lastProgress, sessionName } from '../session/facts.ts';
import { withEnding } from './endings.ts';
import { withinLimit } from './limit.ts';
import { nextSessionDue } from './loops.ts';
import { hasWorked, isInScope, memberOf, membersToSave } from './membership.ts';
import { nameRuns } from './names.ts';
import { withFailedCommand, withStatusFault } from './pending-faults.ts';
import { logRuns } from './run-log.ts';
import { blankSummary, findRuns, runsToSave, summarize } from './runs.ts';

export interface AssessedRuns {
  runs: Runs;
  /** The last progress that counts for the mission, or in any run when nothing is armed. */
  progressAt: number | null;
  /** A run has a transcript or an ending that the log did not know of. */
  hasNewFiles: boolean;
  members: Frozen<SavedMission['members']>;
  savedRuns: SavedRun[];
}

/** Sorts the sessions into runs, and works out each one's name, its part in the mission, its ending and its fault. */
export const assessRuns = phase((ctx, judging: Frozen<Judging>): AssessedRuns => {
  const unnamed = withinLimit(
    findRuns(ctx).map((run) => assessOrFail(ctx, run, judging)),
    ctx,
  );
  // Yesterday's runs must not lengthen the names on tonight's pages.
  const names = new Map([...nameRuns(unnamed), ...nameRuns(unnamed.filter(({ member }) => member))]);
  const named = unnamed.map((run) => ({ ...run, name: names.get(run.key) ?? '' }));
  const { runs, hasNewFiles } = logRuns(ctx, named);
  return {
    runs,
    hasNewFiles,
    progressAt: missionProgress(runs, ctx.mission),
    members: membersToSave(ctx, runs),
    savedRuns: runsToSave(ctx, runs),
  };
});

/** An error costs only its own run, which then has that as its fault. */
function assessOrFail(ctx: PhaseContext, run: Run, judging: Frozen<Judging>): RunState {
  try {
    return assess(ctx, run, summarize(ctx, run), judging, false);
  } catch (error) {
    ctx.problems.push({
      text: `${sessionName(run.session)} cannot be watched, through an error of the watchdog's own: ${errorText(error)}`,
    });
    return assess(ctx, run, blankSummary(run), judging, true);
  }
}

function assess(ctx: Context, run: Run, summary: RunSummary, judging: Frozen<Judging>, hasError: boolean): RunState {
  const { mission, policy } = ctx;
  const { facts, status } = summary;
  const outside: RunState = {
    run,
    key: run.key,
    name: '',
    member: null,
    role: 'outside',
    progressAt: lastProgress(facts),
    hasWorked: false,
    ended: endingOf(facts, status, verdictOn(judging, facts), policy),
    mayGoOnUntil: nextSessionDue(summary, policy),
    pendingFault: null,
    upcomingFault: null,
    verdictDueAt: null,
    hasError,
    ...summary,
  };
  const member = mission && memberOf(ctx, mission, outside);
  if (!mission || !member) return outside;

  const role = member.leftOutAt !== null ? 'left-out' : member.finishedAt !== null ? 'finished' : 'watched';
  const enrolled: RunState = { ...outside, member, role, hasWorked: hasWorked(outside, mission) };
  const troubled = withFailedCommand(ctx, withStatusFault(ctx, mission, enrolled));
  return withEnding(ctx, mission, troubled, judging);
}

function missionProgress(runs: Runs, mission: Mission | null): number | null {
  if (!mission) return latest(...runs.map(({ progressAt }) => progressAt));
  const members = runs.filter(({ member }) => member);
  // An older client has no registry, so one that was quiet at arming may well be alive.
  const counted =
    members.length > 0
      ? members.filter(({ role }) => role !== 'left-out')
      : runs.filter(({ facts }) => isInScope(facts, mission) && !isGone(facts));
  return latest(...counted.map(progressThatCounts(runs)));
}
