import { latest, MINUTE } from '../../base/time.ts';
import { owePage } from '../faults/page-count.ts';
import type { AnswerRecord, Attempt } from '../model/answer.ts';
import { inputsOf } from '../model/context.ts';
import { ringingFaults } from '../model/fault.ts';
import type { RunState, Tracked } from '../model/phases.ts';
import type { Draft, Fault } from '../model/state.ts';
import { nudgeText, REPLY_MARK } from '../session/nudge-text.ts';
import type { Choice } from '../session/requests.ts';
import { planDeclines } from './decline.ts';
import { misfitOf, refusalOf } from './refusals.ts';
import { requestOf } from './requests.ts';

type AnswersDraft = Draft<'answers'>;

const KEPT = 50;
/** Longer than any way to a client takes. */
const SENDING_TIME = MINUTE / 2;

const GIVEN: Record<Choice, string> = {
  continue: 'was told to continue',
  reply: 'was given the reply',
  allow: 'was allowed',
  deny: 'was denied',
};

/** Takes in how answers went, and hands each new one to its agent or refuses it. Returns those that are now settled. */
export function processAnswers(draft: AnswersDraft, night: Tracked): AnswerRecord[] {
  const settledBefore = new Set(draft.answers.filter(({ status }) => status !== 'sending'));
  for (const { id, obstacle } of inputsOf(night, 'answer-sent')) {
    const record = draft.answers.find((answer) => answer.id === id && answer.status === 'sending');
    if (record) settle(night, record, obstacle);
  }
  for (const record of draft.answers) {
    if (record.status === 'sending' && record.engine !== night.facts.runner.id && night.mode !== 'command')
      settle(night, record, 'the watchdog stopped while sending it');
  }
  for (const attempt of [...inputsOf(night, 'answer'), ...attemptsByPhone(draft, night)])
    consider(draft, night, attempt);
  for (const decline of planDeclines(draft, night)) consider(draft, night, { ...decline, at: night.now });
  return draft.answers.filter((record) => record.status !== 'sending' && !settledBefore.has(record));
}

/** A phone names no session and no request, only the code of an offer. */
function attemptsByPhone({ offers }: Draft, night: Tracked): (Attempt & { at: number })[] {
  return inputsOf(night, 'phone-answer').map(({ pager, messageId, code, from, choice, text, at }) => {
    const offer = offers.find((made) => made.pager === pager && made.code === code);
    const { sessionId = null, requestId = null, choices: offered = [] } = offer ?? {};
    const sender = from === 'owner' || (from === 'recipient' && offer) ? 'owner' : 'stranger';
    return { id: `${pager} ${messageId}`, sessionId, requestId, offered, choice, text, by: pager, sender, at };
  });
}

function consider(draft: AnswersDraft, night: Tracked, attempt: Attempt & { at: number; declines?: number }): void {
  const { policy, facts, now } = night;
  const { id, sessionId, requestId, choice, by, sender, declines = 0 } = attempt;
  if (draft.answers.some((answer) => answer.id === id)) return;
  const run = runOf(night, sessionId);
  const refusal = refusalOf(draft, attempt, run, night);
  const about = { id, sessionId, requestId, choice, by, sender, declines };
  const record: AnswerRecord = { ...about, at: now, status: 'sending', outcome: '', engine: facts.runner.id };
  keep(draft, record);

  const request = run && requestOf(run, policy);
  if (refusal || !request) {
    settle(night, record, refusal);
    return;
  }
  // Whoever answers is awake, and gets time for another try or another run before a wristband joins in.
  for (const fault of declines === 0 ? ringingFaults(draft, draft.alarm?.faultKeys ?? []) : [])
    fault.notBefore = latest(fault.notBefore, now + policy.graceMinutes * MINUTE);
  const misfit = misfitOf(attempt, request, policy);
  if (misfit) {
    settle(night, record, misfit);
    return;
  }
  const answer = { choice, text: wordsFor(attempt, request.kind === 'stopped', night) };
  const dialogId = request.kind === 'stopped' ? null : request.id;
  night.effects.push({ type: 'answer', id, sessionId: run.facts.id, dialogId, answer });
  for (const fault of faultsOf(night, run)) fault.notBefore = latest(fault.notBefore, now + SENDING_TIME);
}

/** At a prompt, words of ours come first, so that a leading `/` or `!` is never a command. */
function wordsFor({ choice, text }: Attempt, isAtPrompt: boolean, { policy }: Tracked): string {
  if (choice === 'continue') return nudgeText(policy.nudge.message);
  if (isAtPrompt) return `${REPLY_MARK} ${text}`;
  return text || 'The owner declined this through Session Watchdog. Go on without it.';
}

/** A stranger's flood must not push out the record that keeps an answer from being used twice. */
function keep(draft: AnswersDraft, record: AnswerRecord): void {
  const alike = draft.answers.filter(({ sender, by }) => sender === record.sender && by === record.by);
  draft.answers = [...draft.answers.filter((answer) => alike.length < KEPT || answer !== alike[0]), record];
}

function settle(night: Tracked, record: AnswerRecord, obstacle: string | null): void {
  const { sessionId, choice, by, declines } = record;
  const run = runOf(night, sessionId);
  const name = run?.name ?? 'a session';
  const done = declines > 0 ? 'was declined, as nobody answered' : `${GIVEN[choice]} from ${by}`;
  record.status = obstacle === null ? 'given' : 'refused';
  record.outcome = obstacle === null ? `${name} ${done}` : `The answer to ${name} from ${by} did nothing: ${obstacle}`;
  night.events.push({ event: 'answer', id: sessionId, status: record.status, choice, by, text: record.outcome });
  if (obstacle === null) for (const fault of faultsOf(night, run)) watchAfresh(night, fault);
}

/** Whoever answers goes back to sleep, so a run that stays stopped must page again, after its grace. */
function watchAfresh({ policy, now }: Tracked, fault: Fault): void {
  Object.assign(fault, { acknowledgedAt: null, acknowledgedKinds: [], isAttended: true });
  fault.notBefore = now + policy.graceMinutes * MINUTE;
  owePage(fault);
}

function runOf({ runs }: Tracked, sessionId: string | null): RunState | undefined {
  return runs.find(({ facts }) => facts.id === sessionId);
}

function faultsOf({ faults }: Tracked, run: RunState | undefined): Fault[] {
  return faults.filter(({ sessionId }) => sessionId === run?.facts.id);
}
