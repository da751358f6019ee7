import { isAfter } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import { type RunState, watchedRuns } from '../model/run-state.ts';
import { settleTime } from '../policy.ts';
import { hasOnlyTalked, isAtPrompt, isHeadless } from '../session/facts.ts';
import { CLOSING_TEXT } from '../session/nudge-text.ts';
import { QUICK_TRIES } from './nudge.ts';
import { type RemedyContext, remediesOf } from './remedies.ts';
import { sendNudge } from './sent-nudges.ts';

/** Asks a run with an unclear ending to go on or give a closing line, once for each spell of work. */
export function askClosingQuestions(ctx: RemedyContext): void {
  const { policy, now } = ctx;
  if (!ctx.mode.mayRemedy || !policy.nudge.enabled) return;
  for (const run of watchedRuns(ctx.runs)) {
    const tried = remediesOf(ctx, run);
    if (tried.closingQuestion && hasCalledToolSince(run, tried.closingQuestion.lastAt)) tried.closingQuestion = null;
    // Whoever is at the keyboard may be writing the next prompt.
    if (ctx.facts.atKeyboard || !isWorthAsking(ctx, run)) continue;
    const { tries = 0, lastAt = 0, isSent = false } = tried.closingQuestion ?? {};
    if (isSent || tries >= QUICK_TRIES || now < lastAt + settleTime(policy) * 2 ** tries) continue;
    tried.closingQuestion = { tries: tries + 1, lastAt: now, isSent: true };
    sendNudge(ctx, run, CLOSING_TEXT);
  }
}

/**
 * Whether it has worked since it was asked. With the clock set back an old call can seem new, so the order of the
 * records and the last progress must agree.
 */
function hasCalledToolSince({ facts, calledToolAt, progressAt }: RunState, time: number): boolean {
  return !facts.activity.nudged && Math.min(calledToolAt ?? 0, progressAt ?? 0) >= time;
}

function isWorthAsking({ mission, policy, now }: Context, run: RunState): boolean {
  const { ended, pendingFault, upcomingFault, verdictDueAt } = run;
  // A pause that may wake nobody opens no fault, and so gets no other nudge.
  const isUnsettled = ended?.ending === 'unclear' || (ended?.ending === 'paused' && !pendingFault && !upcomingFault);
  if (!isUnsettled || ended.isAttended || ended.at === null || isAfter(mission?.armedAt, ended.at)) return false;
  return now >= Math.max(ended.at + settleTime(policy), verdictDueAt ?? 0) && canBeAsked(run);
}

/** Whether a run may be asked. After a mere chat it may not, as "done" would finish work that has not begun. */
export function canBeAsked({ facts, status }: RunState): boolean {
  return (
    status.state === 'idle' && isAtPrompt(facts) && !isHeadless(facts) && !facts.isOutOfReach && !hasOnlyTalked(facts)
  );
}
