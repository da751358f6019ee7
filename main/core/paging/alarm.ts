import { isAfter, latest, MINUTE } from '../../base/time.ts';
import { loggedFaults } from '../faults/describe.ts';
import { countPagesByAge, hasPagesLeft, notePageStarted } from '../faults/page-count.ts';
import type { AnswerRecord } from '../model/answer.ts';
import { type Context, inputsOf } from '../model/context.ts';
import { nextPageTime, ringingFaults } from '../model/fault.ts';
import type { Remedied } from '../model/phases.ts';
import type { Alarm, Fault, Page, PagingDraft } from '../model/state.ts';
import { newPage } from '../model/state.ts';
import { cancelDeliveries, countPage, currentPage, faultsOfPage, isSending } from './deliveries.ts';
import { enqueue } from './queue.ts';

const PAGES_KEPT = 20;

/** Stops the alarm when it has been answered or has no cause left, and hushes it for a snooze. */
export function silenceAlarm(draft: PagingDraft, night: Remedied, answers: AnswerRecord[]): void {
  const { alarm } = draft;
  const { mission, inPagingHours, mode, facts, now } = night;
  if (!alarm) return;
  // A command such as `arm` cannot know that the page was forced outside the paging hours.
  const mayRing = mission && (inPagingHours || mode === 'command');
  // An alarm in a state file that can no longer be written would be sent again by every check.
  const isStale = mode === 'unsaved-check' && !alarm.id.startsWith(`${facts.runner.id}-`);
  const isAnswered = inputsOf(night, 'phone-ack').some(({ alarmId }) => alarmId === alarm.id);
  // A run that has had its answer rings no more, though it takes a moment to show progress.
  const given = answers.filter(({ status }) => status === 'given');
  const answered = night.faults.filter((fault) => given.some(({ sessionId }) => sessionId === fault.sessionId));
  alarm.faultKeys = alarm.faultKeys.filter((key) => !answered.some((fault) => fault.key === key));
  const isLive = mayRing && !isStale && !isAnswered;
  const rings = isLive && ringingFaults(draft, alarm.faultKeys).length > 0;
  // Its own cause may be gone while a press on its page still means something for a fault that the page named.
  const namedAt = latest(...Object.values(alarm.namedAt));
  const isOpenToAnswer = (fault: Fault): boolean =>
    fault.acknowledgedAt === null && !answered.includes(fault) && !isAfter(fault.openedAt ?? Infinity, namedAt);
  if (!rings && !(isLive && night.faults.some(isOpenToAnswer))) draft.alarm = null;
  if (!rings || isAfter(draft.snoozedUntil, now)) stopRinging(draft, night, alarm);
}

function stopRinging(draft: PagingDraft, night: Context, alarm: Alarm): void {
  if (alarm.isHushed) return;
  alarm.isHushed = true;
  for (const page of draft.pages) {
    if (page.alarmId === alarm.id) cancelDeliveries(night, page);
  }
  for (const { name, canStandDown } of night.facts.pagers) {
    const receipts = alarm.receipts[name];
    if (canStandDown && receipts) enqueue(draft, night, name, { type: 'stand-down', alarmId: alarm.id, receipts });
  }
}

/** Starts one page for all the faults that are due. */
export function raiseAlarm(draft: PagingDraft, night: Remedied): void {
  const { mission, overdue, mode, policy, now } = night;
  if (!mission || !night.inPagingHours) return;
  if (mode === 'unsaved-check' && !draft.alarm) {
    for (const fault of overdue) countPagesByAge(fault, now - Math.max(fault.dueAt, mission.paging?.start ?? 0), night);
  }
  const due = overdue
    .filter((fault) => mode !== 'follow-up' || fault.nextPageAt === null)
    .filter(
      (fault) => fault.acknowledgedAt === null && hasPagesLeft(fault, policy) && nextPageTime(fault, draft) <= now,
    );
  if (due.length === 0) return;

  const page = currentPage(draft);
  const isFresh = page && now - page.at < policy.graceMinutes * MINUTE && faultsOfPage(draft, page).length > 0;
  if (page && isFresh && due.every(({ key }) => !page.faultKeys.includes(key))) {
    addFaults(draft, night, page, due);
    night.events.push({ event: 'page-joined', ...loggedFaults(due, night.clock) });
    if (page.countedAt !== null) countPage(night, page, due);
  } else if (!page || page.countedAt !== null || !isSending(page)) {
    // A page still on its way may yet count, and starting another before that is known could pass the cap.
    startPage(draft, night, due, page);
  }
}

