import { countText } from '../base/text.ts';
import { type Clock, MINUTE, utcText } from '../base/time.ts';
import type { Night, NightFault, NightRun } from '../contract/night.ts';
import { describeSilenceHold, reasonOf } from '../core/faults/describe.ts';
import type { SilenceHold } from '../core/model/fault-cause.ts';
import type { LogEvent, LoggedFaults } from '../core/model/log-events.ts';
import type { Policy } from '../core/policy.ts';
import { countLabels } from '../core/runs/standing.ts';
import type { LogLine } from '../storage/log.ts';
import { explainFault, explainNight } from './explanation.ts';
import { Faults, hasRecovered, type WordedFault } from './faults.ts';
import { before, type Interval, lengthOutside, spanOf } from './intervals.ts';
import { type LoggedRun, LoggedRuns } from './logged-runs.ts';
import { problemsOf } from './problems.ts';
import { countsOf, hasStoppedShort, runsOf } from './runs.ts';
import { storyText } from './words.ts';

/** A running engine writes every quarter of an hour, so a longer silence means that nothing was watching. */
const UNWATCHED_AFTER = 20 * MINUTE;
/** A longer story keeps both its ends. */
const STORY = { start: 100, end: 200 };
const MOST_HOLDS = 5;
const NOT_IN_STORY: LogEvent['event'][] = ['session', 'briefing', 'notice'];
const MARKED: Partial<Record<string, Night['marks'][number]['kind']>> = {
  page: 'page',
  acknowledged: 'ack',
  snoozed: 'ack',
  answer: 'ack',
  nudge: 'nudge',
  restart: 'nudge',
  stop: 'nudge',
  drift: 'note',
  stuck: 'note',
};

/** Tells times on another clock than the log's, as they would have been told at `now`. */
export type OwnClock = (time: number, now: number) => string;

/** One mission's lines of the log, summed up as they come. However many there are, it keeps little of them. */
export class NightLog {
  readonly loggedRuns: LoggedRuns;
  private readonly faults: Faults;
  private readonly from: number;
  private name = 'Mission';
  private ended: Extract<LogEvent, { event: 'mission-ended' }> | undefined;
  private watchedAt: number | null = null;
  private readonly gaps: Interval[] = [];
  private readonly windows: Interval[] = [];
  private readonly holds = new Map<string, { hold: SilenceHold; reason: string; at: number }>();
  private story: { event: LogEvent; at: number }[] = [];
  private droppedEntries = 0;
  private wasSnoozed = false;
  private isQuiet = false;

  constructor(
    readonly startedUtc: string,
    private last: LogLine,
  ) {
    this.from = Math.min(Date.parse(startedUtc), Date.parse(last.timeUtc));
    this.loggedRuns = new LoggedRuns(this.from);
    this.faults = new Faults(this.loggedRuns);
  }

  add(line: LogLine): void {
    const at = Date.parse(line.timeUtc);
    this.notePagingHours(at);
    // A quiet mission has nothing to watch, so the lid may be closed.
    if (this.isQuiet) this.watchedAt = at;
    for (const event of line.events ?? []) {
      if (event.event === 'armed') this.name = event.mission;
      if (event.event === 'mission-ended') this.ended = event;
      if (event.event === 'gap') this.notePass(Date.parse(event.fromUtc));
      if (event.event === 'quiet' || event.event === 'woken') this.isQuiet = event.event === 'quiet';
      this.wasSnoozed ||= event.event === 'snoozed';
      this.noteEvent(event, at, line);
    }
    if (line.by !== 'command') this.notePass(at);
    if (line.mission) this.faults.noteWaits(line);
    this.noteHold(line, at);
    this.last = line;
  }

