import { countText } from '../../base/text.ts';
import type { Clock } from '../../base/time.ts';
import { isAfter, zoneName } from '../../base/time.ts';
import { describeHold, reasonOf } from '../faults/describe.ts';
import { hasPagesLeft } from '../faults/page-count.ts';
import { missionProgress } from '../faults/silence.ts';
import { dueTime, nextPageTime } from '../model/fault.ts';
import type { Remedied, Tracked } from '../model/phases.ts';
import { watchedRuns } from '../model/phases.ts';
import type { Delivery, Fault, Page, PagingDraft } from '../model/state.ts';
import { currentPage, faultsOfPage } from './deliveries.ts';

export type OutcomeName =
  | 'outside-window'
  | 'disarmed'
  | 'healthy'
  | 'paged'
  | 'awaiting-repage'
  | 'page-cap-reached'
  | 'budget-exhausted'
  | 'acknowledged'
  | 'snoozed'
  | 'pavlok-error'
  | 'page-failed'
  | 'engine-running'
  | 'watchdog-error';

export interface Outcome {
  outcome: OutcomeName;
  reason: string;
}

export const PAVLOK_CLI = 'pavlok';

/** Names what this pass did about paging, or why it did nothing. */
export function outcomeOf(state: PagingDraft, night: Remedied): Outcome {
  const { mission, faults, policy, clock, now } = night;

  if (!night.inPagingHours) {
    const hours = `outside the paging hours from ${policy.windowStartHour}:00 to ${policy.windowEndHour}:00 (${zoneName(policy.timeZone)})`;
    const note = mission ? reasonOf(faults, clock) : 'no mission is armed';
    return { outcome: 'outside-window', reason: note ? `${hours}; ${note}` : hours };
  }
  if (!mission)
    return { outcome: 'disarmed', reason: night.facts.marker ? 'the mission is over' : 'no mission is armed' };
  if (faults.length === 0) return { outcome: 'healthy', reason: healthyReason(night) };

  const unanswered = faults.filter(({ acknowledgedAt }) => acknowledgedAt === null);
  if (unanswered.length === 0) return { outcome: 'acknowledged', reason: reasonOf(faults, clock) };
  const reason = reasonOf(unanswered, clock);
  if (isAfter(state.snoozedUntil, now))
    return { outcome: 'snoozed', reason: `${reason}; snoozed until ${clock(state.snoozedUntil ?? now)}` };

  const page = currentPage(state);
  const ringing = page ? faultsOfPage(state, page) : [];
  if (page && ringing.some((fault) => dueTime(fault) <= now) && (page.countedAt ?? now) === now)
    return pageOutcome(page, ringing, clock);

  const pending = unanswered.filter((fault) => hasPagesLeft(fault, policy));
  if (pending.length === 0) {
    const sent = Math.min(Math.max(...unanswered.map(({ pagesSent }) => pagesSent)), policy.maxPagesPerIncident);
    return { outcome: 'page-cap-reached', reason: `${reason}; ${countText(sent, 'page')} sent` };
  }
  const next = clock(Math.min(...pending.map((fault) => nextPageTime(fault, state))));
  return unanswered.every((fault) => dueTime(fault) > now)
    ? { outcome: 'healthy', reason: `${reason}; in grace, pages at ${next}` }
    : { outcome: 'awaiting-repage', reason: `${reason}; next page at ${next}` };
}

function healthyReason(night: Tracked): string {
  const { silenceHold, clock } = night;
  if (night.mission?.isQuiet) return 'quiet: every run that worked has finished';
  if (silenceHold) return describeHold(silenceHold, clock);
  const progressAt = missionProgress(night);
  const progress = progressAt === null ? 'no progress yet' : `last progress at ${clock(progressAt)}`;
  return `watching ${countText(watchedRuns(night).length, 'run')}; ${progress}`;
}

function pageOutcome(page: Page, faults: Fault[], clock: Clock): Outcome {
  const reason = reasonOf(faults, clock);
  const having = (...statuses: Delivery['status'][]): [string, Delivery][] =>
    Object.entries(page.deliveries).filter(([, { status }]) => statuses.includes(status));
  const explain = (list: [string, Delivery][]): string =>
    [reason, ...list.map(([pager, { detail }]) => `${pager}: ${detail}`)].join('; ');

  const failures = having('retry', 'failed', 'unknown');
  const isCountedByPopup = page.countedAt !== null && failures.length === 0;
  if (isCountedByPopup || having('delivered', 'sending').length > 0) return { outcome: 'paged', reason };
  if (failures.length > 0) {
    const outcome = failures.every(([pager]) => pager === PAVLOK_CLI) ? 'pavlok-error' : 'page-failed';
    return { outcome, reason: explain(failures) };
  }
  const [waiting] = having('waiting');
  if (waiting) return { outcome: 'awaiting-repage', reason: `${reason}; ${waiting[0]} at ${clock(waiting[1].dueAt)}` };
  return { outcome: 'budget-exhausted', reason: explain(having('declined')) };
}
