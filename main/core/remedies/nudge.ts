import { countText } from '../../base/text.ts';
import { isAfter, MINUTE } from '../../base/time.ts';
import { NO_WAY_LEFT } from '../answers/refusals.ts';
import { heldUntil } from '../faults/paging-decision.ts';
import type { Context } from '../model/context.ts';
import type { Fault, Faults } from '../model/fault.ts';
import { type FaultCause, kindOf } from '../model/fault-cause.ts';
import { remark } from '../model/phase.ts';
import { type RunState, watchedRunOf } from '../model/run-state.ts';
import { type Policy, settleTime } from '../policy.ts';
import { brokenLinkOf } from '../runs/links.ts';
import { isAtPrompt, isGone, isHeadless, type SessionFacts } from '../session/facts.ts';
import { nudgeText } from '../session/nudge-text.ts';
import type { RemedyContext } from './remedies.ts';
import { isNudgeOnItsWay, sendNudge } from './sent-nudges.ts';

export const QUICK_TRIES = 3;
/** Where only so many nudges can reach a run, the pause doubles before each of these last ones. */
const STRETCHED_TRIES = 3;
const INCURABLE = ['auth', 'billing', 'too_long', 'refused'];
const API_FAULTS = ['failed', 'limited', 'retrying'];

/** Nudges each run whose fault a prompt may cure, and holds its page for that. */
export function nudgeStoppedRuns(ctx: RemedyContext, faults: Faults): void {
  const { policy, mode, updates } = ctx;
  for (const before of faults) {
    const { key } = before;
    const run = watchedRunOf(ctx.runs, before.sessionId);
    const isWorthIt = policy.nudge.enabled && mode.canSave && run && isCurable(before, run, ctx.now);
    const fault = isWorthIt ? { ...before, nudges: tryAgain(ctx, before, run) } : before;
    updates.push({ type: 'nudges', key, nudges: fault.nudges });
    updates.push({ type: 'hold', key, reason: 'nudge', until: isWorthIt ? holdUntil(ctx, fault, run) : null });
    updates.push({ type: 'hold', key, reason: 'retrying', until: run ? retryingUntil(ctx, fault, run) : null });
    // A reply that calls no tool is no progress, so the grace that each one earns ends with the patience.
    if (fault.nudges.tries > 0 && run?.facts.activity.nudged?.isForFault)
      updates.push({
        type: 'hold',
        key,
        reason: 'grace',
        until: Math.min(heldUntil(fault, 'grace'), patienceEndsAt(ctx, fault)),
      });
  }
}

function isCurable({ why }: Fault, { facts }: RunState, now: number): boolean {
  if (isGone(facts) || isHeadless(facts) || facts.client?.status === 'waiting') return false;
  return kindOf(why) === 'NEEDS_NUDGE' || kindOf(why) === 'paused' || mayPassByItself(why, facts, now);
}

function mayPassByItself(why: FaultCause, facts: SessionFacts, now: number): boolean {
  const { failure, interrupted } = facts.activity;
  // Escape means that a person is there, and wants it stopped.
  if (!failure || interrupted || !API_FAULTS.includes(kindOf(why))) return false;
  if (failure.limit) return (failure.limit.resetAt ?? Infinity) <= now;
  return !failure.isIncurable && !INCURABLE.includes(failure.cause);
}

/** Until when a headless loop that keeps trying through an outage may hold its page, as a nudged run does. */
function retryingUntil(
  { policy, mission, now }: Context,
  { why, since }: Fault,
  { facts, mayGoOnUntil }: RunState,
): number | null {
  const { patienceMinutes } = policy.nudge;
  const isTrying =
    facts.activity.failure?.firstRetryAt != null && mayGoOnUntil !== null && mayPassByItself(why, facts, now);
  return patienceMinutes && isTrying
    ? Math.min(mayGoOnUntil, Math.max(since, mission?.armedAt ?? 0) + patienceMinutes * MINUTE)
    : null;
}

