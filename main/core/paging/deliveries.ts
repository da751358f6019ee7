import { backoff, durationText, isAfter, MINUTE } from '../../base/time.ts';
import { reasonOf } from '../faults/describe.ts';
import { heldUntil } from '../faults/paging-decision.ts';
import { type Context, inputsOf, type PagerTraits } from '../model/context.ts';
import { type Fault, type Faults, unacknowledged, withOtherUnacknowledged } from '../model/fault.ts';
import type { Frozen } from '../model/frozen.ts';
import type { SendResult } from '../model/inputs.ts';
import { type Output, optional } from '../model/phase.ts';
import { type Alarm, type Delivery, newDelivery, type Page, type Paging } from '../model/state.ts';
import type { AlarmContext, DeliveryContext } from './context.ts';
import { compose, overviewOf } from './messages.ts';
import { presentRequest } from './offers.ts';
import { enqueue } from './queue.ts';
import { bookShock, refundShock, SHOCK_PERIOD, SHOCKS_ALLOWED } from './shock-budget.ts';

/** Someone at the keyboard gets this long to answer the popup before a shock. */
const KEYBOARD_WAIT = MINUTE;
/** Each try of unknown outcome may have rung, so a page gets only so many. */
const MOST_UNKNOWN_ATTEMPTS = 3;
const RECEIPTS_KEPT = 8;

/** The page that the sounding alarm last sent. */
export function currentPage<One extends Frozen<Page>>({
  pages,
  alarm,
}: {
  pages: readonly One[];
  alarm: Frozen<Alarm> | null;
}): One | undefined {
  const page = pages.at(-1);
  return page?.alarmId === alarm?.id && !alarm?.isHushed ? page : undefined;
}

export function isSending(page: Page): boolean {
  return Object.values(page.deliveries).some(({ status }) => status === 'sending');
}

export function faultsOfPage(faults: Faults, { faultKeys, carriedKeys }: Frozen<Page>): Fault[] {
  return unacknowledged(faults, [...faultKeys, ...carriedKeys]);
}

/** Takes in how each send went. */
export function settleSends(ctx: DeliveryContext): void {
  const { facts } = ctx;
  const pageNamed = (pageId: string): Page | undefined => ctx.paging.pages.find(({ id }) => id === pageId);
  for (const { pageId, pager, receipt } of inputsOf(ctx, 'receipt')) {
    const page = pageNamed(pageId);
    if (page && page.alarmId === ctx.paging.alarm?.id && !ctx.paging.alarm.isHushed)
      keepReceipt(ctx, page, pager, receipt);
  }
  for (const { pageId, pager, result } of inputsOf(ctx, 'sent')) {
    const page = pageNamed(pageId);
    if (page) settle(ctx, page, pager, result);
  }
  if (!ctx.mode.mayPage) return;

  for (const page of ctx.paging.pages) {
    for (const [pager, delivery] of Object.entries(page.deliveries)) {
      if (delivery.status !== 'sending' || delivery.sender === facts.runner.id) continue;
      const { doubts } = delivery;
      delivery.doubts = 0;
      settle(ctx, page, pager, { status: 'unknown', detail: 'the watchdog stopped while sending' });
      // That was our failure, not the pager's: it costs the message neither a try nor a wait.
      Object.assign(delivery, { doubts, dueAt: ctx.now });
      if (page.countedAt === ctx.now) page.countedAt = page.at;
    }
  }
}

