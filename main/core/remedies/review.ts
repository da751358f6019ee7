import { checkDrift } from '../judging/drift.ts';
import { closeInquiries } from '../judging/inquiries.ts';
import { watchRunningItems } from '../judging/stuck-commands.ts';
import { triage } from '../judging/triage.ts';
import { watchBudget } from '../mission/budget.ts';
import { followQuiet } from '../mission/quiet.ts';
import { optional } from '../model/context.ts';
import type { Reviewed, Roll } from '../model/phases.ts';
import { watchedRuns } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import { heedEndings } from '../runs/endings.ts';
import { logRuns } from '../runs/run-log.ts';

/** Takes a closer look at the runs: why they stopped, whether they drift, and whether a command is stuck. */
export function review(draft: Draft<'mission' | 'dismissedMarker'>, roll: Roll): Reviewed {
  closeInquiries(draft, roll);
  optional(roll, 'Asking the judge', () => triage(draft, roll));
  heedEndings(roll);
  const night = followQuiet(draft, roll);
  optional(night, 'Logging the runs', () => logRuns(draft, night));
  optional(night, 'Checking for drift', () => checkDrift(draft, night));
  optional(night, 'Checking for stuck commands', () => watchRunningItems(draft, night));
  const overBudget = optional(night, 'Counting the budget', () => watchBudget(draft, night)) ?? [];
  const concerns = watchedRuns(night).flatMap(({ key, pendingFault }) =>
    pendingFault ? [[key, pendingFault] as const] : [],
  );
  return { concerns: new Map(night.mission ? [...concerns, ...overBudget] : []), ...night };
}
