import type { Answers } from '../model/answer.ts';
import type { Faults, FaultUpdate } from '../model/fault.ts';
import { type Frozen, thaw } from '../model/frozen.ts';
import type { PhaseContext } from '../model/phase.ts';
import type { Runs } from '../model/run-state.ts';
import { PAGING_KEYS, type Paging } from '../model/state.ts';

/** What the steps of paging work with. `paging` is their own copy, and `updates` is for `faults/`. */
export type DeliveryContext = PhaseContext & { paging: Paging; updates: FaultUpdate[] };

/** The same, once the faults are known. */
export interface AlarmContext extends DeliveryContext {
  runs: Runs;
  /** Those that are open. */
  faults: Faults;
  answers: Answers;
  snoozedUntil: number | null;
}

export function copyOfPaging(state: Frozen<Paging>): Paging {
  return thaw<Paging>(Object.fromEntries(PAGING_KEYS.map((key) => [key, state[key]])) as Frozen<Paging>);
}
