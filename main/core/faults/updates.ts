import { MINUTE } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import { type Faults, type FaultUpdate, type Hold, openFaults, type WritableFault } from '../model/fault.ts';
import { thaw } from '../model/frozen.ts';
import { heldUntil } from './paging-decision.ts';

/** The longest interval between scheduled checks that still gets every page out when nothing can be saved. */
const UNSAVED_SLOT = 15 * MINUTE;

/** The faults, with what other phases have asked to be written. */
export function updateFaults(
  { policy, now }: Context,
  before: Faults,
  updates: readonly FaultUpdate[],
): WritableFault[] {
  const faults = new Map(before.map((fault) => [fault.key, thaw<WritableFault>(fault)]));
  for (const update of updates) {
    const fault = faults.get(update.key);
    if (!fault) continue;
    if (update.type === 'hold') setHold(fault, update.reason, update.until);
    if (update.type === 'nudges') fault.nudges = { ...update.nudges };
    if (update.type === 'restart') fault.restart = update.restart;
    if (update.type === 'page-started') fault.nextPageAt = update.at + policy.repageMinutes * MINUTE;
    if (update.type === 'page-taken')
      Object.assign(fault, { pagesSent: fault.pagesSent + 1, owedPage: false, relapses: 0 });
    if (update.type === 'answered') {
      // Whoever answers goes back to sleep, so a run that stays stopped must page again, after its grace.
      Object.assign(fault, { acknowledgedAt: null, acknowledgedKinds: [], isAttended: true });
      setHold(fault, 'answer', now + policy.graceMinutes * MINUTE);
      owePage(fault);
    }
  }
  return [...faults.values()];
}

/** The faults as the alarm must see them: with the holds of answers and remedies, and with a count of their pages. */
export function holdFaults(ctx: Context, before: Faults, updates: readonly FaultUpdate[]): Faults {
  const faults = updateFaults(ctx, before, updates);
  const hasOwnAlarm = ctx.saved.alarm?.id.startsWith(`${ctx.facts.runner.id}-`);
  if (!ctx.mode.canSave && !hasOwnAlarm && ctx.inPagingHours)
    for (const fault of openFaults(faults)) if (heldUntil(fault) <= ctx.now) countPagesByAge(ctx, fault);
  return faults;
}

/** Sets a fault's hold or, with null, lifts it. */
export function setHold(fault: WritableFault, reason: Hold['reason'], until: number | null): void {
  fault.holds = [
    ...fault.holds.filter((hold) => hold.reason !== reason),
    ...(until === null ? [] : [{ reason, until }]),
  ];
}

export function owePage(fault: WritableFault): void {
  Object.assign(fault, { owedPage: true, nextPageAt: null });
}

export function countAfresh(fault: WritableFault): void {
  Object.assign(fault, { pagesSent: 0, nextPageAt: null, owedPage: false });
}

/**
 * Works out from a fault's age how often it has paged, and whether this check should, where no state could be saved.
 */
function countPagesByAge({ mission, policy, now }: Context, fault: WritableFault): void {
  const age = now - Math.max(heldUntil(fault, 'grace'), heldUntil(fault, 'arming'), mission?.paging?.start ?? 0);
  const repage = policy.repageMinutes * MINUTE;
  const isOurTurn = age % repage < UNSAVED_SLOT;
  fault.owedPage = false;
  fault.pagesSent = Math.max(fault.pagesSent, Math.floor(age / repage) + (isOurTurn ? 0 : 1));
  if (!isOurTurn) fault.nextPageAt = now + repage - (age % repage);
}
