import { type Frozen, thaw } from '../model/frozen.ts';
import { optional, phase } from '../model/phase.ts';
import type { Runs } from '../model/run-state.ts';
import type { Judging } from '../model/state.ts';
import { checkDrift } from './drift.ts';
import { checkRunningItems } from './stuck-commands.ts';
import { awaitingVerdict, triage } from './triage.ts';

/** Inspects the runs: why they stopped, whether they drift, and whether a command is stuck. */
export const judgeRuns = phase(
  (phaseContext, runs: Runs, known: Frozen<Judging>): { runs: Runs; judging: Frozen<Judging> } => {
    const judging = thaw<Judging>(known);
    const ctx = { runs, judging, ...phaseContext };
    const present = new Set(runs.map(({ facts }) => facts.id));
    for (const id of Object.keys(judging.sessions)) if (!present.has(id)) delete judging.sessions[id];
    optional(ctx, 'Asking the judge', () => triage(ctx));
    optional(ctx, 'Checking for drift', () => checkDrift(ctx));
    optional(ctx, 'Checking for stuck commands', () => checkRunningItems(ctx));
    return { judging, runs: runs.map((run) => awaitingVerdict(ctx, run)) };
  },
);
