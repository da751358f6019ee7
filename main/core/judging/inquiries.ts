import { maskSecrets } from '../../base/masking.ts';
import { plainLine } from '../../base/text.ts';
import { DAY } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Inquiry } from '../model/effects.ts';
import type { LogEvent } from '../model/log-events.ts';
import type { Armed, RunState } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import type { Policy } from '../policy.ts';

/** So that a `check` ends in good time, and a local model is not swamped. */
const MOST_AT_ONCE = 4;
/** Routine questions leave the rest of the cap to triage. */
const ROUTINE_SHARE = 0.8;
const REMARKS_KEPT = 12;

/** Remedies need a process that may act, and a memory of what it did. */
export function mayRemedy({ mission, mode }: Armed): boolean {
  return mission !== null && mode !== 'command' && mode !== 'unsaved-check';
}

/** Takes in which inquiries are over, and how the judge fared. */
export function closeInquiries(draft: Draft<'mission'>, { facts, mode, events, now }: Context): void {
  const judging = draft.mission?.judging;
  if (!judging || mode === 'command') return;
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

export function hasJudgeCallsLeft(draft: Draft, policy: Policy, share = 1): boolean {
  return policy.judge !== undefined && (draft.mission?.judging.calls ?? 0) < policy.judge.maxCallsPerNight * share;
}

function keyOf(inquiry: Inquiry): string {
  return JSON.stringify([inquiry.sessionId, inquiry.about, 'item' in inquiry ? inquiry.item.id : null]);
}

export function isUnderWay(draft: Draft, inquiry: Inquiry): boolean {
  return draft.mission?.judging.open.some(({ key }) => key === keyOf(inquiry)) ?? false;
}

/** Starts a closer look at a session, with the judge while its cap allows and else by rules. False if it must wait. */
export function inquire(draft: Draft<'mission'>, context: Context, inquiry: Inquiry): boolean {
  const judging = draft.mission?.judging;
  const { runner } = context.facts;
  const key = keyOf(inquiry);
  if (!judging || context.mode === 'follow-up' || judging.open.length >= MOST_AT_ONCE) return false;
  if (isUnderWay(draft, inquiry)) return false;

  const withJudge = hasJudgeCallsLeft(draft, context.policy, inquiry.about === 'stop' ? 1 : ROUTINE_SHARE);
  if (withJudge) judging.calls += 1;
  judging.open.push({ key, asker: runner.id });
  context.effects.push({ type: 'inquire', key, inquiry, withJudge });
  return true;
}

/** Notes what was found or done about a session, for the log and the window. Returns the text. */
export function remark(
  draft: Draft<'mission'>,
  context: Context,
  event: Extract<LogEvent, { id: string; text: string }>['event'],
  { facts, name }: RunState,
  what: string,
): string {
  const text = `${name}: ${plainLine(maskSecrets(what), 300)}`;
  context.events.push({ event, id: facts.id, text });
  const { mission } = draft;
  if (mission) mission.remarks = [...mission.remarks, { at: context.now, text }].slice(-REMARKS_KEPT);
  return text;
}
