import type { Effect } from '../core/model/effects.ts';
import type { Result } from '../core/model/inputs.ts';
import type { Reading } from '../report/history.ts';
import { summaryOf } from '../report/summary.ts';
import type { World } from './world.ts';

/** These jobs write the same ledger, so they take turns. */
export const BOOKS_LANE = 'the books';

/** Carries out the effects that count what a night came to. */
export async function keepBooks(
  { history }: World,
  effect: Extract<Effect, { type: 'sum-up' | 'count-spending' }>,
  reading: Reading,
): Promise<Result | null> {
  const { missionStartedAt } = effect;
  if (effect.type === 'sum-up') {
    const night = await history.sumUp(missionStartedAt, reading);
    return effect.headline === null ? null : { type: 'summary', ...summaryOf(effect.headline, night) };
  }
  const spent = await history.spending(missionStartedAt, effect.sources, reading);
  return { type: 'spending', missionStartedAt, writtenAt: effect.writtenAt, ...spent };
}
