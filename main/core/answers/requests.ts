import { fingerprint } from '../../base/fingerprint.ts';
import { maskSecrets } from '../../base/masking.ts';
import { plainLine, visibleText } from '../../base/text.ts';
import { isAfter } from '../../base/time.ts';
import type { Answers } from '../model/answer.ts';
import type { Context } from '../model/context.ts';
import type { RunState } from '../model/run-state.ts';
import type { Stop } from '../model/state.ts';
import type { Policy } from '../policy.ts';
import type { Activity } from '../session/activity.ts';
import { isAtPrompt, isGone, isHeadless, lastEvent } from '../session/facts.ts';
import { describeSteps } from '../session/latest-steps.ts';
import type { Choice, Request } from '../session/requests.ts';
import { whyCutOff, whyPromptUnreachable, whyUnstoppable } from './reach.ts';

/** A request, and the answers that it takes. */
export interface OpenRequest extends Request {
  choices: Choice[];
  /** Its `text` lists the run's latest steps. */
  listsSteps?: boolean;
}

type ReachContext = Pick<Context, 'policy' | 'facts'>;

const AT_REST = ['idle', 'failed', 'limited', 'sleeping', 'looping'];

const VERBS: Record<Request['kind'], string> = {
  permission: 'asks to run',
  question: 'asks',
  plan: 'proposes',
  stopped: 'last said',
};

export function headingOf({ name }: RunState, { kind, tool, listsSteps }: OpenRequest): string {
  if (listsSteps) return `${name} last did`;
  if (kind === 'stopped' && tool) return `${name} is still running ${tool}`;
  return `${name} ${VERBS[kind]}${kind === 'permission' ? ` ${tool}` : ''}`;
}

/** What a run is waiting for. Null while it works, and at a dialog that only its own terminal can answer. */
export function requestOf(run: RunState, policy: Policy): OpenRequest | null {
  const request = run.stop
    ? releaseOf(run, run.stop)
    : run.status.state === 'waiting'
      ? dialogOf(run, policy)
      : (loopingRequestOf(run) ?? stoppedTurnOf(run));
  return request && { ...request, text: visibleText(request.text) };
}

/** The same, with only the choices that can get to the run now. */
export function offeredRequestOf(run: RunState, ctx: ReachContext): OpenRequest | null {
  const request = requestOf(run, ctx.policy);
  const canArrive = (choice: Choice): boolean => !(choice === 'stop' ? whyUnstoppable(run, ctx) : whyCutOff(run, ctx));
  return request && { ...request, choices: request.choices.filter(canArrive) };
}

/** Why a run that waits for a person can be neither answered nor stopped from here, and what to do instead. */
export function adviceFor(answers: Answers, run: RunState, ctx: ReachContext): string | null {
  const { name, facts, status, ended } = run;
  const request = offeredRequestOf(run, ctx);
  const askedAt = lastEvent(facts) ?? 0;
  // A run that has just had its answer looks the same until it moves.
  const hasAnswer = answers.some((one) => one.sessionId === facts.id && one.status !== 'refused' && one.at > askedAt);
  if (isGone(facts) || hasAnswer || request?.choices.length) return null;
  const say = (verb: string, why: string | null): string | null =>
    why && `${verb} ${name} in its own terminal. That cannot be done from here: ${why}.`;
  if (status.state === 'looping') return say('Stop', whyUnstoppable(run, ctx));
  if (status.state === 'waiting')
    return say('Answer', whyCutOff(run, ctx) ?? 'its dialog takes no answer from outside');
  if (!request || isHeadless(facts)) return null;
  return say(ended?.ending === 'question' ? 'Answer' : 'Continue', whyCutOff(run, ctx) ?? whyPromptUnreachable(run));
}

/** The request that is on offer, until an answer to it has been accepted. */
export function unansweredRequestOf(answers: Answers, run: RunState, ctx: ReachContext): OpenRequest | null {
  const request = offeredRequestOf(run, ctx);
  return request && !isAnswered(answers, request.id) ? request : null;
}

