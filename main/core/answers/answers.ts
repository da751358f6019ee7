import { MINUTE } from '../../base/time.ts';
import { graceEndsAt } from '../faults/paging-decision.ts';
import type { AnswerRecord, Answers, Attempt } from '../model/answer.ts';
import { inputsOf } from '../model/context.ts';
import { type Fault, type Faults, type FaultUpdate, openFaults, unacknowledged } from '../model/fault.ts';
import { optional, type PhaseContext, phase } from '../model/phase.ts';
import { type RunState, type Runs, watchedRunOf } from '../model/run-state.ts';
import { isNamed } from '../runs/membership.ts';
import { isAtPrompt, isHeadless } from '../session/facts.ts';
import { nudgeText, REPLY_MARK } from '../session/nudge-text.ts';
import type { Choice } from '../session/requests.ts';
import { declineFor } from './decline.ts';
import { whyPromptUnreachable } from './reach.ts';
import { refusalOf, whyChoiceIsRefused } from './refusals.ts';
import { requestOf } from './requests.ts';

export interface ProcessedAnswers {
  answers: Answers;
  /** Those that were given or refused in this pass. */
  settled: Answers;
  /** The keys of the stopped runs that the owner has let go on. */
  continued: string[];
  updates: FaultUpdate[];
}

/** What the steps of `processAnswers` work with. `answers` is their own copy. */
type Answering = PhaseContext & {
  runs: Runs;
  faults: Faults;
  answers: AnswerRecord[];
  continued: string[];
  updates: FaultUpdate[];
};

const KEPT = 50;
/** Longer than any way to a client takes. */
const SENDING_TIME = MINUTE / 2;

const GIVEN: Record<Choice, string> = {
  continue: 'was told to continue',
  reply: 'was given the reply',
  allow: 'was allowed',
  deny: 'was denied',
  stop: 'was told to stop',
};

/** Takes in how answers went, and hands each new one to its agent or refuses it. */
export const processAnswers = phase((phaseContext, runs: Runs, faults: Faults): ProcessedAnswers => {
  const answers = phaseContext.saved.answers.map((record) => ({ ...record }));
  const ctx: Answering = { runs, faults: openFaults(faults), answers, continued: [], updates: [], ...phaseContext };
  const settledBefore = new Set(answers.filter(({ status }) => status !== 'sending'));
  optional(ctx, 'Passing on answers', () => {
    for (const record of answers.filter(({ status }) => status === 'sending')) {
      const sent =
        record.choice === 'stop'
          ? inputsOf(ctx, 'stop-sent').find(({ key }) => key === runOf(ctx, record.sessionId)?.key)
          : inputsOf(ctx, 'answer-sent').find(({ id }) => id === record.id);
      if (sent) settle(ctx, record, sent.obstacle);
      else if (record.engine !== ctx.facts.runner.id && ctx.mode.mayPage)
        settle(ctx, record, 'the watchdog stopped while sending it');
    }
    for (const attempt of [...inputsOf(ctx, 'answer'), ...attemptsByPhone(ctx)]) consider(ctx, attempt);
    for (const fault of ctx.faults) declineIfDue(ctx, fault);
  });
  const settled = ctx.answers.filter((record) => record.status !== 'sending' && !settledBefore.has(record));
  return { answers: ctx.answers, settled, continued: ctx.continued, updates: ctx.updates };
});

/** Declines a request once its grace is over. Until then, the page is held for the grace that this will earn. */
function declineIfDue(ctx: Answering, fault: Fault): void {
  const decline = declineFor(ctx, ctx.answers, watchedRunOf(ctx.runs, fault.sessionId), fault);
  const isToCome = decline !== null && ctx.now < graceEndsAt(fault);
  const until = isToCome ? graceEndsAt(fault) + ctx.policy.graceMinutes * MINUTE : null;
  ctx.updates.push({ type: 'hold', key: fault.key, reason: 'decline', until });
  if (decline && !isToCome && ctx.mode.mayRemedy) consider(ctx, { ...decline, at: ctx.now });
}

/** The answers that phones have sent, matched to their requests by the code of an offer. */
function attemptsByPhone(ctx: Answering): (Attempt & { at: number })[] {
  return inputsOf(ctx, 'phone-answer').map(({ pager, messageId, code, from, choice, option, at, ...said }) => {
    const offer = ctx.saved.offers.find((made) => made.pager === pager && made.code === code);
    const { sessionId = null, requestId = null, choices: offered = [] } = offer ?? {};
    const sender = from === 'owner' || (from === 'recipient' && offer) ? 'owner' : 'stranger';
    const run = runOf(ctx, sessionId);
    // If the request is another by now, the attempt is refused as late.
    const text = option === undefined ? said.text : ((run && requestOf(run, ctx.policy))?.options?.[option] ?? '');
    return { id: `${pager} ${messageId}`, sessionId, requestId, offered, choice, text, by: pager, sender, at };
  });
}

