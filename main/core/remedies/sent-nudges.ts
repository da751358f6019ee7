import { MINUTE, SECOND } from '../../base/time.ts';
import { remark } from '../judging/inquiries.ts';
import { inputsOf } from '../model/context.ts';
import type { Armed, Roll, RunState } from '../model/phases.ts';
import type { Draft, Fault } from '../model/state.ts';
import { isGone } from '../session/facts.ts';
import { CLOSING_TEXT } from '../session/nudge-text.ts';

/** A busy client can take seconds to write a nudge down, and seems to be at its prompt until then. */
const SHOWS_WITHIN = 30 * SECOND;

export function mayNudge({ mission, policy, mode }: Armed): boolean {
  return (mission?.nudge ?? policy.nudge.enabled) && mode !== 'unsaved-check';
}

/** Never at a dialog: there, "continue" and Enter approve the command. */
export function isAtPrompt({ facts }: RunState): boolean {
  const { client, activity } = facts;
  if (isGone(facts)) return false;
  return client ? client.status !== 'busy' && client.status !== 'waiting' : activity.turn !== 'open';
}

export function isNudgeOnItsWay({ now }: Roll, { member }: RunState): boolean {
  return member?.nudge ? now < member.nudge.at + SHOWS_WITHIN : false;
}

export function sendNudge(draft: Draft<'mission'>, night: Roll, run: RunState, message: string): void {
  const { member, facts, key } = run;
  if (!member) return;
  giveUpOn(draft, night, run);
  const isClosingQuestion = message === CLOSING_TEXT;
  member.nudge = { at: night.now, way: null, isClosingQuestion, stampBefore: facts.activity.nudgeStamp };
  night.effects.push({ type: 'nudge', faultKey: key, sessionId: facts.id, message });
}

/**
 * A nudge counts as given only when it shows in the transcript, as a terminal or a hook may take it and do nothing.
 * This comes before anything is judged, since the reply may already have ended the fault, or the run.
 */
export function followNudges(draft: Draft<'mission' | 'faults'>, night: Roll): Roll {
  for (const run of night.runs) {
    const { member, facts, key } = run;
    const sent = member?.nudge;
    if (!sent) continue;
    const fault = sent.isClosingQuestion ? undefined : draft.faults.find((known) => known.key === key);
    const result = inputsOf(night, 'nudged').findLast(({ sessionId }) => sessionId === facts.id);
    if (result) noteResult(draft, night, run, fault, result);

    if (facts.activity.nudgeStamp !== null && facts.activity.nudgeStamp !== sent.stampBefore) {
      const what = sent.isClosingQuestion ? 'asked the closing question' : 'nudged';
      remark(draft, night, 'nudge', run, sent.way ? `${what} through ${sent.way}` : what);
      if (fault) Object.assign(fault.nudges, { delivered: fault.nudges.delivered + 1, unshownSince: null });
      member.nudge = null;
    } else if (night.now >= sent.at + night.policy.graceMinutes * MINUTE) giveUpOn(draft, night, run);
  }
  return night;
}

function noteResult(
  draft: Draft<'mission'>,
  night: Roll,
  run: RunState,
  fault: Fault | undefined,
  { way, detail }: { way: string | null; detail: string },
): void {
  const { nudge, closingQuestion } = run.member ?? {};
  if (nudge) nudge.way = way;
  if (nudge?.isClosingQuestion && closingQuestion) closingQuestion.isSent = way !== null;
  // Slow tries go on all night, and one obstacle is worth one line.
  if (!way && fault?.nudges.obstacle !== detail) remark(draft, night, 'nudge', run, `could not be nudged: ${detail}`);
  if (fault) fault.nudges.obstacle = way ? null : detail;
}

function giveUpOn(draft: Draft<'mission'>, night: Roll, run: RunState): void {
  const way = run.member?.nudge?.way;
  if (way) remark(draft, night, 'nudge', run, `a nudge through ${way} did not show in its transcript`);
  if (run.member) run.member.nudge = null;
}
