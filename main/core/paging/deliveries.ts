import { backoff, durationText, isAfter, MINUTE } from '../../base/time.ts';
import { reasonOf } from '../faults/describe.ts';
import { notePageTaken } from '../faults/page-count.ts';
import { type Context, inputsOf, type PagerTraits } from '../model/context.ts';
import { ringingFaults, withOtherUnanswered } from '../model/fault.ts';
import type { SendResult } from '../model/inputs.ts';
import type { Remedied } from '../model/phases.ts';
import type { Delivery, Draft, Fault, Page, PagingDraft, State } from '../model/state.ts';
import { newDelivery } from '../model/state.ts';
import { compose } from './messages.ts';
import { presentRequest } from './offers.ts';
import { enqueue } from './queue.ts';
import { bookShock, refundShock, SHOCK_PERIOD, SHOCKS_ALLOWED } from './shock-budget.ts';

/** Someone at the keyboard gets this long to answer the popup before a shock. */
const KEYBOARD_WAIT = MINUTE;
/** Each try of unknown outcome may have rung, so a page gets only so many. */
const MOST_UNKNOWN_ATTEMPTS = 3;
const RECEIPTS_KEPT = 8;

/** The page that the sounding alarm last sent. */
export function currentPage({ pages, alarm }: Pick<State, 'pages' | 'alarm'>): Page | undefined {
  const page = pages.at(-1);
  return page?.alarmId === alarm?.id && !alarm?.isHushed ? page : undefined;
}

export function isSending(page: Page): boolean {
  return Object.values(page.deliveries).some(({ status }) => status === 'sending');
}

export function faultsOfPage(draft: Draft, { faultKeys, carriedKeys }: Page): Fault[] {
  return ringingFaults(draft, [...faultKeys, ...carriedKeys]);
}

/** Takes in how each send went. */
export function recordDeliveries(draft: PagingDraft, night: Context): void {
  const { facts } = night;
  const pageNamed = (pageId: string): Page | undefined => draft.pages.find(({ id }) => id === pageId);
  for (const { pageId, pager, receipt } of inputsOf(night, 'receipt')) {
    const page = pageNamed(pageId);
    if (page && page.alarmId === draft.alarm?.id && !draft.alarm.isHushed)
      keepReceipt(draft, night, page, pager, receipt);
  }
  for (const { pageId, pager, result } of inputsOf(night, 'sent')) {
    const page = pageNamed(pageId);
    if (page) settle(draft, night, page, pager, result);
  }
  if (night.mode === 'command') return;

  for (const page of draft.pages) {
    for (const [pager, delivery] of Object.entries(page.deliveries)) {
      if (delivery.status !== 'sending' || delivery.sender === facts.runner.id) continue;
      const { doubts } = delivery;
      delivery.doubts = 0;
      settle(draft, night, page, pager, { status: 'unknown', detail: 'the watchdog stopped while sending' });
      // That was our failure, not the pager's: it costs the message neither a try nor a wait.
      Object.assign(delivery, { doubts, dueAt: night.now });
      if (page.countedAt === night.now) page.countedAt = page.at;
    }
  }
}

/** Starts every delivery of the page whose turn has come. Each pager goes its own way. */
export function dispatch(draft: PagingDraft, night: Remedied): void {
  const { facts, now } = night;
  const page = currentPage(draft);
  if (!page) return;
  const faults = faultsOfPage(draft, page);
  if (faults.length === 0) {
    cancelDeliveries(night, page);
    return;
  }

  // The grace after sleep holds back a rung of the ladder too.
  if (!faults.some((fault) => night.overdue.includes(fault))) return;

  for (const pager of facts.pagers) {
    // A check that cannot save cannot leave a rung of the ladder to the next one.
    const wait = night.mode === 'unsaved-check' ? 0 : pager.afterMinutes * MINUTE;
    const delivery = page.deliveries[pager.name] ?? newDelivery(page.at + wait);
    page.deliveries[pager.name] = delivery;
    if (waitsInVain(night, page, pager, delivery)) delivery.dueAt = Math.min(delivery.dueAt, now);
    if (!isReady(draft, night, pager, delivery) || (pager.shocks && !reserveShock(draft, night, page, pager, delivery)))
      continue;

    Object.assign(delivery, {
      status: 'sending',
      sender: facts.runner.id,
      attempts: delivery.attempts + 1,
      dueAt: now,
      namedBefore: draft.alarm?.namedAt[pager.name] ?? null,
    });
    if (draft.alarm) draft.alarm.namedAt[pager.name] = now;
    const named = withOtherUnanswered(draft, faults);
    const sessionIds = named.map(({ sessionId }) => sessionId);
    const reason = reasonOf(named, night.clock);
    const message = compose(draft, night, {
      kind: 'page',
      reason,
      sessionIds,
      incidentId: page.alarmId,
      pageNumber: page.number,
      ...(named.every(({ kind }) => kind === 'budget') && { isForBudget: true }),
      ...presentRequest(draft, night, pager, named, { alarmId: page.alarmId, sendId: page.id, isFollowOn: false }),
    });
    night.effects.push({ type: 'send', pageId: page.id, alarmId: page.alarmId, pager: pager.name, message });
  }
}

export function cancelDeliveries({ effects }: Context, page: Page): void {
  if (isSending(page)) effects.push({ type: 'abort', pageId: page.id });
  for (const delivery of Object.values(page.deliveries)) {
    if (delivery.status === 'waiting' || delivery.status === 'retry') delivery.status = 'cancelled';
  }
}

