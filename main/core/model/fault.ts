import type { Draft, Fault, Frozen, Page } from './state.ts';

export function openFaults(state: Draft): Fault[] {
  return state.faults.filter(({ endedAt }) => endedAt === null);
}

/** The faults among `keys` that nobody has answered. */
export function ringingFaults(state: Draft, keys: readonly string[]): Fault[] {
  return openFaults(state).filter((fault) => keys.includes(fault.key) && fault.acknowledgedAt === null);
}

export function graceEndsAt({ dueAt, notBefore }: Fault): number {
  return Math.max(dueAt, notBefore ?? 0);
}

/** When its grace, and any remedy's wait, are over. */
export function dueTime(fault: Fault): number {
  const { nudges, restart, declineHoldUntil, runSnoozedUntil } = fault;
  return Math.max(
    graceEndsAt(fault),
    nudges.holdUntil ?? 0,
    restart?.holdUntil ?? 0,
    declineHoldUntil ?? 0,
    runSnoozedUntil ?? 0,
  );
}

/** When it next pages, if that is within the paging hours. A snooze's end earns a page, however soon that is. */
export function nextPageTime(fault: Fault, state: Draft): number {
  return Math.max(dueTime(fault), state.snoozedUntil ?? fault.nextPageAt ?? 0);
}

/** The last page that was sent for it since it began. */
export function lastPageFor({ pages }: Draft, fault: Fault): Frozen<Page> | undefined {
  return pages.findLast(({ faultKeys, at }) => faultKeys.includes(fault.key) && at >= fault.since);
}

/** All that an acknowledgement would cover: these faults, and then the other unanswered ones, also those in grace. */
export function withOtherUnanswered(state: Draft, faults: Fault[]): Fault[] {
  return [...faults, ...openFaults(state).filter((fault) => fault.acknowledgedAt === null && !faults.includes(fault))];
}
