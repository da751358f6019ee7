import { isAfter, latest, MINUTE } from '../../base/time.ts';
import { loggedFaults } from '../faults/describe.ts';
import { hasPagesLeft, pagingDecision } from '../faults/paging-decision.ts';
import type { Answers } from '../model/answer.ts';
import { inputsOf } from '../model/context.ts';
import { type Fault, type Faults, unacknowledged } from '../model/fault.ts';
import { type Alarm, newPage, type Page } from '../model/state.ts';
import type { AlarmContext } from './context.ts';
import { cancelDeliveries, countPage, currentPage, faultsOfPage, isSending } from './deliveries.ts';
import { enqueue } from './queue.ts';

const PAGES_KEPT = 20;

/** Ends the alarm when it has been answered or has no cause left, and stops its ringing for a snooze. */
export function stopAlarmIfOver(ctx: AlarmContext, answers: Answers): void {
  const { alarm } = ctx.paging;
  const { mission, inPagingHours, mode, facts, now } = ctx;
  if (!alarm) return;
  // Outside the paging hours a command leaves the alarm ringing, as `check --force` may have raised it.
  const mayRing = mission && (inPagingHours || !mode.mayPage);
  // An alarm in a state file that can no longer be written would be sent again by every check.
  const isStale = !mode.canSave && !alarm.id.startsWith(`${facts.runner.id}-`);
  const isAcknowledged = inputsOf(ctx, 'phone-ack').some(({ alarmId }) => alarmId === alarm.id);
  // A run that has had its answer rings no more, though it takes a moment to show progress.
  const given = answers.filter(({ status }) => status === 'given');
  const answered = ctx.faults.filter((fault) => given.some(({ sessionId }) => sessionId === fault.sessionId));
  alarm.faultKeys = alarm.faultKeys.filter((key) => !answered.some((fault) => fault.key === key));
  const isLive = mayRing && !isStale && !isAcknowledged;
  const rings = isLive && unacknowledged(ctx.faults, alarm.faultKeys).length > 0;
  // Keep an alarm that no longer rings while its page names an open fault, so that its Acknowledge still works.
  const namedAt = latest(...Object.values(alarm.namedAt));
  const canBeAcknowledged = (fault: Fault): boolean =>
    fault.acknowledgedAt === null && !answered.includes(fault) && !isAfter(fault.openedAt, namedAt);
  if (!rings && !(isLive && ctx.faults.some(canBeAcknowledged))) ctx.paging.alarm = null;
  if (!rings || isAfter(ctx.snoozedUntil, now)) stopRinging(ctx, alarm);
}

function stopRinging(ctx: AlarmContext, alarm: Alarm): void {
  if (alarm.isHushed) return;
  alarm.isHushed = true;
  for (const page of ctx.paging.pages) {
    if (page.alarmId === alarm.id) cancelDeliveries(ctx, page);
  }
  for (const { name, canCancelAlert } of ctx.facts.pagers) {
    const receipts = alarm.receipts[name];
    if (canCancelAlert && receipts) enqueue(ctx, name, { type: 'stand-down', alarmId: alarm.id, receipts });
  }
}

/** Starts one page for all the faults that are due. */
export function raiseAlarm(ctx: AlarmContext): void {
  const { mode, policy, now } = ctx;
  // A scheduled check repeats a page only at its first pass.
  const due = ctx.faults.filter(
    (fault) => pagingDecision(fault, ctx).page && (!mode.isFollowUp || fault.nextPageAt === null),
  );
  if (due.length === 0) return;

  const page = currentPage(ctx.paging);
  const isFresh = page && now - page.at < policy.graceMinutes * MINUTE && faultsOfPage(ctx.faults, page).length > 0;
  if (page && isFresh && due.every(({ key }) => !page.faultKeys.includes(key))) {
    addFaults(ctx, page, due);
    ctx.events.push({ event: 'page-joined', ...loggedFaults(due, ctx.clock) });
    if (page.countedAt !== null)
      countPage(
        ctx,
        page,
        due.map(({ key }) => key),
      );
  } else if (!page || page.countedAt !== null || !isSending(page)) {
    // A page still on its way may yet count, and starting another before that is known could pass the cap.
    startPage(ctx, due, page);
  }
}

