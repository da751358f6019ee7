import { processAnswers } from './answers/answers.ts';
import { beginPass } from './begin-pass.ts';
import { trackFaults } from './faults/faults.ts';
import { assessSilence, type Silence } from './faults/silence.ts';
import { holdFaults, updateFaults } from './faults/updates.ts';
import { takeJudgeResults } from './judging/inquiries.ts';
import { judgeRuns } from './judging/judge-runs.ts';
import { watchBudget } from './mission/budget.ts';
import { remindToArm } from './mission/evening.ts';
import { followQuiet } from './mission/quiet.ts';
import type { Context, Facts } from './model/context.ts';
import { type Faults, openFaults } from './model/fault.ts';
import type { Frozen } from './model/frozen.ts';
import { mergeOutputs, type Output } from './model/phase.ts';
import type { Runs } from './model/run-state.ts';
import type { State } from './model/state.ts';
import { type Outcome, withOutcome } from './paging/outcome.ts';
import { page, recordDeliveries } from './paging/paging.ts';
import type { Policy } from './policy.ts';
import { followNudges } from './remedies/sent-nudges.ts';
import { stopRuns } from './remedies/stops.ts';
import { tryRemedies } from './remedies/try-remedies.ts';
import { assessRuns } from './runs/assess.ts';

const REMARKS_KEPT = 12;

/** What came of a pass: the new state, the effects to carry out once it is saved, and all that the views show. */
export interface Decision extends Context, Output, Outcome {
  state: State;
  runs: Runs;
  /** Those that are open. */
  faults: Faults;
  silence: Silence;
}

/**
 * One pass over the night. Each phase is pure and is given only values that it cannot change, so two lines here can
 * be swapped only where neither needs the other.
 */
export function decide(saved: Frozen<State>, facts: Facts, policy: Policy, now: number): Decision {
  const begun = beginPass(saved, facts, policy, now);
  const { ctx } = begun;
  const verdicts = takeJudgeResults(ctx);
  const assessed = assessRuns(ctx, verdicts.judging);
  const judged = judgeRuns(ctx, assessed.runs, verdicts.judging);
  const { runs } = judged;
  const evening = remindToArm(ctx, runs);
  const quiet = followQuiet(ctx, runs);
  const budget = watchBudget(ctx, runs, quiet, assessed.hasNewFiles);
  const silence = assessSilence(ctx, runs, quiet, assessed.progressAt);
  const nudges = followNudges(ctx, runs);
  const deliveries = recordDeliveries(ctx);
  const tracked = trackFaults(ctx, runs, silence, budget.findings, [...nudges.updates, ...deliveries.updates]);
  const answers = processAnswers(ctx, runs, tracked.faults);
  const stops = stopRuns(ctx, runs, answers.continued, budget.spending?.exceededAt ?? null);
  const remedies = tryRemedies(ctx, runs, tracked.faults, nudges.remedies);
  const held = holdFaults(ctx, tracked.faults, [...answers.updates, ...stops.updates, ...remedies.updates]);
  const before = mergeOutputs(
    begun,
    verdicts,
    assessed,
    judged,
    evening,
    quiet,
    budget,
    nudges,
    deliveries,
    tracked,
    // A run must be released before it is told to go on.
    stops,
    answers,
    remedies,
  );
  const paged = page(
    ctx,
    deliveries.paging,
    { runs, faults: held, snoozedUntil: tracked.snoozedUntil, quiet, answers },
    before.notices,
  );
  const faults = updateFaults(ctx, held, paged.updates);

  const output = mergeOutputs({ output: before }, paged);
  const { mission } = ctx.saved;
  const state: Frozen<State> = {
    ...ctx.saved,
    ...paged.paging,
    faults,
    stops: stops.stops,
    runs: assessed.savedRuns,
    evening: evening.evening,
    expectingAt: silence.expectingAt,
    snoozedUntil: tracked.snoozedUntil,
    answeredAt: tracked.answeredAt,
    answers: answers.answers,
    mission: mission && {
      ...mission,
      members: assessed.members,
      ticks: assessed.ticks,
      judging: judged.judging,
      remedies: remedies.remedies,
      quiet: quiet.saved,
      spending: budget.spending ?? mission.spending,
      remarks: [...mission.remarks, ...output.remarks.map((text) => ({ at: now, text }))].slice(-REMARKS_KEPT),
    },
  };
  return withOutcome({ ...ctx, ...output, state: state as State, runs, faults: openFaults(faults), silence });
}
