import { isAfter } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Fault, Hold } from '../model/fault.ts';
import type { FaultCause } from '../model/fault-cause.ts';
import type { Policy } from '../policy.ts';

// The one place that says whether a fault pages. The alarm, the log, the forecast, the snapshot and the report all use it.

export type WaitReason = Hold['reason'] | 'acknowledged' | 'page-cap' | 'repage' | 'snooze' | 'paging-hours';

/** `until` is null if no page is to come as things stand. */
export type PagingDecision = { page: true } | { page: false; reason: WaitReason; until: number | null };

/** All of a fault that bears on its page. */
type Pageable = Pick<Fault, 'holds' | 'acknowledgedAt' | 'pagesSent' | 'nextPageAt' | 'owedPage'> & {
  why?: FaultCause;
};

export type PagingContext = Pick<Context, 'mission' | 'policy' | 'now'> & { snoozedUntil: number | null };

/** The holds that wait for something to be tried or to run out, after the run has had its own chance. */
const AFTER_GRACE: Hold['reason'][] = ['nudge', 'restart', 'decline', 'stop', 'retrying', 'run-snooze'];

export function pagingDecision(fault: Pageable, { mission, policy, snoozedUntil, now }: PagingContext): PagingDecision {
  if (fault.acknowledgedAt !== null) return { page: false, reason: 'acknowledged', until: null };
  // The end of a snooze earns a page at once, even past the cap.
  const isSnoozed = isAfter(snoozedUntil, now);
  if (!hasPagesLeft(isSnoozed ? { ...fault, owedPage: true } : fault, policy))
    return { page: false, reason: 'page-cap', until: null };
  const { start = Infinity, end = 0 } = mission?.paging ?? {};
  const waits: { reason: WaitReason; until: number }[] = [
    ...fault.holds,
    isSnoozed ? { reason: 'snooze', until: snoozedUntil ?? 0 } : { reason: 'repage', until: fault.nextPageAt ?? 0 },
    { reason: 'paging-hours', until: start },
  ];
  const { reason, until } = waits.reduce((longest, wait) => (wait.until > longest.until ? wait : longest));
  return until <= now ? { page: true } : { page: false, reason, until: until < end ? until : null };
}

/** When it next pages as things stand, or null if it does not. */
export function nextPageAt(fault: Pageable, ctx: PagingContext): number | null {
  const decision = pagingDecision(fault, ctx);
  return decision.page ? ctx.now : decision.until;
}

/** A fault that has yet to open, and will then be due at `dueAt`. */
export function unpagedFault(dueAt: number): Pageable {
  return {
    holds: [{ reason: 'grace', until: dueAt }],
    acknowledgedAt: null,
    pagesSent: 0,
    nextPageAt: null,
    owedPage: false,
  };
}

/** Whether a fault may page again. A spent budget pages only once, as the work goes on. */
export function hasPagesLeft({ why, pagesSent, owedPage }: Pageable, policy: Policy): boolean {
  return why?.kind === 'budget' ? pagesSent === 0 : owedPage || pagesSent < policy.maxPagesPerIncident;
}

export function heldUntil({ holds }: Fault, reason?: Hold['reason']): number {
  return Math.max(0, ...holds.filter((hold) => hold.reason === (reason ?? hold.reason)).map(({ until }) => until));
}

/** When it would page if no remedy held it. */
export function graceEndsAt({ holds }: Fault): number {
  return Math.max(0, ...holds.filter(({ reason }) => !AFTER_GRACE.includes(reason)).map(({ until }) => until));
}
