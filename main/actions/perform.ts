import { errorText } from '../base/text.ts';
import type { Result } from '../core/model/inputs.ts';
import type { SessionAction } from '../sources/source.ts';
import type { Places } from '../storage/places.ts';
import { giveAnswer } from './answer.ts';
import { nudgeSession } from './nudge.ts';
import { restartClient } from './restart.ts';
import { stopItem } from './stop.ts';
import type { Target } from './target.ts';

/** Carries out a remedy on a session of this machine. `secrets` names the variables that hold ours. It never throws. */
export async function performRemedy(
  places: Places,
  target: Target | undefined,
  remedy: Exclude<SessionAction, { type: 'note' }>,
  secrets: string[],
): Promise<Result[]> {
  const { sessionId } = remedy;
  const obstacleTo = (work: Promise<void>): Promise<string | null> => work.then(() => null, errorText);
  if (remedy.type === 'answer') {
    const obstacle = target ? await obstacleTo(giveAnswer(places, target, remedy)) : 'its session cannot be seen';
    return [{ type: 'answer-sent', id: remedy.id, obstacle }];
  }
  if (!target) return [];
  if (remedy.type === 'restart') {
    const obstacle = await obstacleTo(restartClient(places, target, remedy, secrets));
    return [{ type: 'restarted', faultKey: remedy.faultKey, sessionId, obstacle }];
  }
  if (remedy.type === 'nudge') {
    const route = await nudgeSession(places.home, target, remedy.message);
    return [{ type: 'nudged', faultKey: remedy.faultKey, sessionId, ...route }];
  }
  if (remedy.type !== 'stop-item') return [];
  const obstacle = await obstacleTo(stopItem(places.home, target, remedy));
  return [{ type: 'stopped', sessionId, item: remedy.item, reason: remedy.reason, obstacle }];
}
