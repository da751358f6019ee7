import { MINUTE, SECOND } from '../base/time.ts';
import type { WaitReason } from '../core/faults/paging-decision.ts';
import { type FaultCause, failureKindOf } from '../core/model/fault-cause.ts';
import type { LogEvent, LoggedFaults } from '../core/model/log-events.ts';
import type { LogLine } from '../storage/log.ts';
import type { LoggedRun, LoggedRuns } from './logged-runs.ts';

/** A night that has more keeps the latest, and first lets go of those that never paged. */
const MOST_KEPT = 100;
const MOST_STEPS = 8;
/** A remedy's event may reach the log this long after its fault has ended. */
const LOG_DELAY = MINUTE;
/** A client may take this long to go on, after a limit's reset or the machine's sleep. */
const SLOW_START = 5 * MINUTE;
/** A client's last records may be read this long after its death was seen. They show no recovery. */
const LATE_RECORDS = 5 * SECOND;
const NO_PAGE = /^(tell|stand-down): /;

interface Acknowledgement {
  by: string;
  at: number;
}

export interface PastFault {
  run: LoggedRun | undefined;
  logged: LoggedFaults;
  from: number;
  to: number | null;
  /** `resumed` is a new turn or an answered dialog, whose work had not shown yet. */
  end: 'recovered' | 'resumed' | 'changed' | 'finished' | 'left-out' | 'mission-ended' | 'dropped' | null;
  /** What the remedies did, and how often. */
  steps: Map<string, number>;
  /** What came of the latest answers. */
  answers: string[];
  /** Those that reached a person, or may have. */
  pages: number;
  /** A page that was sent for another fault listed it too. */
  wasNamed: boolean;
  reached: Set<string>;
  /** The pagers that were sent a page, and did not say whether they took it. */
  unsure: Set<string>;
  /** By pager: why it last failed or stood by. */
  obstacles: Map<string, string>;
  acknowledged: Acknowledgement | null;
  /** One that a later page showed to be over, as it is after a new prompt or a snooze. */
  lapsed: Acknowledgement | null;
  /** Why it was not paging, at one time or another. */
  waits: Set<WaitReason>;
  /** How long it may last and still have been no fault, but a client or a record that was slow. */
  tolerance: number;
  /** Whether its run counted as finished when it began. */
  wasFinished: boolean;
}

/** A fault with its reason, on the clock that the reader uses. */
export type WordedFault = PastFault & { reason: string };

/** What has one fault at a time: a run, the link to the host of that name, or else the mission. */
type Subject = LoggedRun | string | undefined;

type PastPage = Pick<PastFault, 'reached' | 'unsure' | 'obstacles'> & { faults: PastFault[] };

/** Follows each fault of a night: what was done about it, and what came of that. */
export class Faults {
  list: PastFault[] = [];
  /** These three also count what `list` has let go of. */
  count = 0;
  recoveries = 0;
  private pagesTaken = 0;
  private readonly latest = new Map<Subject, PastFault>();
  private page: PastPage | null = null;
  /** By pager: when it last got a page. An acknowledgement from there covers no fault that began later. */
  private readonly pagedAt = new Map<string, number>();

  constructor(private readonly runs: LoggedRuns) {}

  /** Returns the fault that this event shows to have been false, if any. It is taken off the list. */
  add(event: LogEvent, at: number, line: LogLine): PastFault | undefined {
    const run = 'id' in event ? this.runs.of(event.id) : undefined;
    const own = this.latest.get(('about' in event && lostHostOf(event)) || run);
    const isFresh = run !== undefined && own !== undefined && at - (own.to ?? at) <= LOG_DELAY;
    switch (event.event) {
      case 'fault':
        if (event.isRelapse && own?.to) this.reopen(own);
        else this.open(event, at, run, line);
        return;
      case 'recovered':
      case 'unresolved': {
        // A silence fault of the whole mission may be logged with one run's id as it opens, and another's as it ends.
        const fault =
          own?.to === null
            ? own
            : this.standing().find((other) => !isBudget(other) && !lostHostOf(other.logged) && (!other.run || !run));
        return fault && this.end(fault, event.event === 'recovered' ? 'recovered' : endOf(fault, line), at);
      }
      case 'page': {
        this.settlePage();
        // The tray rings its popup at every page.
        const reached = new Set(line.by === 'tray' ? ['the popup'] : []);
        this.page = { faults: [], reached, unsure: new Set(), obstacles: new Map() };
        this.joinPage(event);
        if (reached.size > 0) this.noteNamed();
        return;
      }
      case 'page-joined':
        this.joinPage(event);
        return;
      case 'delivery':
        if (event.pager !== 'heartbeat' && !NO_PAGE.test(event.detail)) this.noteDelivery(event, at);
        return;
      case 'acknowledged':
        for (const fault of this.unanswered().filter(({ from }) => from <= (this.pagedAt.get(event.by) ?? at)))
          if (!event.only || event.only === fault.run?.id || (!fault.run && !this.runs.get(event.only)))
            fault.acknowledged = { by: event.by, at };
        return;
      case 'answer':
        if (isFresh) own.answers = [...own.answers, event.text].slice(-MOST_STEPS);
        return;
      case 'verdict':
      case 'nudge':
      case 'restart':
      case 'stuck':
      case 'stop':
        if (isFresh) noteStep(own, event.text, run);
        return;
      default:
        return;
    }
  }

  noteWaits({ waits = [] }: LogLine): void {
    for (const { id, reason } of waits) {
      const run = this.runs.of(id ?? null);
      const ofRun = run ? [this.latest.get(run)] : this.standing().filter((fault) => !fault.run);
      for (const fault of id === undefined ? this.unanswered() : ofRun) fault?.waits.add(reason);
    }
  }

