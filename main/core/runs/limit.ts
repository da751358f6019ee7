import { groupBy } from '../../base/lists.ts';
import type { Output } from '../model/phase.ts';
import type { RunState } from '../model/run-state.ts';
import { lastEvent } from '../session/facts.ts';
import { hasEndedCleanly } from '../session/status.ts';

/** So many runs at rest are watched, and as many others. That bounds the state, and the time that a pass takes. */
export const MOST_RUNS = 1000;

/** Of too many runs, keeps those whose client lives, and then the newest. Their order stays. */
export function withinLimit(runs: RunState[], { problems }: Output): RunState[] {
  if (runs.length <= MOST_RUNS) return runs;
  const rank = ({ facts }: RunState): number =>
    facts.client?.liveness === 'alive' ? Number.MAX_SAFE_INTEGER : (lastEvent(facts) ?? 0);
  const kept = new Set(
    [...groupBy(runs, ({ status }) => hasEndedCleanly(status)).values()].flatMap((alike) =>
      alike.sort((a, b) => rank(b) - rank(a)).slice(0, MOST_RUNS),
    ),
  );
  if (kept.size < runs.length)
    problems.push({ text: `There are too many runs. The newest ${MOST_RUNS} at rest are watched, and as many others` });
  return runs.filter((run) => kept.has(run));
}
