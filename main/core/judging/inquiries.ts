import { DAY } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import type { Inquiry } from '../model/effects.ts';
import { type Frozen, thaw } from '../model/frozen.ts';
import { type PhaseContext, phase } from '../model/phase.ts';
import type { RunState, Runs } from '../model/run-state.ts';
import { type Judging, newJudging, newSessionInquiries, type SessionInquiries } from '../model/state.ts';
import type { Policy } from '../policy.ts';
import type { Evidence } from '../session/ending.ts';
import { lastStep, type SessionFacts } from '../session/facts.ts';

/** So that a `check` ends in good time, and a local model is not swamped. */
const MOST_AT_ONCE = 4;
/** Routine questions leave the rest of the cap to triage. */
const ROUTINE_SHARE = 0.8;

/** What the steps of `judgeRuns` work with. `judging` is their own copy. */
export type JudgingContext = PhaseContext & { runs: Runs; judging: Judging };

/** Takes in the verdicts, which inquiries are over, and how the judge fared. */
export const takeJudgeResults = phase((ctx): { judging: Frozen<Judging> } => {
  const { facts, events, now } = ctx;
  const judging = ctx.saved.mission ? thaw<Judging>(ctx.saved.mission.judging) : newJudging();
  if (!ctx.mode.mayPage) return { judging };
  for (const { sessionId, progressAt, triage } of inputsOf(ctx, 'verdict')) {
    const asked = judging.sessions[sessionId]?.triage;
    if (asked?.progressAt === progressAt) asked.verdict = triage.verdict;
  }
  for (const { key, debug, judgeError } of inputsOf(ctx, 'inquiry-ended')) {
    judging.open = judging.open.filter((open) => open.key !== key);
    if (debug) events.push({ event: 'judgement', text: debug });
    if (judgeError && judgeError !== judging.error) events.push({ event: 'judgement', text: judgeError });
    if (judgeError !== undefined) judging.error = judgeError;
  }
  judging.open = judging.open.filter(({ asker }) => asker === facts.runner.id);
  if (Math.abs(now - (judging.countingSince ?? 0)) >= DAY) Object.assign(judging, { countingSince: now, calls: 0 });
  return { judging };
});

/** What the judge said of the stop that a session is at. */
export function triageOf(
  { sessions }: Frozen<Judging>,
  session: SessionFacts,
): (Evidence['triage'] & { isLastRound: boolean }) | null {
  const triage = sessions[session.id]?.triage;
  return triage?.verdict && triage.progressAt === lastStep(session) ? { ...triage, verdict: triage.verdict } : null;
}

export function hasJudgeCallsLeft({ calls }: Pick<Judging, 'calls'>, policy: Policy, share = 1): boolean {
  return policy.judge !== undefined && calls < policy.judge.maxCallsPerNight * share;
}

export function inquiriesOf({ judging }: JudgingContext, { facts: { id } }: RunState): SessionInquiries {
  judging.sessions[id] ??= newSessionInquiries();
  return judging.sessions[id];
}

export function isUnderWay({ open }: Judging, inquiry: Inquiry): boolean {
  return open.some(({ key }) => key === keyOf(inquiry));
}

/** Starts an inspection of a session, with the judge while its cap allows and else by rules. False if it must wait. */
export function inquire({ judging, mode, policy, facts, effects }: JudgingContext, inquiry: Inquiry): boolean {
  if (
    (mode.isFollowUp && inquiry.about !== 'stop') ||
    judging.open.length >= MOST_AT_ONCE ||
    isUnderWay(judging, inquiry)
  )
    return false;
  const key = keyOf(inquiry);
  const withJudge = hasJudgeCallsLeft(judging, policy, inquiry.about === 'stop' ? 1 : ROUTINE_SHARE);
  if (withJudge) judging.calls += 1;
  judging.open.push({ key, asker: facts.runner.id });
  effects.push({ type: 'inquire', key, inquiry, withJudge });
  return true;
}

function keyOf(inquiry: Inquiry): string {
  return JSON.stringify([inquiry.sessionId, inquiry.about, 'item' in inquiry ? inquiry.item.id : null]);
}
