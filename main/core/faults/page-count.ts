import { MINUTE } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Draft, Fault } from '../model/state.ts';
import type { Policy } from '../policy.ts';

// How many pages a fault has had, and when it gets the next. Nothing else writes these three fields.
type Count = Pick<Fault, 'pagesSent' | 'nextPageAt' | 'owedPage'>;

export function hasPagesLeft(fault: Count & Pick<Fault, 'kind'>, policy: Policy): boolean {
  return mayPageAgain(fault) && (fault.owedPage || fault.pagesSent < policy.maxPagesPerIncident);
}

/** Whether it has a page to come, which may be the one that a snooze's end earns. */
export function willPage(fault: Fault, { snoozedUntil }: Draft, policy: Policy): boolean {
  return (
    fault.acknowledgedAt === null && ((snoozedUntil !== null && mayPageAgain(fault)) || hasPagesLeft(fault, policy))
  );
}

/** Work goes on past a budget, so once is enough. */
export function mayPageAgain({ kind, pagesSent }: Pick<Fault, 'kind' | 'pagesSent'>): boolean {
  return kind !== 'budget' || pagesSent === 0;
}

export function notePageStarted(count: Count, at: number, policy: Policy): void {
  count.nextPageAt = at + policy.repageMinutes * MINUTE;
}

export function notePageTaken(count: Count & Pick<Fault, 'relapses'>): void {
  count.relapses = 0;
  count.pagesSent += 1;
  count.owedPage = false;
}

/** One page at once, even past the cap. */
export function owePage(count: Count): void {
  count.owedPage = true;
  count.nextPageAt = null;
}

export function oweNoPage(count: Count): void {
  count.owedPage = false;
}

export function countAfresh(count: Count): void {
  Object.assign(count, { pagesSent: 0, nextPageAt: null, owedPage: false });
}

export function takeOverCount(count: Count, { pagesSent, nextPageAt }: Count): void {
  Object.assign(count, { pagesSent, nextPageAt });
}

export function leaveOnePage(count: Count, policy: Policy): void {
  count.pagesSent = Math.min(count.pagesSent, policy.maxPagesPerIncident - 1);
}

/** The longest interval between scheduled checks that still gets every page out when nothing can be saved. */
const UNSAVED_SLOT = 15 * MINUTE;

/** With no record of earlier pages, a fault's age says how many there were, and whether this check's turn has come. */
export function countPagesByAge(count: Count, age: number, { policy, now }: Context): void {
  const repage = policy.repageMinutes * MINUTE;
  const isOurTurn = age % repage < UNSAVED_SLOT;
  count.owedPage = false;
  count.pagesSent = Math.max(count.pagesSent, Math.floor(age / repage) + (isOurTurn ? 0 : 1));
  if (!isOurTurn) count.nextPageAt = now + repage - (age % repage);
}