/** Sends a nudge if one is due. Returns the fault's nudges, with that one. */
function tryAgain(ctx: RemedyContext, fault: Fault, run: RunState): Fault['nudges'] {
  const { policy, now } = ctx;
  const { nudges } = fault;
  // A run that has just answered has no pending fault for a moment, and its answer may be a question.
  const mayTry = ctx.mode.mayRemedy && run.pendingFault && isAtPrompt(run.facts) && hasTriesLeft(policy, fault);
  // Wait while the link is being made. A nudge would fail, and that would end the hold on the page.
  const isConnecting = brokenLinkOf(ctx, run)?.state === 'connecting';
  if (!mayTry || isConnecting || isNudgeOnItsWay(ctx, run)) return nudges;
  if (run.facts.nudgesLeft === 0) {
    if (nudges.obstacle !== NO_WAY_LEFT) remark(ctx, 'nudge', run, `could not be nudged: ${NO_WAY_LEFT}`);
    return { ...nudges, obstacle: NO_WAY_LEFT };
  }
  if (now < Math.max(fault.since + settleTime(policy), (nudges.lastAt ?? 0) + pause(policy, fault, run))) return nudges;
  // It quotes no box, as one may be meant for the owner.
  const open =
    run.ended?.by === 'plan' && run.plan
      ? ` The plan still has ${countText(run.plan.total - run.plan.done, 'open box', 'open boxes')}.`
      : '';
  sendNudge(ctx, run, nudgeText(policy.nudge.message + open));
  const outageTries = nudges.outageTries + Number(hasSlowTries(policy, fault));
  return { ...nudges, tries: nudges.tries + 1, outageTries, lastAt: now, unshownSince: nudges.unshownSince ?? now };
}

/** Whether a fault is nudged beyond the quick tries. Only an outage is, as that passes by itself. */
function hasSlowTries({ nudge }: Policy, { why }: Fault): boolean {
  return nudge.retryEveryMinutes > 0 && API_FAULTS.includes(kindOf(why));
}

/**
 * The nudges sent for this kind of fault, so a run that comes through an outage and then pauses still has its quick
 * tries.
 */
function triesOfItsKind(policy: Policy, fault: Fault): number {
  const { tries, outageTries } = fault.nudges;
  return hasSlowTries(policy, fault) ? tries : tries - outageTries;
}

function hasTriesLeft(policy: Policy, fault: Fault): boolean {
  const { maxPerIncident } = policy.nudge;
  if (maxPerIncident !== undefined) return fault.nudges.tries < maxPerIncident;
  return hasSlowTries(policy, fault) || triesOfItsKind(policy, fault) < QUICK_TRIES;
}

function pause(policy: Policy, fault: Fault, { facts: { nudgesLeft = Infinity } }: RunState): number {
  const tries = triesOfItsKind(policy, fault);
  if (tries < QUICK_TRIES || !hasSlowTries(policy, fault)) return settleTime(policy) * 2 ** tries;
  return policy.nudge.retryEveryMinutes * MINUTE * 2 ** Math.max(0, STRETCHED_TRIES + 1 - nudgesLeft);
}

function patienceEndsAt({ mission, policy }: Context, fault: Fault): number {
  const { nudge, stallMinutes, graceMinutes } = policy;
  const hasQuickTriesOnly = !nudge.maxPerIncident && !hasSlowTries(policy, fault) && fault.nudges.outageTries === 0;
  // Three graces are time enough for those. Scheduled checks, which make one try each, must not draw them out.
  const longest = hasQuickTriesOnly ? Math.max(stallMinutes, QUICK_TRIES * graceMinutes) : Infinity;
  const minutes = Math.max(graceMinutes, Math.min(nudge.patienceMinutes ?? stallMinutes, longest));
  return Math.max(fault.since, mission?.armedAt ?? 0) + minutes * MINUTE;
}

function holdUntil(ctx: Context, fault: Fault, { facts }: RunState): number | null {
  const { policy } = ctx;
  const { lastAt, unshownSince, obstacle } = fault.nudges;
  const hasPaged = isAfter(fault.nextPageAt, fault.since + policy.repageMinutes * MINUTE);
  if (obstacle || hasPaged) return null;
  // Hold no longer than a stall for a client that is not at its prompt, as no nudge can reach it there.
  const busySince = isAtPrompt(facts) ? Infinity : Math.max(fault.since, lastAt ?? 0, facts.activity.lastEventAt ?? 0);
  return Math.min(
    patienceEndsAt(ctx, fault),
    busySince + policy.stallMinutes * MINUTE,
    hasTriesLeft(policy, fault) ? Infinity : (lastAt ?? 0) + 2 * settleTime(policy),
    (unshownSince ?? Infinity) + policy.graceMinutes * MINUTE,
  );
}