  /** `now` is null once a later line shows that the mission is no longer armed. Nothing may be added afterwards. */
  tell(now: number | null, ownClock: OwnClock | undefined, hosts: Policy['hosts']): Night {
    const { from, loggedRuns, faults, last } = this;
    const { expiresUtc } = last;
    // A mission also runs out when nothing is there to log it.
    const hasRunOut = expiresUtc && now !== null && Date.parse(expiresUtc) <= now;
    const expiry = hasRunOut ? ({ why: this.isQuiet ? 'finished' : 'expired', endedUtc: expiresUtc } as const) : null;
    const ended = last.mission ? expiry : this.ended;
    const ending = ended?.why ?? (now === null ? 'unknown' : null);
    const isOver = ending !== null;
    const to = Math.max(from, (ended ? Date.parse(ended.endedUtc) : now) || Date.parse(last.timeUtc));
    this.notePagingHours(to);
    const gaps = before([...this.gaps, { from: this.isQuiet ? to : (this.watchedAt ?? from), to }], to).filter(
      (gap) => gap.to - gap.from > UNWATCHED_AFTER,
    );
    const total = (what: 'worked' | 'lost'): number =>
      loggedRuns.all.reduce((sum, run) => sum + loggedRuns.timeOf(run, what, to, gaps), 0);

    const clockAt = (at: number): Clock | undefined => ownClock && ((time) => ownClock(time, at));
    const pages = faults.close();
    const worded = faults.list.map((fault) => ({ ...fault, reason: reasonOn(fault.logged, clockAt(fault.from)) }));
    const story = this.story.map(({ event, at }) => {
      const reworded = 'about' in event ? { ...event, reason: reasonOn(event, clockAt(at)) } : event;
      const text = storyText(reworded, (id) => loggedRuns.of(id)?.name);
      return { kind: MARKED[event.event], utc: utcText(at), text };
    });
    if (this.droppedEntries > 0) {
      const text = `The log has ${countText(this.droppedEntries, 'more entry', 'more entries')} from here`;
      story.splice(STORY.start, 0, { kind: undefined, utc: story[STORY.start - 1]?.utc ?? '', text });
    }
    const runs = runsOf(loggedRuns.all, worded, isOver, hosts);
    const counts = countsOf(runs, worded);
    const hadFault = ({ id }: NightRun): boolean =>
      worded.some((fault) => fault.run?.id === id && !hasRecovered(fault));
    return {
      name: this.name,
      startedUtc: utcText(from),
      endedUtc: utcText(to),
      ending,
      workedMinutes: Math.round(total('worked') / MINUTE),
      lostMinutes: Math.round(total('lost') / MINUTE),
      pages,
      counts,
      countLabels: countLabels(counts),
      runs,
      faults: worded.map((fault) => nightFaultOf(fault, isOver)),
      problems: problemsOf(worded, runs, isOver),
      windows: before(this.windows, to).map(spanOf),
      gaps: gaps.map(spanOf),
      lanes: loggedRuns.views(to),
      marks: story.flatMap(({ kind, ...entry }) => (kind ? [{ kind, ...entry }] : [])),
      story: story.map(({ utc, text }) => ({ utc, text })),
      ...explainNight({
        faults: worded,
        faultCount: faults.count,
        recoveries: faults.recoveries,
        pages,
        holds: [...this.holds.values()].map(({ hold, reason, at }) => {
          const clock = clockAt(at);
          return clock ? describeSilenceHold(hold, clock) : reason;
        }),
        limits: loggedRuns.all.map((run) => ({ name: run.name, time: loggedRuns.timeOf(run, 'limited', to, gaps) })),
        unpaged: runs.filter((run) => (run.standing === 'unwatched' || hasStoppedShort(run)) && !hadFault(run)),
        hadRuns: runs.length > 0,
        lost: total('lost'),
        wasSnoozed: this.wasSnoozed,
        wasWatched: this.watchedAt !== null,
        unwatched: to - from - lengthOutside({ from, to }, gaps),
      }),
    };
  }

  private noteEvent(event: LogEvent, at: number, line: LogLine): void {
    const run =
      'lane' in event ? this.loggedRuns.get(event.lane) : 'id' in event ? this.loggedRuns.of(event.id) : undefined;
    const isNewSession = event.event === 'run' && run?.runEvent?.id !== event.id;
    const endingBefore = run?.ending;
    this.loggedRuns.add(event, at);
    const falseFault = this.faults.add(event, at, line);
    if (falseFault) {
      const { from, logged } = falseFault;
      this.story = this.story.filter(
        (entry) => !(entry.at === from && entry.event.event === 'fault' && entry.event.reason === logged.reason),
      );
      return;
    }
    // A new session that has finished too takes the place of the one before.
    const hasFinished = run?.ending === 'finished' && (endingBefore !== 'finished' || isNewSession);
    // A round of a loop may sound finished, until the next one begins or the loop turns out to have broken off.
    const wasNoFinish =
      endingBefore === 'finished' && (event.event === 'fault' ? run?.ending !== 'finished' : isNewSession);
    if (hasFinished || wasNoFinish)
      this.story = this.story.filter((entry) => !isFinishOf(entry.event, run, this.loggedRuns));
    // Of a run's endings, only finishing is news: one that needs a person is told as a fault.
    if (event.event === 'run' || event.event === 'finished' ? !hasFinished : NOT_IN_STORY.includes(event.event)) return;
    if (this.story.push({ event, at }) <= STORY.start + STORY.end) return;
    this.story.splice(STORY.start, 1);
    this.droppedEntries += 1;
  }

  private notePass(at: number): void {
    const since = this.watchedAt ?? this.from;
    if (at - since > UNWATCHED_AFTER) this.gaps.push({ from: since, to: at });
    this.watchedAt = Math.max(since, at);
  }

  /** What a line says holds until the next. */
  private notePagingHours(until: number): void {
    const since = Date.parse(this.last.timeUtc);
    const window = this.windows.at(-1);
    if (!this.last.inWindow) return;
    if (window && window.to >= since) window.to = Math.max(window.to, until);
    else if (until > since) this.windows.push({ from: since, to: until });
  }

  /** A hold is told as it began. In its last moments it may read "not resumed", of a client that is about to. */
  private noteHold(line: LogLine, at: number): void {
    const { hold, reason } = line;
    if (!hold || hold === 'due-back' || hold === 'verdict') return;
    const subject = typeof hold === 'object' ? hold.who || reason : hold;
    if (!this.holds.has(subject) && this.holds.size < MOST_HOLDS) this.holds.set(subject, { hold, reason, at });
  }
}

function nightFaultOf(fault: WordedFault, isNightOver: boolean): NightFault {
  return {
    runId: fault.run?.id ?? null,
    reason: fault.reason,
    fromUtc: utcText(fault.from),
    toUtc: utcText(fault.to),
    pages: fault.pages,
    outcome: hasRecovered(fault) ? 'recovered' : fault.end || isNightOver ? 'unresolved' : 'open',
    account: explainFault(fault, isNightOver),
  };
}

function isFinishOf(event: LogEvent, run: LoggedRun | undefined, loggedRuns: LoggedRuns): boolean {
  return (event.event === 'run' || event.event === 'finished') && loggedRuns.of(event.id) === run;
}

function reasonOn({ reason, about }: LoggedFaults, clock: Clock | undefined): string {
  return clock ? reasonOf(about, clock) : reason;
}
