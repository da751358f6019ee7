import { maskSecrets } from './masking.ts';
import type { Inquiry, LogEvent, Pass, Watched } from './pass.ts';
import { sessionName } from './session.ts';
import { plainLine } from './text.ts';
import { DAY } from './time.ts';

/** So that a `check` ends in good time, and a local model is not swamped. */
const MOST_AT_ONCE = 4;
/** Routine questions leave the rest of the cap to triage. */
const ROUTINE_SHARE = 0.8;
const REMARKS_KEPT = 12;

/** Remedies need a process that may act, and a memory of what it did. */
export function mayRemedy({ mission, facts: { runner } }: Pass): boolean {
  return mission !== null && runner.mayPage && !runner.forgetful;
}

/** Takes in which inquiries are over, and how the judge fared. */
export function closeInquiries({ state, facts, events, now }: Pass): void {
  const judging = state.mission?.judging;
  if (!judging || !facts.runner.mayPage) return;
  for (const input of facts.inputs) {
    if (input.type !== 'answered') continue;
    judging.open = judging.open.filter(({ key }) => key !== input.key);
    if (input.debug) events.push({ event: 'judgement', text: input.debug });
    if (input.judgeError === undefined) continue;
    if (input.judgeError && input.judgeError !== judging.error)
      events.push({ event: 'judgement', text: input.judgeError });
    judging.error = input.judgeError;
  }
  judging.open = judging.open.filter(({ asker }) => asker === facts.runner.id);
  if (Math.abs(now - (judging.countingSince ?? 0)) >= DAY) Object.assign(judging, { countingSince: now, calls: 0 });
}

export function hasJudgeCallsLeft({ state, policy }: Pick<Pass, 'state' | 'policy'>, share = 1): boolean {
  return policy.judge !== undefined && (state.mission?.judging.calls ?? 0) < policy.judge.maxCallsPerNight * share;
}

function keyOf(inquiry: Inquiry): string {
  return JSON.stringify([inquiry.sessionId, inquiry.about, 'item' in inquiry ? inquiry.item.id : null]);
}

export function isUnderWay({ state }: Pass, inquiry: Inquiry): boolean {
  return state.mission?.judging.open.some(({ key }) => key === keyOf(inquiry)) ?? false;
}

/** Starts a closer look at a session, with the judge while its cap allows and else by rules. False if it must wait. */
export function inquire(pass: Pass, inquiry: Inquiry): boolean {
  const judging = pass.state.mission?.judging;
  const { runner } = pass.facts;
  const key = keyOf(inquiry);
  if (!judging || runner.checkPhase === 'finishing' || judging.open.length >= MOST_AT_ONCE) return false;
  if (isUnderWay(pass, inquiry)) return false;

  const withJudge = hasJudgeCallsLeft(pass, inquiry.about === 'stop' ? 1 : ROUTINE_SHARE);
  if (withJudge) judging.calls += 1;
  judging.open.push({ key, asker: runner.id });
  pass.effects.push({ type: 'inquire', key, inquiry, withJudge });
  return true;
}

/** Notes what was found or done about a session, for the log and the window. Returns the text. */
export function remark(
  pass: Pass,
  event: Extract<LogEvent, { id: string; text: string }>['event'],
  { facts }: Watched,
  what: string,
): string {
  const text = `${sessionName(facts)}: ${plainLine(maskSecrets(what), 300)}`;
  pass.events.push({ event, id: facts.id, text });
  const { mission } = pass.state;
  if (mission) mission.remarks = [...mission.remarks, { at: pass.now, text }].slice(-REMARKS_KEPT);
  return text;
}

export function watchedNamed({ sessions }: Pass, id: string): Watched | undefined {
  return sessions.find(({ facts, role }) => facts.id === id && role === 'watched');
}
