import { isSnoozed } from './answers.ts';
import { cancelDeliveries, countPage, faultsOfPage, isSending } from './deliveries.ts';
import { addErrand } from './errands.ts';
import { dueTime, openFaults, ringingFaults } from './faults.ts';
import { reasonOf } from './messages.ts';
import type { Pass } from './pass.ts';
import type { Fault, Page, State } from './state.ts';
import { MINUTE } from './time.ts';

const PAGES_KEPT = 20;
/** The longest interval between scheduled checks that still gets every page out when nothing can be saved. */
const FORGETFUL_SLOT = 15 * MINUTE;

/** The page that the sounding alarm last sent. */
export function currentPage(state: State): Page | undefined {
  const page = state.pages.at(-1);
  return page?.alarmId === state.alarm?.id ? page : undefined;
}

export function hasPagesLeft(fault: Fault, { policy }: Pick<Pass, 'policy'>): boolean {
  return fault.owedPage || fault.pagesSent < policy.maxPagesPerIncident;
}

/** When it next pages, if the window is open by then. */
export function nextPageTime(fault: Fault, { state }: Pick<Pass, 'state'>): number {
  return Math.max(dueTime(fault), fault.nextPageAt ?? 0, state.snoozedUntil ?? 0);
}

/** Stops the alarm when it has been answered or has no cause left. */
export function silenceAlarm(pass: Pass): void {
  const { state, facts } = pass;
  const { alarm } = state;
  if (!alarm) return;
  // A command such as `arm` cannot know that the page was forced outside the window.
  const isOpen = pass.mission && (pass.inWindow || !facts.runner.mayPage) && !isSnoozed(pass);
  // An alarm in a state file that can no longer be written would be sent again by every run.
  const isStale = facts.runner.forgetful && facts.runner.checkPhase === 'first';
  if (isOpen && !isStale && ringingFaults(state, alarm.faultKeys).length > 0) return;

  state.alarm = null;
  for (const page of state.pages) {
    if (page.alarmId === alarm.id) cancelDeliveries(pass, page);
  }
  for (const { name, canStandDown } of facts.pagers) {
    const receipts = alarm.receipts[name];
    if (canStandDown && receipts) addErrand(pass, name, { type: 'stand-down', alarmId: alarm.id, receipts });
  }
}

/** Starts one page for all the faults that are due. */
export function raiseAlarm(pass: Pass): void {
  const { state, facts, policy, now } = pass;
  if (!facts.runner.mayPage || !pass.mission || !pass.inWindow) return;
  if (facts.runner.forgetful && facts.runner.checkPhase === 'first') countPagesByAge(pass);

  const mayRepage = facts.runner.checkPhase !== 'finishing';
  const candidates = openFaults(state).filter(({ nextPageAt }) => mayRepage || nextPageAt === null);
  const due = candidates.filter(
    (fault) => fault.acknowledgedAt === null && hasPagesLeft(fault, pass) && nextPageTime(fault, pass) <= now,
  );
  if (due.length === 0) return;

  const page = currentPage(state);
  const isFresh = page && now - page.at < policy.graceMinutes * MINUTE && faultsOfPage(state, page).length > 0;
  if (page && isFresh && due.every(({ key }) => !page.faultKeys.includes(key))) {
    addFaults(pass, page, due);
    if (page.countedAt !== null) countPage(pass, page, due);
  } else if (!page || page.countedAt !== null || !isSending(page)) {
    // A page still on its way may yet count, and starting another before that is known could pass the cap.
    startPage(pass, due, page);
  }
}

function startPage(pass: Pass, faults: Fault[], previous: Page | undefined): void {
  const { state, facts, now } = pass;
  const id = `${facts.runner.id}-${++state.serial}`;
  state.alarm ??= { id, faultKeys: [], receipts: {} };
  const number = Math.max(...faults.map(({ pagesSent }) => pagesSent)) + 1;
  const page: Page = {
    id,
    alarmId: state.alarm.id,
    at: now,
    number,
    faultKeys: [],
    carriedKeys: [],
    countedAt: null,
    deliveries: {},
  };

  const isNews =
    !previous || !awaitsFirstPager(previous) || faults.some(({ key }) => !previous.faultKeys.includes(key));
  for (const [pager, delivery] of Object.entries(previous?.deliveries ?? {})) {
    if (delivery.status !== 'waiting' && delivery.status !== 'retry') continue;
    // A late rung of the ladder keeps its time, or it would never be reached. `Retry-After` stands too.
    page.deliveries[pager] = { ...delivery, dueAt: delivery.status === 'waiting' ? delivery.dueAt : now };
    delivery.status = 'cancelled';
  }
  const isCarried = Object.keys(page.deliveries).length > 0;
  const carried = previous && isCarried ? faultsOfPage(state, previous).filter((fault) => !faults.includes(fault)) : [];
  page.carriedKeys = carried.map(({ key }) => key);
  // Nobody has been told of those yet, so this page is theirs too.
  if (previous?.countedAt === null)
    addFaults(
      pass,
      page,
      carried.filter((fault) => hasPagesLeft(fault, pass)),
    );
  state.pages = [...state.pages, page].slice(-PAGES_KEPT);
  addFaults(pass, page, faults);
  if (isNews) pass.events.push({ event: 'page', number, reason: reasonOf(faults) });
  if (facts.pagers.length === 0 && facts.runner.hasPopup) countPage(pass, page, faults);
}

/** To the sleeper, such a page and the one that carries it on are the same page. */
function awaitsFirstPager({ countedAt, deliveries }: Page): boolean {
  return countedAt === null && Object.values(deliveries).every(({ status }) => status === 'waiting');
}

function addFaults({ state, policy }: Pass, page: Page, faults: Fault[]): void {
  for (const fault of faults) {
    fault.nextPageAt = page.at + policy.repageMinutes * MINUTE;
    page.faultKeys.push(fault.key);
    if (!state.alarm?.faultKeys.includes(fault.key)) state.alarm?.faultKeys.push(fault.key);
  }
}

/** With no record of earlier pages, a fault's age says how many there were, and whether this run's turn has come. */
function countPagesByAge({ state, mission, policy, now }: Pass): void {
  const repage = policy.repageMinutes * MINUTE;
  for (const fault of openFaults(state)) {
    const age = now - Math.max(fault.dueAt, mission?.paging?.start ?? 0);
    if (age < 0) continue;
    const isThisRunsTurn = age % repage < FORGETFUL_SLOT;
    fault.owedPage = false;
    fault.pagesSent = Math.max(fault.pagesSent, Math.floor(age / repage) + (isThisRunsTurn ? 0 : 1));
    if (!isThisRunsTurn) fault.nextPageAt = now + repage - (age % repage);
  }
}
