import { HOUR } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import type { Frozen } from '../model/frozen.ts';
import type { Delivery, Paging } from '../model/state.ts';
import type { DeliveryContext } from './context.ts';

export const SHOCKS_ALLOWED = 3;
export const SHOCK_PERIOD = 8 * HOUR;

type Shocks = Pick<Paging, 'shocks'>;

export function shocksLeft(state: Frozen<Shocks>, now: number): number {
  return Math.max(0, SHOCKS_ALLOWED - recentShocks(state, now).length);
}

/** Books a shock before it is sent. False when the budget is spent. */
export function bookShock(state: Shocks, delivery: Pick<Delivery, 'bookedAt'>, now: number): boolean {
  if (shocksLeft(state, now) === 0) return false;
  state.shocks = [...recentShocks(state, now), now];
  delivery.bookedAt = now;
  return true;
}

/** For a shock that surely was not delivered. */
export function refundShock(state: Shocks, delivery: Pick<Delivery, 'bookedAt'>): void {
  const index = delivery.bookedAt === null ? -1 : state.shocks.indexOf(delivery.bookedAt);
  if (index >= 0) state.shocks.splice(index, 1);
  delivery.bookedAt = null;
}

/** A drill's shocks come out of the same budget. */
export function bookDrills(ctx: DeliveryContext): void {
  const state = ctx.paging;
  state.shocks = state.shocks.map((time) => (time > ctx.now + SHOCK_PERIOD ? ctx.now : time));
  for (const { bookedAt } of inputsOf(ctx, 'refund-shock')) refundShock(state, { bookedAt });
  for (const { at } of inputsOf(ctx, 'book-shock')) bookShock(state, { bookedAt: null }, at);
}

function recentShocks(state: Frozen<Shocks>, now: number): number[] {
  return state.shocks.filter((time) => now - time < SHOCK_PERIOD);
}
