import type { SessionAction } from '../sources/source.ts';
import type { Places } from '../storage/places.ts';
import { giveAnswer } from './answer.ts';
import { briefSession } from './brief.ts';
import { restartClient } from './restart.ts';
import { stopItem } from './stop-item.ts';
import { releaseRun, stopRun } from './stop-run.ts';
import type { Target } from './target.ts';

export const OUT_OF_SIGHT = 'its session cannot be seen';

/**
 * Carries out a remedy on a session of this machine, or throws, saying why. `secrets` names the variables that hold ours.
 */
export async function performRemedy(
  places: Places,
  target: Target | undefined,
  remedy: Exclude<SessionAction, { type: 'note' | 'nudge' }>,
  { secrets, missionEndsAt }: { secrets: string[]; missionEndsAt: number | null },
): Promise<void> {
  if (remedy.type === 'release-run') return releaseRun(places.home, remedy.key);
  if (!target) throw new Error(OUT_OF_SIGHT);
  switch (remedy.type) {
    case 'stop-run':
      return stopRun(places.home, target, remedy, missionEndsAt);
    case 'brief':
      return briefSession(places.home, target, remedy);
    case 'answer':
      return giveAnswer(places, target, remedy);
    case 'restart':
      return restartClient(places, target, remedy, secrets);
    case 'stop-item':
      return stopItem(places.home, target, remedy);
  }
}
