import { isAfter, SECOND } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import { inputsOf } from '../model/context.ts';
import type { Inquiry } from '../model/effects.ts';
import { remark } from '../model/phase.ts';
import type { RunState } from '../model/run-state.ts';
import { watchedRuns } from '../model/run-state.ts';
import { settleTime } from '../policy.ts';
import { isFromEnding } from '../runs/endings.ts';
import { lastStep } from '../session/facts.ts';
import { ownWordOf } from '../session/own-word.ts';
import { hasEndedCleanly } from '../session/status.ts';
import type { JudgingContext } from './inquiries.ts';
import { hasJudgeCallsLeft, inquire, inquiriesOf, isUnderWay } from './inquiries.ts';

/**
 * Asks the judge, once, about each turn that ended cleanly, which may be finished, asking or giving up.
 * The rules can name every other stop, so no verdict can delay the page for one.
 */
export function triage(ctx: JudgingContext): void {
  for (const { sessionId, progressAt, triage } of inputsOf(ctx, 'verdict')) {
    const run = ctx.runs.find(
      ({ member, facts }) => member && facts.id === sessionId && lastStep(facts) === progressAt,
    );
    if (!run) continue;
    const { verdict } = triage;
    const reason = remark(ctx, 'verdict', run, `judged ${verdict}. ${triage.reason}`);
    if (verdict !== 'FINE') ctx.notices.push({ kind: 'verdict', reason, sessionIds: [sessionId], verdict });
  }
  if (ctx.mode.mayRemedy && ctx.policy.judge)
    for (const run of watchedRuns(ctx.runs)) if (!run.facts.isOutOfReach) askIfUnclear(ctx, run);
}

/** While a verdict is under way, a fault that rests on the run's ending is only upcoming. */
export function awaitingVerdict({ judging, policy, now }: JudgingContext, run: RunState): RunState {
  const { asker, askedAt, verdict, progressAt } = judging.sessions[run.facts.id]?.triage ?? {};
  if (!asker || !askedAt || verdict || progressAt !== lastStep(run.facts)) return run;
  const verdictDueAt = askedAt + (policy.judge?.timeoutSeconds ?? 0) * SECOND;
  const { pendingFault } = run;
  const waits = pendingFault && isFromEnding(pendingFault) && now < verdictDueAt;
  return waits ? { ...run, verdictDueAt, pendingFault: null, upcomingFault: pendingFault } : { ...run, verdictDueAt };
}

function askIfUnclear(ctx: JudgingContext, run: RunState): void {
  const { judging, policy, now } = ctx;
  const { status, facts } = run;
  const progressAt = lastStep(facts);
  if (progressAt === null) return;
  const inquiry: Inquiry = { about: 'stop', sessionId: facts.id, progressAt };
  const asker = ctx.facts.runner.id;
  const known = judging.sessions[facts.id]?.triage;
  const asked = known?.progressAt === progressAt ? known : null;
  if (asked?.asker === asker && !isUnderWay(judging, inquiry)) asked.asker = null;
  // It is asked again only if the engine that asked died before the answer. No page waits for that twice.
  if (asked && (asked.asker === null || asked.asker === asker)) return;
  const hasSettled = now >= (status.since ?? 0) + settleTime(policy);
  if (hasSettled && isUnclear(ctx, run) && hasJudgeCallsLeft(judging, policy) && inquire(ctx, inquiry))
    inquiriesOf(ctx, run).triage = { progressAt, verdict: null, asker, askedAt: asked?.askedAt ?? now };
}

/** A turn that ended before arming says nothing of this mission. */
function isUnclear({ mission, policy }: Context, { status, pendingFault, facts, run }: RunState): boolean {
  const { activity } = facts;
  const isAtRest = hasEndedCleanly(status) || status.cause === 'background';
  const isOfMission = mission !== null && !isAfter(mission.armedAt, lastStep(run.session));
  const isExplained =
    (pendingFault && !isFromEnding(pendingFault)) ||
    activity.interrupted ||
    activity.stoppedBy ||
    ownWordOf(activity, policy);
  return isAtRest && isOfMission && !isExplained && !activity.firstPromptSinceProgress;
}
