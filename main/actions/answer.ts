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
  // After an interruption, a daemon holds back its queue.
  const daemon = dialogId === null && target.session.activity.interrupted && daemonOf(target);
  if (daemon) await daemon.startTurn(answer.text);
  else if (dialogId === null) {
    const { way, detail } = await nudgeSession(places.home, target, answer.text);
    if (!way) throw new Error(detail);
  } else {
    if (!dialogs) throw new Error(`${name}'s dialogs cannot be answered from outside`);
    await dialogs.answer(places, dialogId, answer, target.session);
  }
}
