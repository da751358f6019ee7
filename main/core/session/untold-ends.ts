import { isAfter } from '../../base/time.ts';
import type { Activity } from './activity.ts';
import type { SessionFacts } from './facts.ts';

/** Takes in the ends of those subagents that report none. A failure that the session never saw is its own. */
export function withUntoldEnds(activity: Activity, subagents: SessionFacts['subagents']): Activity {
  const ended = subagents.filter(
    ({ id, activity: { turn } }) =>
      turn === 'ended' && activity.tasks.some((task) => task.id === id && task.endsUntold),
  );
  if (ended.length === 0) return activity;
  const isUnseen = ({ failure }: Activity): boolean =>
    failure !== null && activity.turn === 'ended' && !activity.interrupted && isAfter(failure.at, activity.lastEventAt);
  return {
    ...activity,
    tasks: activity.tasks.filter((task) => !ended.some(({ id }) => id === task.id)),
    failure: activity.failure ?? ended.map((subagent) => subagent.activity).find(isUnseen)?.failure ?? null,
  };
}
