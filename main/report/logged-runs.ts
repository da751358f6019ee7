import { isAfter, SECOND } from '../base/time.ts';
import type { Night } from '../contract/night.ts';
import type { FaultCause } from '../core/model/fault-cause.ts';
import type { LogEvent, RunSources } from '../core/model/log-events.ts';
import { TOLD_TO_STOP } from '../core/remedies/stops.ts';
import type { Cause, SessionState } from '../core/session/facts.ts';
import type { Ending } from '../core/session/wording.ts';
import { type Interval, lengthOutside, spanOf } from './intervals.ts';

/** Over all the runs of a night. A plot cannot show more, so beyond it the shortest are drawn as part of the one before. */
const MOST_PERIODS = 600;

const BROKE_OFF: (FaultCause['kind'] | undefined)[] = ['loop-stopped', 'exit'];

type EventOf<Name extends LogEvent['event']> = Extract<LogEvent, { event: Name }>;

/** A time in one state. `worked` and `lost` are shares of it, which are whole unless it has taken shorter ones in. */
interface StatePeriod extends Interval {
  state: SessionState;
  cause: Cause | null;
  worked: number;
  lost: number;
}

/** A run as the log tells of it, with all its sessions. */
export interface LoggedRun {
  id: string;
  name: string;
  /** The last has no end yet. */
  periods: StatePeriod[];
  agent: EventOf<'session'>['agent'];
  /** What the log last said of where it works. */
  runEvent: EventOf<'run'> | null;
  files: RunSources['files'];
  ending: Ending | null;
  isLeftOut: boolean;
  /** It was told to stop, and has not been let go on. */
  isStopped: boolean;
  /** Its open fault is that the loop or the script around it ended too soon. */
  hasBrokenOff: boolean;
  /** When its open fault began. */
  faultAt: number | null;
}

/** What each run was doing through a night. */
export class LoggedRuns {
  private readonly runs = new Map<string, LoggedRun>();
  private readonly bySession = new Map<string, LoggedRun>();
  private periodCount = 0;
  private shortestKept = SECOND;

  constructor(private readonly from: number) {}

  get all(): LoggedRun[] {
    return [...this.runs.values()];
  }

  get(key: string): LoggedRun | undefined {
    return this.runs.get(key);
  }

  of(sessionId: string | null): LoggedRun | undefined {
    return this.bySession.get(sessionId ?? '');
  }

  add(event: LogEvent, at: number): void {
    if (event.event === 'session') {
      const run = this.runFor(event.lane, event.id, event.folder, event.agent);
      // A stall is only recognised some time after it began.
      const since = event.sinceUtc ? Date.parse(event.sinceUtc) : null;
      this.begin(run, since !== null && isAfter(at, since) ? since : at, event);
    } else if (event.event === 'run') {
      const run = this.runFor(event.lane, event.id, event.name, event.agent);
      Object.assign(run.files, event.files);
      Object.assign(run, { runEvent: event, agent: event.agent, ending: event.ending });
      markFinishUnclear(run);
    }
    const run = 'id' in event ? this.of(event.id) : undefined;
    const last = run?.periods.at(-1);
    if (!run || !last) return;
    switch (event.event) {
      case 'fault':
        run.faultAt = at;
        run.hasBrokenOff = BROKE_OFF.includes(event.about[0]?.why.kind);
        markFinishUnclear(run);
        // Only now is it known that this rest was no end.
        last.lost = Number(losesTime(run, last.state));
        return;
      case 'finished':
      case 'left-out':
      case 'taken-back':
        run.isLeftOut = event.event === 'left-out';
        if (event.event === 'finished') Object.assign(run, { ending: 'finished', hasBrokenOff: false });
        else if (event.event === 'taken-back') run.ending = null;
        this.updateLostTime(run, last, at, run.faultAt);
        return;
      case 'stop':
        run.isStopped = event.text.includes(`: ${TOLD_TO_STOP}`);
        return;
      case 'recovered':
      case 'unresolved': {
        const { faultAt } = run;
        Object.assign(run, { faultAt: null, hasBrokenOff: false });
        this.updateLostTime(run, last, at, faultAt);
        return;
      }
      case 'run':
        this.updateLostTime(run, last, at, run.faultAt);
        return;
      default:
        return;
    }
  }