/** Starts every delivery of the page whose turn has come. Each pager goes its own way. */
export function dispatch(ctx: AlarmContext): void {
  const { facts, now } = ctx;
  const page = currentPage(ctx.paging);
  if (!page) return;
  const faults = faultsOfPage(ctx.faults, page);
  if (faults.length === 0) {
    cancelDeliveries(ctx, page);
    return;
  }

  // The grace after sleep holds back a rung of the ladder too.
  if (faults.every((fault) => heldUntil(fault) > now)) return;

  for (const pager of facts.pagers) {
    // A check that cannot save sends to every pager at once, as the next check would not know what is left.
    const wait = ctx.mode.canSave ? pager.afterMinutes * MINUTE : 0;
    const delivery = page.deliveries[pager.name] ?? newDelivery(page.at + wait);
    page.deliveries[pager.name] = delivery;
    if (waitsInVain(ctx, page, pager, delivery)) delivery.dueAt = Math.min(delivery.dueAt, now);
    if (!isReady(ctx, pager, delivery) || (pager.shocks && !reserveShock(ctx, page, pager, delivery))) continue;

    Object.assign(delivery, {
      status: 'sending',
      sender: facts.runner.id,
      attempts: delivery.attempts + 1,
      dueAt: now,
      namedBefore: ctx.paging.alarm?.namedAt[pager.name] ?? null,
    });
    if (ctx.paging.alarm) ctx.paging.alarm.namedAt[pager.name] = now;
    const named = withOtherUnacknowledged(faults, ctx.faults);
    const sessionIds = named.map(({ sessionId }) => sessionId);
    const reason = reasonOf(named, ctx.clock);
    const message = compose(ctx, {
      kind: 'page',
      reason,
      sessionIds,
      incidentId: page.alarmId,
      pageNumber: page.number,
      ...optional(ctx, 'Summing up the night for a page', () => overviewOf(ctx)),
      ...(named.every(({ why }) => why.kind === 'budget') && { isForBudget: true }),
      ...presentRequest(ctx, pager, named, { alarmId: page.alarmId, sendId: page.id, isFollowOn: false }),
    });
    ctx.effects.push({ type: 'send', pageId: page.id, alarmId: page.alarmId, pager: pager.name, message });
  }
}

export function cancelDeliveries({ effects }: Output, page: Page): void {
  if (isSending(page)) effects.push({ type: 'abort', pageId: page.id });
  for (const delivery of Object.values(page.deliveries)) {
    if (delivery.status === 'waiting' || delivery.status === 'retry') delivery.status = 'cancelled';
  }
}

export function countPage({ updates, now }: DeliveryContext, page: Page, keys: string[]): void {
  page.countedAt ??= now;
  for (const key of keys) updates.push({ type: 'page-taken', key });
}

/** Whether a shock is waiting only for phones, and none of them has taken the page. */
function waitsInVain({ facts }: Context, page: Page, { followsPhones }: PagerTraits, delivery: Delivery): boolean {
  if (!followsPhones || delivery.status !== 'waiting' || delivery.waitedForKeyboard) return false;
  const hasFailed = (name: string): boolean => ['retry', 'failed'].includes(page.deliveries[name]?.status ?? '');
  return facts.pagers.every(({ name, canAcknowledge }) => !canAcknowledge || hasFailed(name));
}

function isReady({ paging, mode, now }: DeliveryContext, pager: PagerTraits, delivery: Delivery): boolean {
  if (delivery.status !== 'waiting' && delivery.status !== 'retry') return false;
  if (isAfter(delivery.notBefore, now)) return false;
  if (paging.pages.some(({ deliveries }) => deliveries[pager.name]?.status === 'sending')) return false;
  // A scheduled check retries at its first pass without waiting, as its schedule is the back-off.
  return (
    delivery.dueAt <= now || (delivery.status === 'retry' && !mode.keepsRunning && !mode.isFollowUp && mode.canSave)
  );
}

