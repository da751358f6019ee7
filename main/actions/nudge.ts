import { isClaimed } from '../agents/held-requests.ts';
import { errorText } from '../base/text.ts';
import { SECOND } from '../base/time.ts';
import type { Route } from '../sources/source.ts';
import { leaveMessage } from '../storage/hook-files.ts';
import { sendByCommand } from './messages.ts';
import { daemonOf, hasHooks, type Target, whyNoHooks } from './target.ts';
import { checkPane, paneOf, pasteLine } from './tmux.ts';

const CLAIMED_WITHIN_MS = 2500;
/** A turn's end is in the transcript before its hook has started, and has said that it waits. */
const HOOK_STARTS_WITHIN = 15 * SECOND;

interface Way {
  name: string;
  /** It is known not to work, without a try. */
  isClosed?: boolean;
  /** Both throw, saying why. `check` sends nothing. */
  send(home: string, text: string): Promise<void>;
  check?(): Promise<void>;
}

/** Gives any text to a session that is at its prompt, by the first way that takes it. */
export function nudgeSession(home: string, target: Target, text: string): Promise<Route> {
  return firstThatWorks(target, mayHookWait(target, Date.now()), (way) => way.send(home, text));
}

/** The way that a nudge would take. `hasHook` says whether a hook will be waiting when the session stops. */
export function findWay(target: Target, hasHook: boolean): Promise<Route> {
  return firstThatWorks(target, hasHook, async (way) => way.check?.());
}

/** Why no text can be given to a session at its prompt, where that is known without a try. */
export function whyUnreachable(target: Target, now: number): string | undefined {
  if (daemonOf(target) || waysTo(target, mayHookWait(target, now)).some(({ isClosed }) => !isClosed)) return undefined;
  const { name, control } = target.agent;
  if (control?.messageCommand) return whyQueueIsHeld(target);
  const why = hasHooks(target) ? `${name} is not listening for messages` : whyNoHooks(target);
  return control?.menu ? `${why}, and it does not run in tmux` : why;
}

/** Whether a hook waits for a message, or will in a moment. */
function mayHookWait({ session, agent }: Target, now: number): boolean {
  const { hasRewakeHook, activity } = session;
  if (hasRewakeHook !== false) return hasRewakeHook === true;
  if (activity.hookWakes >= (agent.hooks?.wakeLimit ?? 0)) return false;
  return activity.turn === 'open' || now - (activity.lastEventAt ?? 0) < HOOK_STARTS_WITHIN;
}

function whyQueueIsHeld({ agent }: Target): string {
  return `after Escape, ${agent.name} holds back its queue`;
}

async function firstThatWorks(target: Target, hasHook: boolean, use: (way: Way) => Promise<void>): Promise<Route> {
  let detail = `${target.agent.name} runs without the ${target.agent.hooks?.kind ?? 'extension'} that hooks install adds`;
  for (const way of waysTo(target, hasHook)) {
    try {
      await use(way);
      return { way: way.name, detail: '' };
    } catch (error) {
      const lacksHook = way.name === 'tmux' && target.agent.hooks?.wakeLimit;
      detail = lacksHook ? `no hook is waiting, and ${errorText(error)}` : errorText(error);
    }
  }
  return { way: null, detail };
}

/** The ways to reach a session. Those that need no terminal come first. */
function waysTo(target: Target, hasHook: boolean): Way[] {
  const { session, agent } = target;
  const outbox = (name: string): Way => ({ name, send: (home, text) => sendByOutbox(home, session.id, text, name) });
  const queue: Way = {
    name: `${agent.name}'s queue`,
    isClosed: session.activity.interrupted,
    async send(home, text) {
      if (session.activity.interrupted) throw new Error(whyQueueIsHeld(target));
      await sendByCommand(home, { ...session, agent, sessionId: session.id }, text);
    },
  };
  const tmux: Way = {
    name: 'tmux',
    isClosed: !paneOf(target),
    send: (_, text) => pasteLine(target, text),
    check: () => checkPane(target),
  };
  return [
    ...(agent.control?.messageCommand ? [queue] : []),
    ...(session.client?.takesMessages ? [outbox('the extension')] : []),
    ...(hasHook && agent.hooks?.wakeLimit ? [outbox('the hook')] : []),
    ...(agent.control?.menu ? [tmux] : []),
  ];
}

async function sendByOutbox(home: string, sessionId: string, text: string, taker: string): Promise<void> {
  const file = leaveMessage(home, sessionId, 'nudge', text);
  if (!(await isClaimed(file, CLAIMED_WITHIN_MS))) throw new Error(`${taker} did not take it`);
}
