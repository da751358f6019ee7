import { type Answers, type Attempt, LONGEST_ANSWER } from '../model/answer.ts';
import type { Context } from '../model/context.ts';
import type { RunState } from '../model/run-state.ts';
import type { Policy } from '../policy.ts';
import { isAtPrompt, isGone, isHeadless } from '../session/facts.ts';
import type { Choice } from '../session/requests.ts';
import { whyCutOff, whyPromptUnreachable } from './reach.ts';
import { isAnswered, type OpenRequest, requestOf } from './requests.ts';

/** A user command may lie in the inbox until the next engine starts. Whoever gave it has been told that it failed. */
const FRESH_FOR = 30_000;

export const NO_WAY_LEFT = 'its client obeys the hook no more, and it does not run in tmux';
/** For a hook that lacks the right to allow while `mayAllow` is on. */
export const HOW_TO_GRANT = 'Run "session-watchdog hooks install" yourself, and it can allow from the next dialog on';

const DOUBTED: Record<Exclude<Attempt['sender'], 'owner'>, string> = {
  agent: 'it came from under an agent',
  stranger: 'it is not known to come from the owner',
};

/** Why an answer must do nothing, or null if it is the owner's, to a request that is open. */
export function refusalOf(
  answers: Answers,
  attempt: Attempt & { at: number },
  run: RunState | undefined,
  { policy, facts, now }: Pick<Context, 'policy' | 'facts' | 'now'>,
): string | null {
  const { sender, requestId, choice, text } = attempt;
  if (sender !== 'owner') return DOUBTED[sender];
  if (text.length > LONGEST_ANSWER) return `it is longer than ${LONGEST_ANSWER} characters`;
  if (now - attempt.at > FRESH_FOR) return 'it waited too long for the watchdog';
  if (!run && attempt.offered && choice === 'reply')
    return 'it is not clear what it answers. Send it as a reply to the page';
  if (!run) return 'it is for no request that is known';
  const cutOff = whyCutOff(run, { facts });
  if (cutOff) return cutOff;
  if (requestId !== null && isAnswered(answers, requestId)) return 'that has been answered already';
  const request = requestOf(run, policy);
  if (requestId !== null && requestId !== request?.id) return 'it is too late, as the session has moved on';
  if (!request || request.choices.length === 0) return whyNothingTakesIt(run);
  return requestId === null ? 'it names no request' : null;
}

/** Why such an answer does not fit its request, or null if it may go to the agent. */
export function whyChoiceIsRefused(
  { choice, text, offered }: Omit<Attempt, 'id'>,
  request: OpenRequest,
  policy: Policy,
): string | null {
  if (!request.choices.includes(choice)) return whyNotThatChoice(request, choice, policy);
  if (offered && !offered.includes(choice)) return 'that answer was not on offer there';
  if (choice === 'reply' && text.trim() === '') return 'it is empty';
  return choice === 'allow' && text !== '' ? 'an Allow cannot carry text' : null;
}

function whyNothingTakesIt(run: RunState): string {
  const { facts, status } = run;
  if (isGone(facts)) return 'its client is no longer running';
  if (status.state === 'waiting') return 'no hook holds its dialog, so only its own terminal can answer that';
  if (isHeadless(facts)) return 'it is headless, and has no prompt';
  const why = isAtPrompt(facts) && whyPromptUnreachable(run);
  return why ? `${why}, so only its own terminal can answer it` : 'it is not waiting for an answer';
}

function whyNotThatChoice({ kind, choices, refusesAllow }: OpenRequest, choice: Choice, { mayAllow }: Policy): string {
  if (choice === 'stop') return 'it is not running away';
  if (choices.join() === 'stop') return 'it is at work, and can only be stopped';
  if (kind === 'stopped' && choice !== 'continue') return 'it is not asking for permission';
  if (kind === 'stopped' || kind === 'question') return 'it asked a question, which needs an answer in words';
  if (choice !== 'allow') return 'it asks for permission, which can only be allowed or denied';
  if (!mayAllow) return 'mayAllow is off';
  return refusesAllow ? `its hook has no right to allow. ${HOW_TO_GRANT}` : 'the request cannot be shown whole';
}