function startPage(ctx: AlarmContext, faults: Faults, previous: Page | undefined): void {
  const { facts, policy, now } = ctx;
  const id = `${facts.runner.id}-${++ctx.paging.serial}`;
  // Give new trouble a new alarm id once the old alarm is spent, as a service would take it for the same incident.
  if (ctx.paging.alarm && isExhausted(ctx, ctx.paging.alarm, previous)) {
    stopRinging(ctx, ctx.paging.alarm);
    ctx.paging.alarm = newAlarm(id, ctx.paging.alarm.faultKeys);
  }
  ctx.paging.alarm ??= newAlarm(id, []);
  ctx.paging.alarm.isHushed = false;
  const number = Math.max(...faults.map(({ pagesSent }) => pagesSent)) + 1;
  const page = newPage({ id, alarmId: ctx.paging.alarm.id, at: now, number, faultKeys: [], deliveries: {} });

  const isNews =
    !previous || !awaitsFirstPager(previous) || faults.some(({ key }) => !previous.faultKeys.includes(key));
  for (const [pager, delivery] of Object.entries(previous?.deliveries ?? {})) {
    if (delivery.status !== 'waiting' && delivery.status !== 'retry') continue;
    // Carry the delivery over with its due time and `Retry-After`. Otherwise a late pager's turn would never come.
    page.deliveries[pager] = { ...delivery, dueAt: delivery.status === 'waiting' ? delivery.dueAt : now };
    delivery.status = 'cancelled';
  }
  const isCarried = Object.keys(page.deliveries).length > 0;
  const carried =
    previous && isCarried ? faultsOfPage(ctx.faults, previous).filter((fault) => !faults.includes(fault)) : [];
  page.carriedKeys = carried.map(({ key }) => key);
  // If no pager took the page before, this one also counts for the faults of that one.
  const untold = previous?.countedAt === null ? carried.filter((fault) => hasPagesLeft(fault, policy)) : [];
  ctx.paging.pages = [...ctx.paging.pages, page].slice(-PAGES_KEPT);
  addFaults(ctx, page, [...untold, ...faults]);
  if (isNews) ctx.events.push({ event: 'page', number, ...loggedFaults(faults, ctx.clock) });
  if (facts.pagers.length === 0 && facts.runner.hasPopup)
    countPage(
      ctx,
      page,
      faults.map(({ key }) => key),
    );
}

function newAlarm(id: string, faultKeys: string[]): Alarm {
  return { id, faultKeys, receipts: {}, namedAt: {}, isHushed: false };
}

/** Whether a page is unanswered and has nothing more to send. */
function isExhausted({ faults, policy }: AlarmContext, alarm: Alarm, lastPage: Page | undefined): boolean {
  const isUnderWay = Object.values(lastPage?.deliveries ?? {}).some(({ status }) =>
    ['waiting', 'sending', 'retry'].includes(status),
  );
  const hasPagesToCome = unacknowledged(faults, alarm.faultKeys).some((fault) => hasPagesLeft(fault, policy));
  return !alarm.isHushed && !isUnderWay && !hasPagesToCome;
}

/** Whether a page still waits for its first pager's turn. The page that carries it on then counts as the same one. */
function awaitsFirstPager({ countedAt, deliveries }: Page): boolean {
  return countedAt === null && Object.values(deliveries).every(({ status }) => status === 'waiting');
}

function addFaults({ paging: { alarm }, updates }: AlarmContext, page: Page, faults: Faults): void {
  for (const fault of faults) {
    updates.push({ type: 'page-started', key: fault.key, at: page.at });
    page.faultKeys.push(fault.key);
    if (!alarm?.faultKeys.includes(fault.key)) alarm?.faultKeys.push(fault.key);
  }
}
