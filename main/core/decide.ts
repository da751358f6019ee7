import { processAnswers } from './answers/answers.ts';
import { trackFaults } from './faults/faults.ts';
import { followClock, noteGap } from './mission/clock.ts';
import { remindToArm } from './mission/evening.ts';
import { followMarker } from './mission/lifecycle.ts';
import type { Facts } from './model/context.ts';
import { newContext, optional } from './model/context.ts';
import type { Remedied } from './model/phases.ts';
import type { State } from './model/state.ts';
import type { Outcome } from './paging/outcome.ts';
import { page } from './paging/paging.ts';
import type { Policy } from './policy.ts';
import { remedy } from './remedies/remedy.ts';
import { review } from './remedies/review.ts';
import { followNudges } from './remedies/sent-nudges.ts';
import { findMembers } from './runs/membership.ts';
import { findRuns } from './runs/runs.ts';

export type Decision = Remedied & Outcome & { state: State };

/**
 * One look at the night: the new state, and the effects to carry out once it is saved.
 * Each phase needs what the one before it returns, and writes only its own part of the draft.
 */
export function decide(saved: State, facts: Facts, policy: Policy, now: number): Decision {
  const context = newContext(facts, policy, now);
  const draft = followClock(saved, context);
  const armed = followMarker(draft, context);
  const looked = noteGap(draft, armed);
  const traced = findRuns(draft, looked);
  const roll = findMembers(draft, traced);
  optional(roll, 'The reminder to arm', () => remindToArm(draft, roll));
  const reviewed = review(draft, followNudges(draft, roll));
  const tracked = trackFaults(draft, reviewed);
  const answers = optional(tracked, 'Passing on answers', () => processAnswers(draft, tracked)) ?? [];
  const remedied = remedy(draft, tracked);
  const outcome = page(draft, remedied, answers);
  return { state: draft, ...remedied, ...outcome };
}
