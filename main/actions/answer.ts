import type { Effect } from '../core/model/effects.ts';
import type { Places } from '../storage/places.ts';
import { nudgeSession } from './nudge.ts';
import { daemonOf, type Target } from './target.ts';

/** Hands the owner's answer to the client. Throws, saying why, unless it has taken it. */
export async function giveAnswer(
  places: Places,
  target: Target,
  { dialogId, answer }: Extract<Effect, { type: 'answer' }>,
): Promise<void> {
  const { dialogs, name } = target.agent;
  if (dialogId !== null) {
    if (!dialogs) throw new Error(`${name}'s dialogs cannot be answered from outside`);
    return dialogs.answer(places, dialogId, answer, target.session);
  }
  // After an interruption, a daemon holds back its queue.
  const daemon = target.session.activity.interrupted && daemonOf(target);
  if (daemon) return daemon.startTurn(answer.text);
  const { way, detail } = await nudgeSession(places.home, target, answer.text);
  if (!way) throw new Error(detail);
}