function startPage(draft: PagingDraft, night: Context, faults: Fault[], previous: Page | undefined): void {
  const { facts, policy, now } = night;
  const id = `${facts.runner.id}-${++draft.serial}`;
  // A service that knows an incident by its name would keep quiet about new trouble under the old one.
  if (draft.alarm && hasRunItsCourse(draft, night, draft.alarm, previous)) {
    stopRinging(draft, night, draft.alarm);
    draft.alarm = newAlarm(id, draft.alarm.faultKeys);
  }
  draft.alarm ??= newAlarm(id, []);
  draft.alarm.isHushed = false;
  const number = Math.max(...faults.map(({ pagesSent }) => pagesSent)) + 1;
  const page = newPage({ id, alarmId: draft.alarm.id, at: now, number, faultKeys: [], deliveries: {} });

  const isNews =
    !previous || !awaitsFirstPager(previous) || faults.some(({ key }) => !previous.faultKeys.includes(key));
  for (const [pager, delivery] of Object.entries(previous?.deliveries ?? {})) {
    if (delivery.status !== 'waiting' && delivery.status !== 'retry') continue;
    // A late rung of the ladder keeps its time, or it would never be reached. `Retry-After` stands too.
    page.deliveries[pager] = { ...delivery, dueAt: delivery.status === 'waiting' ? delivery.dueAt : now };
    delivery.status = 'cancelled';
  }
  const isCarried = Object.keys(page.deliveries).length > 0;
  const carried = previous && isCarried ? faultsOfPage(draft, previous).filter((fault) => !faults.includes(fault)) : [];
  page.carriedKeys = carried.map(({ key }) => key);
  // Nobody has been told of those yet, so this page is theirs too.
  const untold = previous?.countedAt === null ? carried.filter((fault) => hasPagesLeft(fault, policy)) : [];
  draft.pages = [...draft.pages, page].slice(-PAGES_KEPT);
  addFaults(draft, night, page, [...untold, ...faults]);
  if (isNews) night.events.push({ event: 'page', number, ...loggedFaults(faults, night.clock) });
  if (facts.pagers.length === 0 && facts.runner.hasPopup) countPage(night, page, faults);
}

function newAlarm(id: string, faultKeys: string[]): Alarm {
  return { id, faultKeys, receipts: {}, namedAt: {}, isHushed: false };
}

/** Nobody has answered it, and it has nothing more to send. */
function hasRunItsCourse(draft: PagingDraft, { policy }: Context, alarm: Alarm, lastPage: Page | undefined): boolean {
  const isUnderWay = Object.values(lastPage?.deliveries ?? {}).some(({ status }) =>
    ['waiting', 'sending', 'retry'].includes(status),
  );
  const hasPagesToCome = ringingFaults(draft, alarm.faultKeys).some((fault) => hasPagesLeft(fault, policy));
  return !alarm.isHushed && !isUnderWay && !hasPagesToCome;
}

/** To the sleeper, such a page and the one that carries it on are the same page. */
function awaitsFirstPager({ countedAt, deliveries }: Page): boolean {
  return countedAt === null && Object.values(deliveries).every(({ status }) => status === 'waiting');
}

function addFaults({ alarm }: PagingDraft, { policy }: Context, page: Page, faults: Fault[]): void {
  for (const fault of faults) {
    notePageStarted(fault, page.at, policy);
    page.faultKeys.push(fault.key);
    if (!alarm?.faultKeys.includes(fault.key)) alarm?.faultKeys.push(fault.key);
  }
}
