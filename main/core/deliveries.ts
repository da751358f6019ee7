import { addErrand } from './errands.ts';
import { dueTime, ringingFaults } from './faults.ts';
import type { SendResult } from './inputs.ts';
import { compose, reasonOf } from './messages.ts';
import { inputsOf, type PagerTraits, type Pass } from './pass.ts';
import { bookShock, refundShock, SHOCK_PERIOD, SHOCKS_ALLOWED } from './shock-budget.ts';
import type { Delivery, Fault, Page, State } from './state.ts';
import { backoff, durationText, isAfter, MINUTE } from './time.ts';

/** Someone at the keyboard gets this long to answer the popup before a shock. */
const KEYBOARD_WAIT = MINUTE;
/** Each try of unknown outcome may have rung, so a page gets only so many. */
const MOST_DOUBTS = 3;
const RECEIPTS_KEPT = 8;

export function isSending(page: Page): boolean {
  return Object.values(page.deliveries).some(({ status }) => status === 'sending');
}

export function faultsOfPage(state: State, { faultKeys, carriedKeys }: Page): Fault[] {
  return ringingFaults(state, [...faultKeys, ...carriedKeys]);
}

/** Takes in how each send went. */
export function recordDeliveries(pass: Pass): void {
  const { state, facts } = pass;
  const pageNamed = (pageId: string): Page | undefined => state.pages.find(({ id }) => id === pageId);
  for (const { pageId, pager, receipt } of inputsOf(pass, 'receipt')) {
    const page = pageNamed(pageId);
    if (page && page.alarmId === state.alarm?.id) keepReceipt(pass, page, pager, receipt);
  }
  for (const { pageId, pager, result } of inputsOf(pass, 'sent')) {
    const page = pageNamed(pageId);
    if (page) settle(pass, page, pager, result);
  }
  if (!facts.runner.mayPage) return;

  for (const page of state.pages) {
    for (const [pager, delivery] of Object.entries(page.deliveries)) {
      if (delivery.status !== 'sending' || delivery.sender === facts.runner.id) continue;
      const { doubts } = delivery;
      delivery.doubts = 0;
      settle(pass, page, pager, { status: 'unknown', detail: 'the watchdog stopped while sending' });
      // That was our failure, not the pager's: it costs the message neither a try nor a wait.
      Object.assign(delivery, { doubts, dueAt: pass.now });
      if (page.countedAt === pass.now) page.countedAt = page.at;
    }
  }
}

/** Starts every delivery of the page whose turn has come. Each pager goes its own way. */
export function dispatch(pass: Pass, page: Page): void {
  const { state, facts, now } = pass;
  if (!facts.runner.mayPage) return;
  const faults = faultsOfPage(state, page);
  if (faults.length === 0) {
    cancelDeliveries(pass, page);
    return;
  }

  // The grace after sleep holds back a rung of the ladder too.
  if (faults.every((fault) => dueTime(fault) > now)) return;

  for (const pager of facts.pagers) {
    const delivery = page.deliveries[pager.name] ?? newDelivery(pass, page, pager);
    page.deliveries[pager.name] = delivery;
    if (!isReady(pass, pager, delivery) || (pager.shocks && !clearShock(pass, page, pager, delivery))) continue;

    Object.assign(delivery, {
      status: 'sending',
      sender: facts.runner.id,
      attempts: delivery.attempts + 1,
      dueAt: now,
    });
    const sessionIds = faults.map(({ sessionId }) => sessionId);
    const message = {
      ...compose(pass, 'page', reasonOf(faults), sessionIds),
      incidentId: page.alarmId,
      pageNumber: page.number,
    };
    pass.effects.push({ type: 'send', pageId: page.id, alarmId: page.alarmId, pager: pager.name, message });
  }
}

export function cancelDeliveries({ effects }: Pass, page: Page): void {
  if (isSending(page)) effects.push({ type: 'abort', pageId: page.id });
  for (const delivery of Object.values(page.deliveries)) {
    if (delivery.status === 'waiting' || delivery.status === 'retry') delivery.status = 'cancelled';
  }
}