function consider(ctx: Answering, attempt: Attempt & { at: number; declines?: number }): void {
  const { policy, facts, now } = ctx;
  const { id, sessionId, requestId, choice, by, sender, declines = 0 } = attempt;
  if (ctx.answers.some((answer) => answer.id === id)) return;
  const run = runOf(ctx, sessionId);
  const refusal = refusalOf(ctx.answers, attempt, run, ctx);
  const about = { id, sessionId, requestId, choice, by, sender, declines };
  const record: AnswerRecord = { ...about, at: now, status: 'sending', outcome: '', engine: facts.runner.id };
  keep(ctx, record);

  const request = run && requestOf(run, policy);
  if (refusal || !request) {
    settle(ctx, record, refusal);
    return;
  }
  // Hold the alarm's faults for one grace. The owner is awake, and may answer again before a wristband joins in.
  for (const { key } of declines === 0 ? unacknowledged(ctx.faults, ctx.saved.alarm?.faultKeys ?? []) : [])
    ctx.updates.push({ type: 'hold', key, reason: 'answer', until: now + policy.graceMinutes * MINUTE });
  const wrongChoice = whyChoiceIsRefused(attempt, request, policy);
  if (wrongChoice) {
    settle(ctx, record, wrongChoice);
    return;
  }
  if (choice === 'stop') {
    ctx.effects.push({ type: 'user-command', userCommand: { type: 'stop', sessionId: run.facts.id, by } });
    return;
  }
  if (run.stop) ctx.continued.push(run.key);
  if (run.stop && (isHeadless(run.facts) || !isAtPrompt(run.facts))) {
    // It has no prompt to be told at, and goes on by being released.
    settle(ctx, record, null);
    return;
  }
  if (run.stop && whyPromptUnreachable(run)) {
    settle(ctx, record, null, 'is no longer stopped, and waits for a prompt in its own terminal');
    return;
  }
  const answer = { choice, text: wordsFor(attempt, request.kind === 'stopped', ctx) };
  const dialogId = request.kind === 'stopped' ? null : request.id;
  ctx.effects.push({ type: 'answer', id, sessionId: run.facts.id, dialogId, answer });
  for (const { key } of faultsOf(ctx, run))
    ctx.updates.push({ type: 'hold', key, reason: 'sending-answer', until: now + SENDING_TIME });
}

/**
 * The text that an answer sends. At a prompt, words of ours come first, so that a leading `/` or `!` is never a
 * command.
 */
function wordsFor({ choice, text }: Attempt, hasStopped: boolean, { policy }: Answering): string {
  if (choice === 'continue') return nudgeText(policy.nudge.message);
  if (hasStopped) return `${REPLY_MARK} ${text}`;
  return text || 'The owner declined this through Session Watchdog. Go on without it.';
}

/**
 * Trims the records of answers. A stranger's flood must not push out one that keeps an answer from being used twice.
 */
function keep(ctx: Answering, record: AnswerRecord): void {
  const alike = ctx.answers.filter(({ sender, by }) => sender === record.sender && by === record.by);
  ctx.answers = [...ctx.answers.filter((answer) => alike.length < KEPT || answer !== alike[0]), record];
}

function settle(ctx: Answering, record: AnswerRecord, obstacle: string | null, done = doneBy(record)): void {
  const { sessionId, choice, by } = record;
  const run = runOf(ctx, sessionId);
  const name = run?.name ?? 'a session';
  record.status = obstacle === null ? 'given' : 'refused';
  record.outcome = obstacle === null ? `${name} ${done}` : `The answer to ${name} from ${by} did nothing: ${obstacle}`;
  ctx.events.push({ event: 'answer', id: sessionId, status: record.status, choice, by, text: record.outcome });
  if (obstacle === null) for (const { key } of faultsOf(ctx, run)) ctx.updates.push({ type: 'answered', key });
}

function doneBy({ choice, by, declines }: AnswerRecord): string {
  return declines > 0 ? 'was declined, as nobody answered' : `${GIVEN[choice]} from ${by}`;
}

function runOf({ runs }: Answering, sessionId: string | null): RunState | undefined {
  // A loop may be in its next round by now.
  return runs.find(({ facts }) => facts.id === sessionId) ?? runs.find((run) => isNamed(run, sessionId));
}

function faultsOf({ faults }: Answering, run: RunState | undefined): Fault[] {
  return faults.filter(({ sessionId }) => sessionId === run?.facts.id);
}
