import type { Triage } from './findings.ts';
import { hasJudgeCallsLeft, inquire, mayRemedy, remark, watchedNamed } from './judging.ts';
import { compose, notice, tellPagers } from './messages.ts';
import { inputsOf, type Pass, type Watched, watchedSessions } from './pass.ts';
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
    if (session?.progressAt === progressAt && isUnclear(session)) heedVerdict(pass, session, answer);
  }

  for (const session of watchedSessions(pass)) {
    const { member, progressAt, status, facts } = session;
    if (!member || progressAt === null) continue;
    if (member.triage?.progressAt === progressAt) {
      session.concern ??= concernFrom(pass, session);
    } else if (mayRemedy(pass) && isUnclear(session) && hasJudgeCallsLeft(pass)) {
      const hasSettled = pass.now >= (status.since ?? 0) + settleTime(pass);
      if (hasSettled && inquire(pass, { about: 'stop', sessionId: facts.id, progressAt })) {
        member.triage = { progressAt, verdict: null };
      }
    }
  }
}

function isUnclear({ status, hasWorked, concern, facts: { activity } }: Watched): boolean {
  const isAtRest = hasEndedCleanly(status) || status.cause === 'background';
  return isAtRest && hasWorked && !concern && !activity.interrupted && !activity.firstPromptSinceProgress;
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
  const verdict = member?.triage?.verdict;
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
