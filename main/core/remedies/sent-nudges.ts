import { MINUTE, SECOND } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import type { FaultUpdate } from '../model/fault.ts';
import { type Frozen, thaw } from '../model/frozen.ts';
import { phase, remark } from '../model/phase.ts';
import type { RunState, Runs } from '../model/run-state.ts';
import type { RunRemedies } from '../model/state.ts';
import { CLOSING_TEXT } from '../session/nudge-text.ts';
import { type Remedies, type RemedyContext, remediesOf } from './remedies.ts';

/** A busy client can take seconds to write a nudge down, and seems to be at its prompt until then. */
const SHOWS_WITHIN = 30 * SECOND;

/**
 * Finds out what became of the nudges that were sent. One counts only when it shows in the transcript, as a terminal or
 * a hook may take it and do nothing.
 */
export const followNudges = phase(
  (phaseContext, runs: Runs): { remedies: Frozen<Remedies>; updates: FaultUpdate[] } => {
    const known = phaseContext.saved.mission?.remedies ?? {};
    const members = runs.filter(({ key, member }) => member && Object.hasOwn(known, key));
    const remedies = thaw<Remedies>(Object.fromEntries(members.map(({ key }) => [key, known[key] as RunRemedies])));
    const ctx: RemedyContext = { runs, remedies, updates: [], ...phaseContext };
    for (const run of members) followNudge(ctx, run);
    return { remedies, updates: ctx.updates };
  },
);

export function isNudgeOnItsWay(ctx: RemedyContext, run: RunState): boolean {
  return ctx.now < (remediesOf(ctx, run).nudge?.at ?? -Infinity) + SHOWS_WITHIN;
}

export function sendNudge(ctx: RemedyContext, run: RunState, message: string): void {
  const { facts, key } = run;
  giveUpOnNudge(ctx, run);
  const isClosingQuestion = message === CLOSING_TEXT;
  remediesOf(ctx, run).nudge = { at: ctx.now, way: null, isClosingQuestion, stampBefore: facts.activity.nudgeStamp };
  ctx.effects.push({ type: 'nudge', faultKey: key, sessionId: facts.id, message });
}

function followNudge(ctx: RemedyContext, run: RunState): void {
  const { facts, key } = run;
  const tried = remediesOf(ctx, run);
  const { nudge, closingQuestion } = tried;
  if (!nudge) return;
  const fault = nudge.isClosingQuestion ? undefined : ctx.saved.faults.find((known) => known.key === key);
  let nudges = fault?.nudges;
  const result = inputsOf(ctx, 'nudged').findLast(({ sessionId }) => sessionId === facts.id);
  if (result) {
    const { way, detail } = result;
    nudge.way = way;
    if (nudge.isClosingQuestion && closingQuestion) closingQuestion.isSent = way !== null;
    // Slow tries go on all night, and one obstacle is worth one line.
    if (!way && nudges?.obstacle !== detail) remark(ctx, 'nudge', run, `could not be nudged: ${detail}`);
    nudges &&= { ...nudges, obstacle: way ? null : detail };
  }
  if (facts.activity.nudgeStamp !== null && facts.activity.nudgeStamp !== nudge.stampBefore) {
    const what = nudge.isClosingQuestion ? 'asked the closing question' : 'nudged';
    remark(ctx, 'nudge', run, nudge.way ? `${what} through ${nudge.way}` : what);
    nudges &&= { ...nudges, delivered: nudges.delivered + 1, unshownSince: null };
    tried.nudge = null;
  } else if (ctx.now >= nudge.at + ctx.policy.graceMinutes * MINUTE) giveUpOnNudge(ctx, run);
  if (nudges) ctx.updates.push({ type: 'nudges', key, nudges });
}

function giveUpOnNudge(ctx: RemedyContext, run: RunState): void {
  const tried = remediesOf(ctx, run);
  if (tried.nudge?.way) remark(ctx, 'nudge', run, `a nudge through ${tried.nudge.way} did not show in its transcript`);
  tried.nudge = null;
}
