import { MINUTE } from '../../base/time.ts';
import type { PagerTraits } from '../model/context.ts';
import type { Input } from '../model/inputs.ts';
import type { Breakdown, QueuedJob } from '../model/state.ts';
import type { Policy } from '../policy.ts';

// The page for a watchdog whose rules keep throwing. It shares no code with `decide`, which is what has failed.

const RETRY_AFTER = MINUTE;

export interface BreakdownFacts {
  /** The name for a new alarm. */
  id: string;
  inputs: Input[];
  /** Whether this process may page at this time. */
  mayPage: boolean;
  policy: Pick<Policy, 'repageMinutes' | 'maxPagesPerIncident'>;
  now: number;
}

/** The breakdown after one more failed pass, and whether a page is to go out for it. */
export function followBreakdown(
  known: Breakdown | null,
  { id, inputs, mayPage, policy, now }: BreakdownFacts,
): { breakdown: Breakdown; pages: boolean } {
  const breakdown = structuredClone(known) ?? {
    id,
    receipts: {},
    since: now,
    pagesSent: 0,
    nextPageAt: now,
    snoozedUntil: null,
    isAcknowledged: false,
  };
  for (const input of inputs.filter(({ at }) => at >= breakdown.since)) {
    if (input.type === 'ack' || (input.type === 'phone-ack' && input.alarmId === breakdown.id))
      breakdown.isAcknowledged = true;
    if (input.type === 'snooze') breakdown.snoozedUntil = input.at + input.minutes * MINUTE;
    if (input.type !== 'sent' || input.pageId !== pageIdOf(breakdown) || input.result.status !== 'delivered') continue;
    // A page counts once a pager has taken it.
    breakdown.pagesSent += 1;
    breakdown.nextPageAt = now + policy.repageMinutes * MINUTE;
  }
  for (const input of inputs) {
    if (input.type === 'sent' && input.pageId.startsWith(breakdown.id) && input.result.status === 'delivered')
      breakdown.receipts[input.pager] = [...(breakdown.receipts[input.pager] ?? []), input.result.receipt ?? []].flat();
  }
  const isOwed = !breakdown.isAcknowledged && breakdown.pagesSent < policy.maxPagesPerIncident;
  const pages = mayPage && isOwed && Math.max(breakdown.nextPageAt, breakdown.snoozedUntil ?? 0) <= now;
  if (pages) breakdown.nextPageAt = now + RETRY_AFTER;
  return { breakdown, pages };
}

export function pageIdOf({ id, pagesSent }: Breakdown): string {
  return `${id}-${pagesSent + 1}`;
}

/** What stops its pages from ringing. */
export function cancellationsOf(
  { id: alarmId, receipts }: Breakdown,
  pagers: PagerTraits[],
): Pick<QueuedJob, 'pager' | 'job'>[] {
  return pagers.flatMap(({ name, canCancelAlert }) =>
    canCancelAlert && receipts[name]
      ? { pager: name, job: { type: 'stand-down', alarmId, receipts: receipts[name] } }
      : [],
  );
}
