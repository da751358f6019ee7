import { errorText } from '../base/text.ts';
import type { Result } from '../core/model/inputs.ts';
import type { SessionAction } from '../sources/source.ts';
import type { Places } from '../storage/places.ts';
import { giveAnswer } from './answer.ts';
import { briefSession } from './brief.ts';
import { nudgeSession } from './nudge.ts';
import { restartClient } from './restart.ts';
import { stopItem } from './stop.ts';
import { releaseRun, stopRun } from './stop-run.ts';
import type { Target } from './target.ts';

/** Carries out a remedy on a session of this machine. `secrets` names the variables that hold ours. It never throws. */
export async function performRemedy(
  places: Places,
  target: Target | undefined,
  remedy: Exclude<SessionAction, { type: 'note' }>,
  { secrets, missionEndsAt }: { secrets: string[]; missionEndsAt: number | null },
): Promise<Result[]> {
  const { sessionId } = remedy;
  const obstacleTo = (work: Promise<void>): Promise<string | null> => work.then(() => null, errorText);
  if (remedy.type === 'release-run') {
    await obstacleTo(releaseRun(places.home, remedy.key));
    return [];
  }
  if (!target) return outOfSight(remedy);
  if (remedy.type === 'stop-run') {
    const obstacle = await obstacleTo(stopRun(places.home, target, remedy, missionEndsAt));
    return [{ type: 'stop-sent', key: remedy.key, obstacle }];
  }
  if (remedy.type === 'brief') {
    const obstacle = await obstacleTo(briefSession(places.home, target, remedy));
    return [{ type: 'briefed', sessionId, obstacle }];
  }
  if (remedy.type === 'answer') {
    const obstacle = await obstacleTo(giveAnswer(places, target, remedy));
    return [{ type: 'answer-sent', id: remedy.id, obstacle }];
  }
  if (remedy.type === 'restart') {
    const obstacle = await obstacleTo(restartClient(places, target, remedy, secrets));
    return [{ type: 'restarted', faultKey: remedy.faultKey, sessionId, obstacle }];
  }
  if (remedy.type === 'nudge') {
    const route = await nudgeSession(places.home, target, remedy.message);
    return [{ type: 'nudged', faultKey: remedy.faultKey, sessionId, ...route }];
  }
  const obstacle = await obstacleTo(stopItem(places.home, target, remedy));
  return [{ type: 'stopped', sessionId, item: remedy.item, reason: remedy.reason, obstacle }];
}

/** What comes back of an action whose session cannot be seen. */
export function outOfSight(action: SessionAction): Result[] {
  const obstacle = 'its session cannot be seen';
  switch (action.type) {
    case 'answer':
      return [{ type: 'answer-sent', id: action.id, obstacle }];
    case 'brief':
      return [{ type: 'briefed', sessionId: action.sessionId, obstacle }];
    case 'stop-run':
      return [{ type: 'stop-sent', key: action.key, obstacle }];
    default:
      return [];
  }
}
