import type { Triage } from './findings.ts';
import { hasJudgeCallsLeft, inquire, isUnderWay, mayRemedy, remark, watchedNamed } from './judging.ts';
import { compose, notice, tellPagers } from './messages.ts';
import { type Inquiry, inputsOf, type Pass, type Watched, watchedSessions } from './pass.ts';
import { sessionName } from './session.ts';
import { hasEndedCleanly } from './status.ts';
import { isAfter, MINUTE } from './time.ts';

const TROUBLES: Partial<Record<Triage['verdict'], string>> = {
  NEEDS_NUDGE: 'stopped before the work was done',
  STUCK: 'stopped, and is stuck',
  ESCALATE: 'stopped, and needs you',
};

/** Long enough for a person, another hook or a `claude -p` loop to carry on by itself. */
export function settleTime({ policy }: Pick<Pass, 'policy'>): number {
  return (policy.graceMinutes * MINUTE) / 5;
}

/**
 * The rules can name every stop but a turn that ended cleanly, which may be finished, asking or giving up.
 * Only that goes to the judge, once. So no verdict can delay the page for any other state.
 */
export function triage(pass: Pass): void {
  for (const { sessionId, progressAt, triage: answer } of inputsOf(pass, 'verdict')) {
    const session = watchedNamed(pass, sessionId);
    if (session?.progressAt === progressAt && isUnclear(pass, session)) heedVerdict(pass, session, answer);
  }

  for (const session of watchedSessions(pass)) {
    if (mayRemedy(pass) && !session.facts.isOutOfReach) askIfUnclear(pass, session);
    session.concern ??= concernFrom(pass, session);
  }
}

function askIfUnclear(pass: Pass, session: Watched): void {
  const { member, progressAt, status, facts } = session;
  if (!member || progressAt === null) return;
  const inquiry: Inquiry = { about: 'stop', sessionId: facts.id, progressAt };
  const asker = pass.facts.runner.id;
  const asked = member.triage?.progressAt === progressAt ? member.triage : null;
  if (asked?.asker === asker && !isUnderWay(pass, inquiry)) asked.asker = null;
  // It is asked again only if the engine that asked died before the answer.
  if (asked && (asked.asker === null || asked.asker === asker)) return;

  const hasSettled = pass.now >= (status.since ?? 0) + settleTime(pass);
  if (hasSettled && isUnclear(pass, session) && hasJudgeCallsLeft(pass) && inquire(pass, inquiry)) {
    member.triage = { progressAt, verdict: null, asker };
  }
}

/** A turn that ended before arming says nothing of this mission. */
function isUnclear({ mission }: Pass, { status, progressAt, concern, facts: { activity } }: Watched): boolean {
  const isAtRest = hasEndedCleanly(status) || status.cause === 'background';
  const isOfMission = mission !== null && !isAfter(mission.armedAt, progressAt);
  return isAtRest && isOfMission && !concern && !activity.interrupted && !activity.firstPromptSinceProgress;
}

function heedVerdict(pass: Pass, session: Watched, { verdict, reason }: Triage): void {
  const { member, facts } = session;
  if (!member?.triage) return;
  member.triage.verdict = verdict;
  const text = remark(pass, 'verdict', session, `judged ${verdict}. ${reason}`);
  if (verdict !== 'FINE') tellPagers(pass, { ...compose(pass, 'verdict', text, [facts.id]), verdict });
  if (verdict !== 'DONE') return;

  member.finishedAt = pass.now;
  session.role = 'finished';
  pass.events.push({ event: 'finished', id: facts.id });
  notice(pass, `${sessionName(facts)}: finished its work`, facts.id);
}

/** The judge's own words stay out of the page, as they may quote the transcript. */
function concernFrom({ policy }: Pass, { member, facts, progressAt }: Watched): Watched['concern'] {
  // Our own Escape stops the turn as a person's would, but nobody is there to go on.
  const isAborted =
    facts.activity.interrupted && Math.abs((facts.activity.progressAt ?? 0) - (member?.abortedAt ?? 0)) < MINUTE;
  const verdict = isAborted ? 'NEEDS_NUDGE' : member?.triage?.progressAt === progressAt && member.triage.verdict;
  const trouble = verdict && TROUBLES[verdict];
  if (!trouble || progressAt === null) return null;
  const promptAt = facts.activity.firstPromptSinceProgress?.at;
  const dueAt = (isAfter(promptAt, progressAt) ? (promptAt ?? 0) : progressAt) + policy.graceMinutes * MINUTE;
  return {
    since: progressAt,
    dueAt,
    progressAt,
    sessionId: facts.id,
    kind: verdict,
    reason: `${sessionName(facts)}: ${trouble}`,
  };
}