export function countPage({ now }: Context, page: Page, faults: Fault[]): void {
  page.countedAt ??= now;
  for (const fault of faults) notePageTaken(fault);
}

/** Whether a shock is waiting only for phones, and none of them has taken the page. */
function waitsInVain({ facts }: Context, page: Page, { followsPhones }: PagerTraits, delivery: Delivery): boolean {
  if (!followsPhones || delivery.status !== 'waiting' || delivery.waitedForKeyboard) return false;
  const hasFailed = (name: string): boolean => ['retry', 'failed'].includes(page.deliveries[name]?.status ?? '');
  return facts.pagers.every(({ name, canAnswer }) => !canAnswer || hasFailed(name));
}

function isReady(draft: Draft, { mode, now }: Context, pager: PagerTraits, delivery: Delivery): boolean {
  if (delivery.status !== 'waiting' && delivery.status !== 'retry') return false;
  if (isAfter(delivery.notBefore, now)) return false;
  if (draft.pages.some(({ deliveries }) => deliveries[pager.name]?.status === 'sending')) return false;
  // For a scheduled check, the schedule is the back-off.
  return delivery.dueAt <= now || (delivery.status === 'retry' && mode === 'check');
}

/** Whether a shock may go now. If so, it is booked. */
function reserveShock(draft: PagingDraft, night: Context, page: Page, pager: PagerTraits, delivery: Delivery): boolean {
  if (night.facts.atKeyboard && !delivery.waitedForKeyboard && delivery.attempts === 0) {
    delivery.waitedForKeyboard = true;
    delivery.dueAt = night.now + KEYBOARD_WAIT;
    return false;
  }
  if (!hasHeardPhones(draft, night)) {
    delivery.dueAt = Math.min(delivery.dueAt, night.now);
    night.effects.push({ type: 'ask-phones' });
    return false;
  }
  if (bookShock(draft, delivery, night.now)) return true;
  const detail = `the budget of ${SHOCKS_ALLOWED} shocks in ${durationText(SHOCK_PERIOD)} is spent`;
  settle(draft, night, page, pager.name, { status: 'declined', detail });
  return false;
}

/** An answer may be waiting at a slow service, or behind a stream that has died. So each shock asks first. */
function hasHeardPhones({ alarm }: Draft, night: Context): boolean {
  const mayBeAnswered = night.facts.pagers.some(({ name, canAnswer }) => canAnswer && alarm?.receipts[name]);
  return !mayBeAnswered || inputsOf(night, 'phones-asked').some(({ alarmId }) => alarmId === alarm?.id);
}

function settle(draft: PagingDraft, night: Context, page: Page, pager: string, result: SendResult): void {
  const { now } = night;
  const delivery = page.deliveries[pager];
  if (!delivery) return;
  const isShock = delivery.bookedAt !== null;
  // A second message does no harm, so it is tried again. A second shock does, so the first is taken to have landed.
  delivery.status = result.status;
  if (result.status === 'unknown' && !isShock)
    delivery.status = ++delivery.doubts < MOST_UNKNOWN_ATTEMPTS ? 'retry' : 'failed';
  delivery.detail = result.status === 'delivered' ? '' : result.detail;
  delivery.sender = null;
  night.events.push({ event: 'delivery', pager, status: result.status, detail: delivery.detail });

  if (delivery.status === 'delivered' || delivery.status === 'unknown') {
    // A new mission's faults have the same keys, and counts of their own.
    const isOfMission = !isAfter(draft.mission?.armedAt, page.at);
    const faults = draft.faults.filter(({ key }) => isOfMission && page.faultKeys.includes(key));
    if (page.countedAt === null) countPage(night, page, faults);
  } else {
    refundShock(draft, delivery);
  }
  if (result.status === 'retry' || result.status === 'failed') takeBackNaming(draft, page, pager, delivery);
  if (result.status === 'delivered' && result.withoutShock) refundShock(draft, delivery);
  if (delivery.status === 'retry') {
    delivery.dueAt = now + backoff(delivery.attempts);
    delivery.notBefore = result.status === 'retry' && result.retryAfterMs ? now + result.retryAfterMs : null;
  }
  if (result.status === 'delivered' || result.status === 'unknown') {
    keepReceipt(draft, night, page, pager, result.status === 'delivered' ? result.receipt : undefined);
  }
}

/** An answer from that pager is then to the page before, and covers only what that one named. */
function takeBackNaming({ alarm }: PagingDraft, page: Page, pager: string, { namedBefore }: Delivery): void {
  if (alarm?.id === page.alarmId && namedBefore !== null) alarm.namedAt[pager] = namedBefore;
}

function keepReceipt(
  draft: PagingDraft,
  night: Context,
  { alarmId }: Page,
  pager: string,
  receipt: string | undefined,
): void {
  const { alarm } = draft;
  const receipts = receipt === undefined ? [] : [receipt];
  if (alarm?.id === alarmId && !alarm.isHushed) {
    alarm.receipts[pager] = [...(alarm.receipts[pager] ?? []), ...receipts].slice(-RECEIPTS_KEPT);
  } else if (night.facts.pagers.some(({ name, canStandDown }) => name === pager && canStandDown)) {
    // It was answered while this page was on its way.
    enqueue(draft, night, pager, { type: 'stand-down', alarmId, receipts });
  }
}