/** Whether a shock may go now. If so, it is booked. */
function reserveShock(ctx: DeliveryContext, page: Page, pager: PagerTraits, delivery: Delivery): boolean {
  if (ctx.facts.atKeyboard && !delivery.waitedForKeyboard && delivery.attempts === 0) {
    delivery.waitedForKeyboard = true;
    delivery.dueAt = ctx.now + KEYBOARD_WAIT;
    return false;
  }
  if (!hasHeardPhones(ctx)) {
    delivery.dueAt = Math.min(delivery.dueAt, ctx.now);
    ctx.effects.push({ type: 'ask-phones' });
    return false;
  }
  if (bookShock(ctx.paging, delivery, ctx.now)) return true;
  const detail = `the budget of ${SHOCKS_ALLOWED} shocks in ${durationText(SHOCK_PERIOD)} is spent`;
  settle(ctx, page, pager.name, { status: 'declined', detail });
  return false;
}

/**
 * Whether the phones have been asked for an acknowledgement since this shock fell due. One may be waiting at a slow
 * service.
 */
function hasHeardPhones(ctx: DeliveryContext): boolean {
  const { alarm } = ctx.paging;
  const mayBeAcknowledged = ctx.facts.pagers.some(
    ({ name, canAcknowledge }) => canAcknowledge && alarm?.receipts[name],
  );
  return !mayBeAcknowledged || inputsOf(ctx, 'phones-asked').some(({ alarmId }) => alarmId === alarm?.id);
}

function settle(ctx: DeliveryContext, page: Page, pager: string, result: SendResult): void {
  const { now } = ctx;
  const delivery = page.deliveries[pager];
  if (!delivery) return;
  const isShock = delivery.bookedAt !== null;
  // A second message does no harm, so it is tried again. A second shock does, so the first is taken to have landed.
  delivery.status = result.status;
  if (result.status === 'unknown' && !isShock)
    delivery.status = ++delivery.doubts < MOST_UNKNOWN_ATTEMPTS ? 'retry' : 'failed';
  delivery.detail = result.status === 'delivered' ? '' : result.detail;
  delivery.sender = null;
  ctx.events.push({ event: 'delivery', pager, status: result.status, detail: delivery.detail });

  if (delivery.status === 'delivered' || delivery.status === 'unknown') {
    // Count the page against its faults only in the mission that sent it, as a new mission's faults have the same keys.
    const isOfMission = !isAfter(ctx.saved.mission?.armedAt, page.at);
    if (page.countedAt === null) countPage(ctx, page, isOfMission ? page.faultKeys : []);
  } else {
    refundShock(ctx.paging, delivery);
  }
  if (result.status === 'retry' || result.status === 'failed') takeBackNaming(ctx.paging, page, pager, delivery);
  if (result.status === 'delivered' && result.withoutShock) refundShock(ctx.paging, delivery);
  if (delivery.status === 'retry') {
    delivery.dueAt = now + backoff(delivery.attempts);
    delivery.notBefore = result.status === 'retry' && result.retryAfterMs ? now + result.retryAfterMs : null;
  }
  if (result.status === 'delivered' || result.status === 'unknown') {
    keepReceipt(ctx, page, pager, result.status === 'delivered' ? result.receipt : undefined);
  }
}

/**
 * Forgets that a page named its faults to a pager that did not take it. An answer from there covers only what the page
 * before named.
 */
function takeBackNaming({ alarm }: Paging, page: Page, pager: string, { namedBefore }: Delivery): void {
  if (alarm?.id === page.alarmId && namedBefore !== null) alarm.namedAt[pager] = namedBefore;
}

function keepReceipt(ctx: DeliveryContext, { alarmId }: Page, pager: string, receipt: string | undefined): void {
  const { alarm } = ctx.paging;
  const receipts = receipt === undefined ? [] : [receipt];
  if (alarm?.id === alarmId && !alarm.isHushed) {
    alarm.receipts[pager] = [...(alarm.receipts[pager] ?? []), ...receipts].slice(-RECEIPTS_KEPT);
  } else if (ctx.facts.pagers.some(({ name, canCancelAlert }) => name === pager && canCancelAlert)) {
    // It was answered while this page was on its way.
    enqueue(ctx, pager, { type: 'stand-down', alarmId, receipts });
  }
}
