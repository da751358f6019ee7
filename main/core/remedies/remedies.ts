import type { FaultUpdate } from '../model/fault.ts';
import type { PhaseContext } from '../model/phase.ts';
import type { RunState, Runs } from '../model/run-state.ts';
import { newRunRemedies, type RunRemedies, type SavedMission } from '../model/state.ts';

export type Remedies = SavedMission['remedies'];

/** What the steps of a remedy work with. `remedies` is their own copy, and `updates` is for `faults/`. */
export type RemedyContext = PhaseContext & { runs: Runs; remedies: Remedies; updates: FaultUpdate[] };

/** What has been tried on a run's present session. */
export function remediesOf({ remedies }: RemedyContext, { key, facts }: RunState): RunRemedies {
  const known = remedies[key];
  if (known?.sessionId === facts.id) return known;
  remedies[key] = newRunRemedies({ sessionId: facts.id, restarts: known?.restarts });
  return remedies[key];
}