export function countPage({ now }: Pass, page: Page, faults: Fault[]): void {
  page.countedAt ??= now;
  for (const fault of faults) {
    fault.pagesSent += 1;
    fault.owedPage = false;
  }
}

function newDelivery({ facts }: Pass, page: Page, pager: PagerTraits): Delivery {
  // A forgetful run cannot leave a rung of the ladder to the next one.
  const dueAt = page.at + (facts.runner.forgetful ? 0 : pager.afterMinutes * MINUTE);
  const blank = {
    notBefore: null,
    attempts: 0,
    doubts: 0,
    detail: '',
    sender: null,
    bookedAt: null,
    waitedForKeyboard: false,
  };
  return { ...blank, status: 'waiting', dueAt };
}

function isReady({ state, facts, now }: Pass, pager: PagerTraits, delivery: Delivery): boolean {
  if (delivery.status !== 'waiting' && delivery.status !== 'retry') return false;
  if (isAfter(delivery.notBefore, now)) return false;
  if (state.pages.some(({ deliveries }) => deliveries[pager.name]?.status === 'sending')) return false;
  // For a scheduled check, the schedule is the back-off.
  return delivery.dueAt <= now || (delivery.status === 'retry' && facts.runner.checkPhase === 'first');
}

/** Whether a shock may go now. If so, it is booked. */
function clearShock(pass: Pass, page: Page, pager: PagerTraits, delivery: Delivery): boolean {
  if (pass.facts.atKeyboard && !delivery.waitedForKeyboard && delivery.attempts === 0) {
    delivery.waitedForKeyboard = true;
    delivery.dueAt = pass.now + KEYBOARD_WAIT;
    return false;
  }
  if (bookShock(pass.state, delivery, pass.now)) return true;
  const detail = `the budget of ${SHOCKS_ALLOWED} shocks in ${durationText(SHOCK_PERIOD)} is spent`;
  settle(pass, page, pager.name, { status: 'declined', detail });
  return false;
}

function settle(pass: Pass, page: Page, pager: string, result: SendResult): void {
  const { state, now } = pass;
  const delivery = page.deliveries[pager];
  if (!delivery) return;
  const isShock = delivery.bookedAt !== null;
  // A second message does no harm, so it is tried again. A second shock does, so the first is taken to have landed.
  delivery.status = result.status;
  if (result.status === 'unknown' && !isShock) delivery.status = ++delivery.doubts < MOST_DOUBTS ? 'retry' : 'failed';
  delivery.detail = result.status === 'delivered' ? '' : result.detail;
  delivery.sender = null;
  pass.events.push({ event: 'delivery', pager, status: result.status, detail: delivery.detail });

  if (delivery.status === 'delivered' || delivery.status === 'unknown') {
    const faults = state.faults.filter(({ key }) => page.faultKeys.includes(key));
    if (page.countedAt === null) countPage(pass, page, faults);
  } else {
    refundShock(state, delivery);
  }
  if (result.status === 'delivered' && result.withoutShock) refundShock(state, delivery);
  if (delivery.status === 'retry') {
    delivery.dueAt = now + backoff(delivery.attempts);
    delivery.notBefore = result.status === 'retry' && result.retryAfterMs ? now + result.retryAfterMs : null;
  }
  if (result.status === 'delivered' || result.status === 'unknown') {
    keepReceipt(pass, page, pager, result.status === 'delivered' ? result.receipt : undefined);
  }
}

function keepReceipt(pass: Pass, { alarmId }: Page, pager: string, receipt: string | undefined): void {
  const { alarm } = pass.state;
  const receipts = receipt === undefined ? [] : [receipt];
  if (alarm?.id === alarmId) {
    alarm.receipts[pager] = [...(alarm.receipts[pager] ?? []), ...receipts].slice(-RECEIPTS_KEPT);
  } else if (pass.facts.pagers.some(({ name, canStandDown }) => name === pager && canStandDown)) {
    // It was answered while this page was on its way.
    addErrand(pass, pager, { type: 'stand-down', alarmId, receipts });
  }
}