export function isAnswered(answers: Answers, requestId: string): boolean {
  return answers.some((answer) => answer.requestId === requestId && answer.status !== 'refused');
}

/** A stopped run can always be let go on. One at its prompt also takes a reply. */
function releaseOf(run: RunState, { key, at }: Stop): OpenRequest {
  const { text = '', choices = [] } = stoppedTurnOf(run) ?? {};
  const id = fingerprint(`${key} stopped ${at}`);
  return {
    id,
    kind: 'stopped',
    at,
    tool: null,
    text,
    isWhole: false,
    choices: choices.includes('reply') ? ['continue', 'reply'] : ['continue'],
  };
}

/** A run that loops can be stopped. In mid-turn it asks nothing, but its page says what it is doing. */
function loopingRequestOf(run: RunState): OpenRequest | null {
  const { key, facts, status } = run;
  const { activity } = facts;
  if (status.state !== 'looping' || status.since === null) return null;
  const turn = stoppedTurnOf(run);
  const call = activity.calls.findLast(({ command }) => command !== null);
  const text = call?.command ?? activity.lastWords?.text;
  const doing = text ? { text } : { text: describeSteps(activity.latestSteps), listsSteps: true };
  // A loop's rounds come and go, and a Stop that was offered for one must hold for the next.
  if (turn && !isHeadless(facts)) return { ...turn, ...doing, choices: [...turn.choices, 'stop'] };
  return {
    id: fingerprint(`${key} looping ${status.since}`),
    kind: 'stopped',
    at: status.since,
    tool: call?.tool ?? null,
    isWhole: false,
    choices: ['stop'],
    ...doing,
  };
}

function dialogOf({ facts }: RunState, { mayAllow }: Policy): OpenRequest | null {
  const request = facts.requests?.findLast((held) => isStillAsked(held, facts.activity));
  if (!request) return null;
  const { kind, isWhole, text, cwd = facts.cwd, reason, options, refusesAllow } = request;
  // A button must send what it shows.
  const arePlain = isWhole && options?.every((option) => visibleText(option) === option);
  if (kind === 'question')
    return { ...request, cwd: undefined, options: arePlain ? options : undefined, choices: ['reply', 'deny'] };
  return {
    ...request,
    cwd: kind === 'permission' ? visibleText(cwd).replaceAll('\n', '\\n') : undefined,
    reason: reason && plainLine(maskSecrets(reason), 300),
    options: undefined,
    choices: mayAllow && isWhole && text !== '' && !refusesAllow ? ['allow', 'deny'] : ['deny'],
  };
}

/**
 * Whether a held dialog is still open. Its hook is not told of an answer in the terminal, and older clients write no
 * call until then.
 */
function isStillAsked({ tool, at }: Request, { calls, progressAt }: Activity): boolean {
  if (calls.length === 0) return !isAfter(progressAt, at);
  return calls.some((call) => call.tool === tool && call.startedAt <= at);
}

/** The last words of a run that has stopped, as a request. One that cannot be reached takes no answer. */
function stoppedTurnOf(run: RunState): OpenRequest | null {
  const { facts, status, ended } = run;
  const { activity } = facts;
  const hasStopped = isGone(facts) || (AT_REST.includes(status.state) && isAtPrompt(facts));
  if (activity.lastEventAt === null || !hasStopped) return null;
  // To a question, "continue" would read as a yes.
  const choices: Choice[] = ended?.ending === 'question' ? ['reply'] : ['continue', 'reply'];
  return {
    id: fingerprint(`${facts.id} ${activity.eventStamp}`),
    kind: 'stopped',
    at: activity.lastEventAt,
    tool: null,
    text: activity.lastWords?.text ?? '',
    isWhole: false,
    choices: isGone(facts) || isHeadless(facts) || whyPromptUnreachable(run) ? [] : choices,
  };
}
