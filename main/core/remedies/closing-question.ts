import { isAfter } from '../../base/time.ts';
import { mayRemedy } from '../judging/inquiries.ts';
import { settleTime, verdictAwaitedUntil } from '../judging/triage.ts';
import { type Roll, type RunState, watchedRuns } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import { hasOnlyTalked, isHeadless } from '../session/facts.ts';
import { CLOSING_TEXT } from '../session/nudge-text.ts';
import { QUICK_TRIES } from './nudge.ts';
import { isAtPrompt, mayNudge, sendNudge } from './sent-nudges.ts';

/** Makes an agent its own judge when nothing else can tell how it ended. It is asked once for each spell of work. */
export function askClosingQuestions(draft: Draft<'mission'>, night: Roll): void {
  if (!mayRemedy(night) || !mayNudge(night)) return;
  for (const run of watchedRuns(night)) {
    const { member } = run;
    if (member?.closingQuestion && hasCalledToolSince(run, member.closingQuestion.lastAt))
      member.closingQuestion = null;
    // Whoever is at the keyboard may be writing the next prompt.
    if (!member || night.facts.atKeyboard || !isWorthAsking(night, run)) continue;
    const { tries = 0, lastAt = 0, isSent = false } = member.closingQuestion ?? {};
    if (isSent || tries >= QUICK_TRIES || night.now < lastAt + settleTime(night) * 2 ** tries) continue;
    member.closingQuestion = { tries: tries + 1, lastAt: night.now, isSent: true };
    sendNudge(draft, night, run, CLOSING_TEXT);
  }
}

/** With the clock set back an old call can seem new, so the order of the records and the last progress must agree. */
function hasCalledToolSince({ facts, calledToolAt, progressAt }: RunState, time: number): boolean {
  return !facts.activity.nudged && Math.min(calledToolAt ?? 0, progressAt ?? 0) >= time;
}

function isWorthAsking(night: Roll, run: RunState): boolean {
  const { ended, facts, status, pendingFault, upcomingFault } = run;
  // A pause that may wake nobody opens no fault, and so gets no other nudge.
  const isUnsettled = ended?.ending === 'unclear' || (ended?.ending === 'paused' && !pendingFault && !upcomingFault);
  // After a chat, "done" would finish a run whose work has not begun.
  if (!isUnsettled || ended.isAttended || ended.at === null || hasOnlyTalked(facts)) return false;
  const hasSettled = night.now >= Math.max(ended.at + settleTime(night), verdictAwaitedUntil(night, run) ?? 0);
  const isOfMission = !isAfter(night.mission?.armedAt, ended.at);
  const canAnswer = status.state === 'idle' && isAtPrompt(run) && !isHeadless(facts) && !facts.isOutOfReach;
  return hasSettled && isOfMission && canAnswer;
}
