import { inputsOf } from '../model/context.ts';
import type { DeliveryContext } from './context.ts';

const KEPT = 20;

/** Answers each "status" once. A chat's service keeps its messages, so the next engine hears the same one again. */
export function replyToStatusRequests(ctx: DeliveryContext): void {
  const { paging } = ctx;
  for (const { pager, messageId } of inputsOf(ctx, 'status-asked')) {
    if (paging.statusesTold.includes(messageId)) continue;
    paging.statusesTold = [...paging.statusesTold, messageId].slice(-KEPT);
    ctx.effects.push({ type: 'tell-status', pager });
  }
}
