import { maskSecrets } from '../../base/masking.ts';
import { plainLine } from '../../base/text.ts';
import { isAfter, latest, MINUTE, SECOND } from '../../base/time.ts';
import { LOOSE_END_WORDS } from '../faults/describe.ts';
import { type Context, inputsOf } from '../model/context.ts';
import type { Inquiry } from '../model/effects.ts';
import { remark } from '../model/phase.ts';
import { type RunState, watchedRuns } from '../model/run-state.ts';
import { settleTime } from '../policy.ts';
import { canBeAsked } from '../remedies/closing-question.ts';
import { isFromEnding } from '../runs/endings.ts';
import { isLoop } from '../runs/loops.ts';
import { lastStep } from '../session/facts.ts';
import { hasEndedCleanly } from '../session/status.ts';
import { hasJudgeCallsLeft, inquire, inquiriesOf, isUnderWay, type JudgingContext } from './inquiries.ts';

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
    remark(ctx, 'verdict', run, `judged ${verdict}. ${triage.reason}`);
    // The judge's words may quote the transcript, so only a pager with `details` gets them.
    const told = { reason: `${run.name}: judged ${verdict}`, details: plainLine(maskSecrets(triage.reason), 300) };
    if (verdict !== 'FINE') ctx.notices.push({ kind: 'verdict', sessionIds: [sessionId], verdict, ...told });
  }
  if (ctx.mode.mayRemedy && ctx.policy.judge) for (const run of watchedRuns(ctx.runs)) askIfUnclear(ctx, run);
}

/** While a verdict or a closing question is under way, a fault that rests on the run's ending is only upcoming. */
export function awaitingVerdict(ctx: JudgingContext, run: RunState): RunState {
  const verdictDueAt = latest(verdictAwaitedUntil(ctx, run), closingReplyAwaitedUntil(ctx, run));
  if (verdictDueAt === null) return run;
  const { pendingFault } = run;
  const waits = pendingFault && isFromEnding(pendingFault) && ctx.now < verdictDueAt;
  return waits ? { ...run, verdictDueAt, pendingFault: null, upcomingFault: pendingFault } : { ...run, verdictDueAt };
}

function verdictAwaitedUntil(ctx: JudgingContext, run: RunState): number | null {
  const { judging, policy, now } = ctx;
  const timeout = (policy.judge?.timeoutSeconds ?? 0) * SECOND;
  const { asker, askedAt, verdict, progressAt } = judging.sessions[run.facts.id]?.triage ?? {};
  if (progressAt === lastStep(run.facts)) return asker && askedAt && !verdict ? askedAt + timeout : null;
  // It waits its turn behind other questions, each of which has the same time limit.
  return judging.open.length > 0 && run.role === 'watched' && isToBeJudged(ctx, run) ? now + timeout : null;
}

function closingReplyAwaitedUntil({ saved, policy }: Context, { key }: RunState): number | null {
  const nudge = saved.mission?.remedies[key]?.nudge;
  return nudge?.isClosingQuestion && nudge.way ? nudge.at + policy.graceMinutes * MINUTE : null;
}

function askIfUnclear(ctx: JudgingContext, run: RunState): void {
  const { judging, now } = ctx;
  const { facts, ended } = run;
  const progressAt = lastStep(facts);
  if (progressAt === null) return;
  const told = { looseEnd: ended?.looseEnd ? LOOSE_END_WORDS[ended.looseEnd] : null, isLastRound: isLoop(run) };
  const inquiry: Inquiry = { about: 'stop', sessionId: facts.id, progressAt, ...told };
  const asker = ctx.facts.runner.id;
  const known = judging.sessions[facts.id]?.triage;
  const asked = known?.progressAt === progressAt ? known : null;
  if (asked?.asker === asker && !isUnderWay(judging, inquiry)) asked.asker = null;
  // It is asked again only if the engine that asked died before the answer. No page waits for that twice.
  if (asked && (asked.asker === null || asked.asker === asker)) return;
  if (!isToBeJudged(ctx, run) || !inquire(ctx, inquiry)) return;
  const shown = { sawLooseEnd: told.looseEnd !== null, isLastRound: told.isLastRound };
  inquiriesOf(ctx, run).triage = { progressAt, verdict: null, asker, askedAt: asked?.askedAt ?? now, ...shown };
}

function isToBeJudged(ctx: JudgingContext, run: RunState): boolean {
  const { judging, policy, saved, mode, now } = ctx;
  if (!mode.mayRemedy || !hasJudgeCallsLeft(judging, policy) || run.facts.isOutOfReach || !isUnclear(ctx, run))
    return false;
  // A loop's round is judged only when no other has come.
  if (run.script === 'alive' || (run.loop && (run.loop.isOutlived || isAfter(run.mayGoOnUntil, now)))) return false;
  // Of a loose end, the run itself is asked first.
  const asked = saved.mission?.remedies[run.key]?.closingQuestion;
  const isToBeAsked = run.ended?.looseEnd && policy.nudge.enabled && canBeAsked(run) && !asked;
  return !isToBeAsked && now >= (run.status.since ?? 0) + settleTime(policy);
}

/** Whether a run's ending is unclear and fell within this mission. */
function isUnclear({ mission }: Context, { status, pendingFault, facts, run, ended }: RunState): boolean {
  const { activity } = facts;
  const isAtRest = hasEndedCleanly(status) || status.cause === 'background';
  const isOfMission = mission !== null && !isAfter(mission.armedAt, lastStep(run.session));
  const isExplained =
    (pendingFault && !isFromEnding(pendingFault)) || activity.interrupted || (ended && ended.by !== 'wording');
  return isAtRest && isOfMission && !isExplained && !activity.firstPromptSinceProgress;
}
