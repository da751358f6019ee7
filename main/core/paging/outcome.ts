import { countText } from '../../base/text.ts';
import { type Clock, isAfter, utcText, zoneName } from '../../base/time.ts';
import { describeSilenceHold, reasonOf } from '../faults/describe.ts';
import { heldUntil, type PagingContext, pagingDecision, type WaitReason } from '../faults/paging-decision.ts';
import type { Silence } from '../faults/silence.ts';
import type { Context } from '../model/context.ts';
import { type Fault, type Faults, unacknowledged } from '../model/fault.ts';
import type { Frozen } from '../model/frozen.ts';
import { type Runs, watchedRuns } from '../model/run-state.ts';
import type { Delivery, Page, State } from '../model/state.ts';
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

/** A fault that is not paging, and why. */
export interface Wait {
  /** Its session, if it has one. Left out, it stands for every fault. */
  id?: string | null;
  reason: WaitReason;
  untilUtc: string | null;
}

type PassState = Context & { state: Frozen<State>; runs: Runs; faults: Faults; silence: Silence };

/** Adds the name for what a pass did about paging, or why it did nothing. Its words are made only when they are read. */
export function withOutcome<Pass extends PassState>(pass: Pass): Pass & Outcome {
  const [outcome, say] = outcomeOf(pass);
  return {
    ...pass,
    outcome,
    get reason() {
      return say();
    },
  };
}

export function pagingContextOf({ mission, policy, state, now }: PassState): PagingContext {
  return { mission, policy, snoozedUntil: state.snoozedUntil, now };
}

export function waitsOf(pass: PassState): Wait[] {
  return pass.faults.flatMap((fault) => {
    const decision = pagingDecision(fault, pagingContextOf(pass));
    return decision.page ? [] : { id: fault.sessionId, reason: decision.reason, untilUtc: utcText(decision.until) };
  });
}

function outcomeOf(pass: PassState): [OutcomeName, () => string] {
  const { mission, state, faults, policy, clock, now } = pass;
  if (!pass.inPagingHours) return ['outside-window', () => outsideReason(pass)];
  if (!mission) return ['disarmed', () => (pass.facts.marker ? 'the mission is over' : 'no mission is armed')];
  if (faults.length === 0) return ['healthy', () => healthyReason(pass)];
  const open = unacknowledged(faults);
  if (open.length === 0) return ['acknowledged', () => reasonOf(faults, clock)];
  const because = (more: string) => (): string => `${reasonOf(open, clock)}; ${more}`;
  if (isAfter(state.snoozedUntil, now))
    return ['snoozed', because(`snoozed until ${clock(state.snoozedUntil ?? now)}`)];

  const page = currentPage(state);
  const ringing = page ? faultsOfPage(faults, page) : [];
  if (page && ringing.some((fault) => heldUntil(fault) <= now) && (page.countedAt ?? now) === now) {
    const { outcome, reason } = pageOutcome(page, ringing, clock);
    return [outcome, () => reason];
  }
  const decisions = open.map((fault) => pagingDecision(fault, pagingContextOf(pass)));
  if (decisions.every((decision) => !decision.page && decision.reason === 'page-cap')) {
    const sent = Math.min(Math.max(...open.map(({ pagesSent }) => pagesSent)), policy.maxPagesPerIncident);
    return ['page-cap-reached', because(`${countText(sent, 'page')} sent`)];
  }
  const next = Math.min(...decisions.map((decision) => (decision.page ? now : (decision.until ?? Infinity))));
  const when = next === Infinity ? 'after the paging hours' : `at ${clock(next)}`;
  return open.every((fault) => heldUntil(fault) > now)
    ? ['healthy', because(`in grace, pages ${when}`)]
    : ['awaiting-repage', because(`next page ${when}`)];
}

function outsideReason({ mission, faults, policy, clock }: PassState): string {
  const hours = `outside the paging hours from ${policy.windowStartHour}:00 to ${policy.windowEndHour}:00 (${zoneName(policy.timeZone)})`;
  const note = mission ? reasonOf(faults, clock) : 'no mission is armed';
  return note ? `${hours}; ${note}` : hours;
}

function healthyReason({ state, runs, silence: { hold, isHeld, progressAt }, clock }: PassState): string {
  if (state.mission?.quiet.isQuiet) return 'quiet: every run that worked has finished';
  if (hold && isHeld) return describeSilenceHold(hold, clock);
  const progress = progressAt === null ? 'no progress yet' : `last progress at ${clock(progressAt)}`;
  return `watching ${countText(watchedRuns(runs).length, 'run')}; ${progress}`;
}

function pageOutcome(page: Frozen<Page>, faults: Fault[], clock: Clock): Outcome {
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
