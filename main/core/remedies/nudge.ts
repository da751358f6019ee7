import { isAfter, MINUTE } from '../../base/time.ts';
import { mayRemedy, remark } from '../judging/inquiries.ts';
import { settleTime } from '../judging/triage.ts';
import type { Context } from '../model/context.ts';
import { type Roll, type RunState, type Tracked, watchedRunOf } from '../model/phases.ts';
import type { Draft, Fault } from '../model/state.ts';
import { isGone, isHeadless } from '../session/facts.ts';
import { nudgeText } from '../session/nudge-text.ts';
import { isAtPrompt, isNudgeOnItsWay, mayNudge, sendNudge } from './sent-nudges.ts';

export const QUICK_TRIES = 3;
/** Where only so many nudges can reach a run, the pause doubles before each of these last ones. */
const STRETCHED_TRIES = 3;
const INCURABLE = ['auth', 'billing', 'too_long', 'refused'];
const API_FAULTS = ['failed', 'limited', 'retrying'];
const NO_WAY_LEFT = 'its client obeys the hook no more, and it does not run in tmux';

/** Nudges each run whose fault a prompt may cure, and makes its page wait for that. */
export function nudgeStoppedRuns(draft: Draft<'mission'>, night: Tracked): void {
  for (const fault of night.faults) {
    const run = watchedRunOf(night, fault.sessionId);
    const isWorthIt = mayNudge(night) && run && isCurable(fault, run, night.now);
    if (isWorthIt) tryAgain(draft, night, fault, run);
    fault.nudges.holdUntil = isWorthIt ? holdUntil(night, fault, run) : null;
    // A reply that calls no tool is no progress, so the grace that each one earns ends with the patience.
    if (fault.nudges.tries > 0 && run?.facts.activity.nudged?.isForFault)
      fault.dueAt = Math.min(fault.dueAt, patienceEndsAt(night, fault));
  }
}

/** For a fault that opens again. It has its tries anew after a person's care, or a good spell of work. */
export function renewNudges({ nudges, endedAt }: Fault, { policy, now }: Context, wasMended: boolean): void {
  Object.assign(nudges, { obstacle: null, holdUntil: null, unshownSince: null });
  if (wasMended || now - (endedAt ?? now) >= policy.stallMinutes * MINUTE)
    Object.assign(nudges, { tries: 0, outageTries: 0, delivered: 0 });
}

function isCurable({ kind }: Fault, { facts }: RunState, now: number): boolean {
  if (isGone(facts) || isHeadless(facts) || facts.client?.status === 'waiting') return false;
  if (kind === 'NEEDS_NUDGE' || kind === 'paused') return true;
  const { failure, interrupted } = facts.activity;
  // Escape means that a person is there, and wants it stopped.
  if (!failure || interrupted || !API_FAULTS.includes(kind)) return false;
  if (failure.limit) return (failure.limit.resetAt ?? Infinity) <= now;
  return !failure.isIncurable && !INCURABLE.includes(failure.cause);
}

function tryAgain(draft: Draft<'mission'>, night: Roll, fault: Fault, run: RunState): void {
  const { nudges } = fault;
  // A run that has just answered has no concern for a moment, and its answer may be a question.
  if (!mayRemedy(night) || !run.pendingFault || !isAtPrompt(run) || !hasTriesLeft(night, fault)) return;
  if (isNudgeOnItsWay(night, run)) return;
  if (run.facts.nudgesLeft === 0) {
    if (nudges.obstacle !== NO_WAY_LEFT) remark(draft, night, 'nudge', run, `could not be nudged: ${NO_WAY_LEFT}`);
    nudges.obstacle = NO_WAY_LEFT;
    return;
  }
  if (night.now < Math.max(fault.since + settleTime(night), (nudges.lastAt ?? 0) + pause(night, fault, run))) return;
  nudges.tries += 1;
  if (hasSlowTries(night, fault)) nudges.outageTries += 1;
  nudges.lastAt = night.now;
  nudges.unshownSince ??= night.now;
  sendNudge(draft, night, run, nudgeText(night.policy.nudge.message));
}

/** Only an outage passes by itself. An agent that will not go on is not asked all night. */
function hasSlowTries({ policy }: Roll, { kind }: Fault): boolean {
  return policy.nudge.retryEveryMinutes > 0 && API_FAULTS.includes(kind);
}

/** A run that comes through an outage and then pauses still has its quick tries. */
function triesOfItsKind(night: Roll, fault: Fault): number {
  const { tries, outageTries } = fault.nudges;
  return hasSlowTries(night, fault) ? tries : tries - outageTries;
}

function hasTriesLeft(night: Roll, fault: Fault): boolean {
  const { maxPerIncident } = night.policy.nudge;
  if (maxPerIncident !== undefined) return fault.nudges.tries < maxPerIncident;
  return hasSlowTries(night, fault) || triesOfItsKind(night, fault) < QUICK_TRIES;
}

function pause(night: Roll, fault: Fault, { facts: { nudgesLeft = Infinity } }: RunState): number {
  const tries = triesOfItsKind(night, fault);
  if (tries < QUICK_TRIES || !hasSlowTries(night, fault)) return settleTime(night) * 2 ** tries;
  return night.policy.nudge.retryEveryMinutes * MINUTE * 2 ** Math.max(0, STRETCHED_TRIES + 1 - nudgesLeft);
}

function patienceEndsAt(night: Roll, fault: Fault): number {
  const { nudge, stallMinutes, graceMinutes } = night.policy;
  const hasQuickTriesOnly = !nudge.maxPerIncident && !hasSlowTries(night, fault) && fault.nudges.outageTries === 0;
  // Three graces are time enough for those. Scheduled checks, which make one try each, must not draw them out.
  const longest = hasQuickTriesOnly ? Math.max(stallMinutes, QUICK_TRIES * graceMinutes) : Infinity;
  const minutes = Math.max(graceMinutes, Math.min(nudge.patienceMinutes ?? stallMinutes, longest));
  return Math.max(fault.since, night.mission?.armedAt ?? 0) + minutes * MINUTE;
}

function holdUntil(night: Roll, fault: Fault, run: RunState): number | null {
  const { policy } = night;
  const { lastAt, unshownSince, obstacle } = fault.nudges;
  const hasPaged = isAfter(fault.nextPageAt, fault.since + policy.repageMinutes * MINUTE);
  if (obstacle || hasPaged) return null;
  // A client that hangs away from its prompt takes no try, however many are left.
  const busySince = isAtPrompt(run)
    ? Infinity
    : Math.max(fault.since, lastAt ?? 0, run.facts.activity.lastEventAt ?? 0);
  return Math.min(
    patienceEndsAt(night, fault),
    busySince + policy.stallMinutes * MINUTE,
    hasTriesLeft(night, fault) ? Infinity : (lastAt ?? 0) + 2 * settleTime(night),
    (unshownSince ?? Infinity) + policy.graceMinutes * MINUTE,
  );
}
