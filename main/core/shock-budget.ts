import { inputsOf, type Pass } from './pass.ts';
import type { Delivery, State } from './state.ts';
import { HOUR } from './time.ts';

export const SHOCKS_ALLOWED = 3;
export const SHOCK_PERIOD = 8 * HOUR;

export function shocksLeft(state: State, now: number): number {
  return Math.max(0, SHOCKS_ALLOWED - recentShocks(state, now).length);
}

/** Books a shock before it is sent. False when the budget is spent. */
export function bookShock(state: State, delivery: Pick<Delivery, 'bookedAt'>, now: number): boolean {
  if (shocksLeft(state, now) === 0) return false;
  state.shocks = [...recentShocks(state, now), now];
  delivery.bookedAt = now;
  return true;
}

/** For a shock that surely was not delivered. */
export function refundShock(state: State, delivery: Pick<Delivery, 'bookedAt'>): void {
  const index = delivery.bookedAt === null ? -1 : state.shocks.indexOf(delivery.bookedAt);
  if (index >= 0) state.shocks.splice(index, 1);
  delivery.bookedAt = null;
}

/** A drill's shocks come out of the same budget. */
export function bookDrills(pass: Pass): void {
  for (const { bookedAt } of inputsOf(pass, 'refund-shock')) refundShock(pass.state, { bookedAt });
  for (const { at } of inputsOf(pass, 'book-shock')) bookShock(pass.state, { bookedAt: null }, at);
}

function recentShocks(state: State, now: number): number[] {
  return state.shocks.filter((time) => now - time < SHOCK_PERIOD);
}
