import type { Policy } from '../policy.ts';
import type { Activity } from './activity.ts';
import { endsWithAny } from './last-words.ts';

/** What the agent said of its work in a form that needs no interpreting. */
export function ownWordOf(
  { isGoalMet, lastWords }: Pick<Activity, 'isGoalMet' | 'lastWords'>,
  policy: Policy,
): 'done' | 'needs-you' | null {
  const isDone = isGoalMet || (lastWords !== null && endsWithAny(lastWords, policy.donePhrases));
  return lastWords?.closingLine ?? (isDone ? 'done' : null);
}
