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

/** Counts the subagents that died by their own files. A parent's records show that only of background tasks, if at all. */
export function withUntoldDeaths(activity: Activity, subagents: SessionFacts['subagents']): Activity {
  const { sincePrompt, nudged, workPromptAt, promptAt } = activity;
  const ended = subagents.filter(
    ({ activity: { turn, lastEventAt } }) => turn === 'ended' && isAfter(lastEventAt, nudged ? workPromptAt : promptAt),
  );
  const agentsDied = ended.filter((subagent) => subagent.activity.failure).length;
  if (agentsDied <= sincePrompt.agentsDied) return activity;
  const agentsEnded = Math.max(ended.length, sincePrompt.agentsEnded);
  return { ...activity, sincePrompt: { ...sincePrompt, agentsEnded, agentsDied } };
}
