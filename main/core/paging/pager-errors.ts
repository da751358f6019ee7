import { DAY } from '../../base/time.ts';
import { type Context, inputsOf } from '../model/context.ts';
import type { PagingDraft } from '../model/state.ts';

/** Remembers for a day what was wrong with each pager's last call, so that it can be told before the next night. */
export function notePagerErrors(draft: PagingDraft, night: Context): void {
  const troubles = new Map(draft.pagerTroubles.map((trouble) => [trouble.pager, trouble]));
  for (const { pager, trouble, at } of inputsOf(night, 'pager-called')) {
    if (trouble === null) troubles.delete(pager);
    else troubles.set(pager, { pager, at, text: trouble });
  }
  draft.pagerTroubles = [...troubles.values()].filter(({ at }) => night.now - at < DAY);
}
