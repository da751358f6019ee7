import { optional } from '../model/context.ts';
import { dueTime } from '../model/fault.ts';
import type { Remedied, Tracked } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import { askClosingQuestions } from './closing-question.ts';
import { nudgeStoppedRuns } from './nudge.ts';
import { restartKilled } from './restart.ts';

/** Tries to get the work going again before anyone is woken. A page waits only while a remedy may still work. */
export function remedy(draft: Draft<'mission'>, night: Tracked): Remedied {
  optional(night, 'Restarting', () => restartKilled(draft, night));
  optional(night, 'Nudging', () => nudgeStoppedRuns(draft, night));
  optional(night, 'Asking the closing question', () => askClosingQuestions(draft, night));
  return { overdue: night.faults.filter((fault) => dueTime(fault) <= night.now), ...night };
}
