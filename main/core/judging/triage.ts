import { isAfter, MINUTE, SECOND } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import type { Inquiry } from '../model/effects.ts';
import { type Roll, type RunState, watchedRunOf, watchedRuns } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import { lastStep } from '../session/facts.ts';
import type { Triage } from '../session/findings.ts';
import { ownWordOf } from '../session/own-word.ts';
import { hasEndedCleanly } from '../session/status.ts';
import { hasJudgeCallsLeft, inquire, isUnderWay, mayRemedy, remark } from './inquiries.ts';

/** Long enough for a person, another hook or a loop to carry on by itself. */
export function settleTime({ policy }: Pick<Roll, 'policy'>): number {
  return (policy.graceMinutes * MINUTE) / 5;
}

/**
 * The rules can name every stop but a turn that ended cleanly, which may be finished, asking or giving up.
 * Only that goes to the judge, once. So no verdict can delay the page for any other state.
 */
export function triage(draft: Draft<'mission'>, night: Roll): void {
  for (const { sessionId, progressAt, triage: answer } of inputsOf(night, 'verdict')) {
    const run = watchedRunOf(night, sessionId);
    if (run && lastStep(run.facts) === progressAt && isUnclear(night, run)) heedVerdict(draft, night, run, answer);
  }
  if (!mayRemedy(night)) return;
  for (const run of watchedRuns(night)) if (!run.facts.isOutOfReach) askIfUnclear(draft, night, run);
}

/** What the judge said of the stop that the run is at. */
export function verdictOn({ member, facts }: RunState): Triage['verdict'] | null {
  return member?.triage?.progressAt === lastStep(facts) ? member.triage.verdict : null;
}

/** When the judge's time is up, if its verdict on the run is under way. */
export function verdictAwaitedUntil({ policy }: Roll, { member, facts }: RunState): number | null {
  const { asker, askedAt, verdict, progressAt } = member?.triage ?? {};
  if (!asker || !askedAt || verdict || progressAt !== lastStep(facts)) return null;
  return askedAt + (policy.judge?.timeoutSeconds ?? 0) * SECOND;
}

function askIfUnclear(draft: Draft<'mission'>, night: Roll, run: RunState): void {
  const { member, status, facts } = run;
  const progressAt = lastStep(facts);
  if (!member || progressAt === null) return;
  const inquiry: Inquiry = { about: 'stop', sessionId: facts.id, progressAt };
  const asker = night.facts.runner.id;
  const asked = member.triage?.progressAt === progressAt ? member.triage : null;
  if (asked?.asker === asker && !isUnderWay(draft, inquiry)) asked.asker = null;
  // It is asked again only if the engine that asked died before the answer. No page waits for that twice.
  if (asked && (asked.asker === null || asked.asker === asker)) return;

  const hasSettled = night.now >= (status.since ?? 0) + settleTime(night);
  if (hasSettled && isUnclear(night, run) && hasJudgeCallsLeft(draft, night.policy) && inquire(draft, night, inquiry))
    member.triage = { progressAt, verdict: null, asker, askedAt: asked?.askedAt ?? night.now };
}

/** A turn that ended before arming says nothing of this mission. */
function isUnclear({ mission, policy }: Roll, { status, pendingFault, facts, run }: RunState): boolean {
  const { activity } = facts;
  const isAtRest = hasEndedCleanly(status) || status.cause === 'background';
  const isOfMission = mission !== null && !isAfter(mission.armedAt, lastStep(run.session));
  const isExplained = pendingFault || activity.interrupted || activity.stoppedBy || ownWordOf(activity, policy);
  return isAtRest && isOfMission && !isExplained && !activity.firstPromptSinceProgress;
}

function heedVerdict(draft: Draft<'mission'>, night: Roll, run: RunState, { verdict, reason }: Triage): void {
  const { member, facts } = run;
  if (!member?.triage) return;
  member.triage.verdict = verdict;
  const text = remark(draft, night, 'verdict', run, `judged ${verdict}. ${reason}`);
  if (verdict !== 'FINE') night.notices.push({ kind: 'verdict', reason: text, sessionIds: [facts.id], verdict });
}