  /** The time that a run worked, lost or was limited, up to `to` and while something was watching. */
  timeOf({ periods }: LoggedRun, what: 'worked' | 'lost' | 'limited', to: number, gaps: Interval[]): number {
    const shareOf = (period: StatePeriod): number =>
      what === 'limited' ? period.lost * Number(period.state === what) : period[what];
    return periods.reduce((sum, period) => sum + shareOf(period) * lengthOutside(until(period, to), gaps), 0);
  }

  views(to: number): Night['lanes'] {
    return this.all.map(({ id, name, periods }) => ({
      id,
      folder: name,
      spans: periods
        .filter((period) => Math.min(period.to, to) > period.from)
        .map((period) => {
          const { fromUtc, toUtc } = spanOf(until(period, to));
          return { fromUtc, toUtc, state: period.state, cause: period.cause, isLost: period.lost > 0.5 };
        }),
    }));
  }

  private runFor(id: string, sessionId: string, name: string, agent: LoggedRun['agent']): LoggedRun {
    const run = this.runs.get(id) ?? {
      id,
      name,
      agent,
      periods: [],
      runEvent: null,
      files: {},
      ending: null,
      isLeftOut: false,
      isStopped: false,
      hasBrokenOff: false,
      faultAt: null,
    };
    run.name = name;
    this.runs.set(id, run);
    this.bySession.set(sessionId, run);
    return run;
  }

  private begin(run: LoggedRun, at: number, { state, cause }: Pick<StatePeriod, 'state' | 'cause'>): void {
    const last = run.periods.at(-1);
    const from = Math.max(at, last?.from ?? this.from);
    if (last) last.to = from;
    const [worked, lost] = [Number(state === 'working'), Number(losesTime(run, state))];
    run.periods.push({ from, to: Infinity, state, cause, worked, lost });
    if (++this.periodCount > MOST_PERIODS + 2 * this.runs.size) this.mergeShortPeriods();
  }

  /** What was lost stays lost. But a rest that began after the fault did was never part of it. */
  private updateLostTime(run: LoggedRun, last: StatePeriod, at: number, faultAt: number | null): void {
    const lost = Number(losesTime(run, last.state));
    if (lost === last.lost) return;
    if (isRest(last.state) && isAfter(last.from, faultAt) && lost === 0) last.lost = 0;
    else this.begin(run, at, last);
  }

  private mergeShortPeriods(): void {
    for (; this.periodCount > MOST_PERIODS / 2 + 2 * this.runs.size; this.shortestKept *= 2) {
      for (const run of this.runs.values()) run.periods = withoutShorter(run.periods, this.shortestKept);
      this.periodCount = this.all.reduce((sum, { periods }) => sum + periods.length, 0);
    }
    this.shortestKept /= 2;
  }
}

export function isRest(state: SessionState): boolean {
  return state === 'idle' || state === 'exited';
}

/** A last session may sound finished, though the loop or the script around it broke off. */
function markFinishUnclear(run: LoggedRun): void {
  if (run.hasBrokenOff && run.ending === 'finished') run.ending = 'unclear';
}

/** Whether a span counts as lost time. Rest does only when it is a fault, and never after finishing. */
function losesTime({ ending, isLeftOut, faultAt }: LoggedRun, state: SessionState): boolean {
  if (isLeftOut || ending === 'finished' || state === 'working' || state === 'sleeping') return false;
  return faultAt !== null || !isRest(state);
}

function until(period: StatePeriod, to: number): Interval {
  return { from: Math.min(period.from, to), to: Math.min(period.to, to) };
}

function withoutShorter(periods: StatePeriod[], shortest: number): StatePeriod[] {
  const kept: StatePeriod[] = [];
  for (const period of periods) {
    const before = kept.at(-1);
    const length = period.to - period.from;
    if (!before || length >= shortest) {
      kept.push(period);
      continue;
    }
    const lengthBefore = before.to - before.from;
    for (const share of ['worked', 'lost'] as const)
      before[share] = (before[share] * lengthBefore + period[share] * length) / (lengthBefore + length || 1);
    before.to = period.to;
  }
  return kept;
}