  /** Returns how many pages reached a person. */
  close(): number {
    this.settlePage();
    return this.pagesTaken;
  }

  private standing(): PastFault[] {
    return [...this.latest.values()].filter(({ to }) => to === null);
  }

  private unanswered(): PastFault[] {
    return this.standing().filter(({ acknowledged }) => !acknowledged);
  }

  private joinPage(logged: LoggedFaults): void {
    for (const fault of this.named(logged)) {
      this.page?.faults.push(fault);
      Object.assign(fault, { acknowledged: null, lapsed: fault.acknowledged ?? fault.lapsed });
    }
  }

  private noteDelivery({ pager, status, detail }: Extract<LogEvent, { event: 'delivery' }>, at: number): void {
    if (status === 'delivered' || status === 'unknown') {
      this.page?.[status === 'delivered' ? 'reached' : 'unsure'].add(pager);
      this.pagedAt.set(pager, at);
      this.noteNamed();
    } else this.page?.obstacles.set(pager, detail);
  }

  /** A page lists every fault that is unanswered, also those that are not due yet. */
  private noteNamed(): void {
    for (const fault of this.unanswered()) fault.wasNamed = true;
  }

  private named({ about }: LoggedFaults): PastFault[] {
    // A run's name grows when a namesake appears.
    const isNamed = ({ logged, run }: PastFault): boolean =>
      about.some(({ who }) => who === logged.about[0]?.who || who === run?.name);
    const named = this.standing().filter(isNamed);
    return named.length > 0 ? named : this.unanswered();
  }

  private open({ reason, about }: LoggedFaults, at: number, run: LoggedRun | undefined, line: LogLine): void {
    const before = this.latest.get(run);
    if (before?.to === null && run) this.end(before, 'changed', at);
    const fault: PastFault = {
      run,
      logged: { reason, about },
      from: at,
      to: null,
      end: null,
      steps: new Map(),
      answers: [],
      pages: 0,
      wasNamed: false,
      reached: new Set(),
      unsure: new Set(),
      obstacles: new Map(),
      acknowledged: null,
      lapsed: null,
      waits: new Set(),
      tolerance: toleranceFor(about[0]?.why, line),
      wasFinished: run?.ending === 'finished',
    };
    this.latest.set(lostHostOf(fault.logged) ?? run, fault);
    this.count += 1;
    if (this.list.push(fault) <= MOST_KEPT) return;
    const quiet = this.list.findIndex((other) => other.to !== null && other.pages === 0);
    this.list.splice(Math.max(quiet, 0), 1);
  }

  private reopen(fault: PastFault): void {
    this.recoveries -= Number(hasRecovered(fault));
    Object.assign(fault, { end: null, to: null });
  }

  private end(fault: PastFault, end: PastFault['end'], at: number): PastFault | undefined {
    Object.assign(fault, { end, to: at });
    const wasNone = end === 'recovered' && at - fault.from <= fault.tolerance && fault.steps.size + fault.pages === 0;
    if (!wasNone || this.page?.faults.includes(fault)) {
      this.recoveries += Number(hasRecovered(fault));
      return;
    }
    this.list = this.list.filter((other) => other !== fault);
    this.count -= 1;
    return fault;
  }

  private settlePage(): void {
    const { page } = this;
    if (!page) return;
    this.page = null;
    const isTaken = page.reached.size + page.unsure.size > 0;
    this.pagesTaken += Number(isTaken);
    for (const fault of new Set(page.faults)) {
      fault.pages += Number(isTaken);
      for (const way of page.reached) fault.reached.add(way);
      for (const way of page.unsure) fault.unsure.add(way);
      for (const [pager, detail] of page.obstacles) if (!page.reached.has(pager)) fault.obstacles.set(pager, detail);
    }
  }
}

function toleranceFor(why: FaultCause | undefined, { events = [] }: LogLine): number {
  const status = why?.kind === 'status' ? why : null;
  const isOnlyQuiet = why?.kind === 'silence' || status?.state === 'stalled' || status?.state === 'sleeping';
  const isAfterSleep = isOnlyQuiet && events.some(({ event }) => event === 'gap');
  if (isAfterSleep || (status?.state === 'limited' && status.isOverdue)) return SLOW_START;
  return why && ['crashed', 'stopped'].includes(failureKindOf(why) ?? '') ? LATE_RECORDS : -1;
}

export function hasRecovered({ end }: PastFault): boolean {
  return end === 'recovered' || end === 'resumed';
}

/** Whether a fault still stands, or stood when the night ended. */
export function isStanding({ end }: PastFault): boolean {
  return end === null || end === 'mission-ended';
}

export function isBudget({ logged }: PastFault): boolean {
  return logged.about[0]?.why.kind === 'budget';
}

export function lostHostOf({ about: [first] }: LoggedFaults): string | undefined {
  return first?.why.kind === 'link' ? first.who : undefined;
}

function endOf({ run, wasFinished }: PastFault, { mission }: LogLine): PastFault['end'] {
  if (run?.ending === 'finished' && !wasFinished) return 'finished';
  if (!mission) return 'mission-ended';
  if (run?.isLeftOut) return 'left-out';
  return !run?.isStopped && run?.periods.at(-1)?.state === 'working' ? 'resumed' : 'dropped';
}

function noteStep({ steps }: PastFault, text: string, { name }: LoggedRun): void {
  const step = text.startsWith(`${name}: `) ? text.slice(name.length + 2) : text;
  if (steps.has(step) || steps.size < MOST_STEPS) steps.set(step, (steps.get(step) ?? 0) + 1);
}
