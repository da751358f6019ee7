import { type Faults, type FaultUpdate, openFaults } from '../model/fault.ts';
import { type Frozen, thaw } from '../model/frozen.ts';
import { optional, phase } from '../model/phase.ts';
import type { Runs } from '../model/run-state.ts';
import { briefSessions } from './briefing.ts';
import { askClosingQuestions } from './closing-question.ts';
import { nudgeStoppedRuns } from './nudge.ts';
import type { Remedies, RemedyContext } from './remedies.ts';
import { restartKilled } from './restart.ts';

/** Tries to get the work going again before anyone is woken. A page is held only while a remedy may still work. */
export const tryRemedies = phase(
  (
    phaseContext,
    runs: Runs,
    faults: Faults,
    known: Frozen<Remedies>,
  ): { remedies: Frozen<Remedies>; updates: FaultUpdate[] } => {
    const ctx: RemedyContext = { runs, remedies: thaw<Remedies>(known), updates: [], ...phaseContext };
    optional(ctx, 'Restarting', () => restartKilled(ctx, openFaults(faults)));
    optional(ctx, 'Nudging', () => nudgeStoppedRuns(ctx, openFaults(faults)));
    optional(ctx, 'Asking the closing question', () => askClosingQuestions(ctx));
    optional(ctx, 'Briefing', () => briefSessions(ctx));
    return { remedies: ctx.remedies, updates: ctx.updates };
  },
);
