import { currentPage, hasPagesLeft, nextPageTime } from './alarm.ts';
import { isSnoozed } from './answers.ts';
import { faultsOfPage } from './deliveries.ts';
import { dueTime, openFaults } from './faults.ts';
import { reasonOf } from './messages.ts';
import { type Pass, watchedSessions } from './pass.ts';
import { missionProgress } from './silence.ts';
import type { Delivery, Fault, Page } from './state.ts';
import { countText } from './text.ts';
import { clockText } from './time.ts';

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
  | 'engine-running';

export interface Outcome {
  outcome: OutcomeName;
  reason: string;
}

export const PAVLOK_CLI = 'pavlok';

/** Names what this pass did about paging, or why it did nothing. */
export function outcomeOf(pass: Pass): Outcome {
  const { state, mission, policy, now } = pass;
  const clock = (time: number): string => clockText(time, now, policy.timeZone);
  const faults = openFaults(state);

  if (!pass.inWindow) {
    const window = `outside the window from ${policy.windowStartHour}:00 to ${policy.windowEndHour}:00`;
    const note = mission ? reasonOf(faults) : 'no mission is armed';
    return { outcome: 'outside-window', reason: note ? `${window}; ${note}` : window };
  }
  if (!mission)
    return { outcome: 'disarmed', reason: pass.facts.marker ? 'the mission is over' : 'no mission is armed' };
  if (faults.length === 0) return { outcome: 'healthy', reason: healthyReason(pass, clock) };

  const unanswered = faults.filter(({ acknowledgedAt }) => acknowledgedAt === null);
  if (unanswered.length === 0) return { outcome: 'acknowledged', reason: reasonOf(faults) };
  const reason = reasonOf(unanswered);
  if (isSnoozed(pass))
    return { outcome: 'snoozed', reason: `${reason}; snoozed until ${clock(state.snoozedUntil ?? now)}` };

  const page = currentPage(state);
  const ringing = page ? faultsOfPage(state, page) : [];
  if (page && ringing.some((fault) => dueTime(fault) <= now) && (page.countedAt ?? now) === now)
    return pageOutcome(page, ringing, clock);

  const pending = unanswered.filter((fault) => hasPagesLeft(fault, pass));
  if (pending.length === 0) {
    return { outcome: 'page-cap-reached', reason: `${reason}; ${countText(policy.maxPagesPerIncident, 'page')} sent` };
  }
  const next = clock(Math.min(...pending.map((fault) => nextPageTime(fault, pass))));
  return unanswered.every((fault) => dueTime(fault) > now)
    ? { outcome: 'healthy', reason: `${reason}; in grace, pages at ${next}` }
    : { outcome: 'awaiting-repage', reason: `${reason}; next page at ${next}` };
}

function healthyReason(pass: Pass, clock: (time: number) => string): string {
  if (pass.silenceHold) return `silent, but not paging: ${pass.silenceHold}`;
  const progressAt = missionProgress(pass);
  const progress = progressAt === null ? 'no progress yet' : `last progress at ${clock(progressAt)}`;
  return `watching ${countText(watchedSessions(pass).length, 'session')}; ${progress}`;
}

function pageOutcome(page: Page, faults: Fault[], clock: (time: number) => string): Outcome {
  const reason = reasonOf(faults);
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
