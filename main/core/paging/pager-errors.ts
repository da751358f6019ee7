import { DAY } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import type { DeliveryContext } from './context.ts';

/** Remembers for a day what was wrong with each pager's last call, so that it can be told before the next night. */
export function notePagerErrors(ctx: DeliveryContext): void {
  const troubles = new Map(ctx.paging.pagerTroubles.map((trouble) => [trouble.pager, trouble]));
  for (const { pager, trouble, at } of inputsOf(ctx, 'pager-called')) {
    if (trouble === null) troubles.delete(pager);
    else troubles.set(pager, { pager, at, text: trouble });
  }
  ctx.paging.pagerTroubles = [...troubles.values()].filter(({ at }) => ctx.now - at < DAY);
}
