import { isAfter, SECOND } from '../base/time.ts';
import type { Night } from '../contract/night.ts';
import type { FaultCause } from '../core/model/fault-cause.ts';
import type { LogEvent, RunSources } from '../core/model/log-events.ts';
import { TOLD_TO_STOP } from '../core/remedies/stops.ts';
import type { Cause, SessionState } from '../core/session/facts.ts';
import type { Ending } from '../core/session/wording.ts';
import { type Interval, lengthOutside, spanOf } from './intervals.ts';

/** Over all the lanes of a night. A plot cannot show more, so beyond it the shortest are drawn as part of the one before. */
const MOST_STAYS = 600;

const BROKE_OFF: (FaultCause['kind'] | undefined)[] = ['loop-stopped', 'exit'];

type EventOf<Name extends LogEvent['event']> = Extract<LogEvent, { event: Name }>;

/** A time in one state. `worked` and `lost` are shares of it, which are whole unless it has taken shorter ones in. */
interface Stay extends Interval {
  state: SessionState;
  cause: Cause | null;
  worked: number;
  lost: number;
}

/** A run, with all its sessions. */
export interface Lane {
  id: string;
  name: string;
  /** The last has no end yet. */
  stays: Stay[];
  agent: EventOf<'session'>['agent'];
  /** What the log last said of where it works. */
  run: EventOf<'run'> | null;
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
export class Lanes {
  private readonly lanes = new Map<string, Lane>();
  private readonly bySession = new Map<string, Lane>();
  private stayCount = 0;
  private shortestKept = SECOND;

  constructor(private readonly from: number) {}

  get all(): Lane[] {
    return [...this.lanes.values()];
  }

  get(key: string): Lane | undefined {
    return this.lanes.get(key);
  }

  of(sessionId: string | null): Lane | undefined {
    return this.bySession.get(sessionId ?? '');
  }

  add(event: LogEvent, at: number): void {
    if (event.event === 'session') {
      const lane = this.laneFor(event.lane, event.id, event.folder, event.agent);
      // A stall is only recognised some time after it began.
      const since = event.sinceUtc ? Date.parse(event.sinceUtc) : null;
      this.begin(lane, since !== null && isAfter(at, since) ? since : at, event);
    } else if (event.event === 'run') {
      const lane = this.laneFor(event.lane, event.id, event.name, event.agent);
      Object.assign(lane.files, event.files);
      Object.assign(lane, { run: event, agent: event.agent, ending: event.ending });
      markFinishUnclear(lane);
    }
    const lane = 'id' in event ? this.of(event.id) : undefined;
    const last = lane?.stays.at(-1);
    if (!lane || !last) return;
    switch (event.event) {
      case 'fault':
        lane.faultAt = at;
        lane.hasBrokenOff = BROKE_OFF.includes(event.about[0]?.why.kind);
        markFinishUnclear(lane);
        // Only now is it known that this rest was no end.
        last.lost = Number(losesTime(lane, last.state));
        return;
      case 'finished':
      case 'left-out':
      case 'taken-back':
        lane.isLeftOut = event.event === 'left-out';
        if (event.event === 'finished') Object.assign(lane, { ending: 'finished', hasBrokenOff: false });
        else if (event.event === 'taken-back') lane.ending = null;
        this.updateLostTime(lane, last, at, lane.faultAt);
        return;
      case 'stop':
        lane.isStopped = event.text.includes(`: ${TOLD_TO_STOP}`);
        return;
      case 'recovered':
      case 'unresolved': {
        const { faultAt } = lane;
        Object.assign(lane, { faultAt: null, hasBrokenOff: false });
        this.updateLostTime(lane, last, at, faultAt);
        return;
      }
      case 'run':
        this.updateLostTime(lane, last, at, lane.faultAt);
        return;
      default:
        return;
    }
  }

  /** The time that a lane worked, lost or was limited, up to `to` and while something was watching. */
  timeOf({ stays }: Lane, what: 'worked' | 'lost' | 'limited', to: number, gaps: Interval[]): number {
    const shareOf = (stay: Stay): number => (what === 'limited' ? stay.lost * Number(stay.state === what) : stay[what]);
    return stays.reduce((sum, stay) => sum + shareOf(stay) * lengthOutside(until(stay, to), gaps), 0);
  }

  views(to: number): Night['lanes'] {
    return this.all.map(({ id, name, stays }) => ({
      id,
      folder: name,
      spans: stays
        .filter((stay) => Math.min(stay.to, to) > stay.from)
        .map((stay) => {
          const { fromUtc, toUtc } = spanOf(until(stay, to));
          return { fromUtc, toUtc, state: stay.state, cause: stay.cause, isLost: stay.lost > 0.5 };
        }),
    }));
  }

  private laneFor(id: string, sessionId: string, name: string, agent: Lane['agent']): Lane {
    const lane = this.lanes.get(id) ?? {
      id,
      name,
      agent,
      stays: [],
      run: null,
      files: {},
      ending: null,
      isLeftOut: false,
      isStopped: false,
      hasBrokenOff: false,
      faultAt: null,
    };
    lane.name = name;
    this.lanes.set(id, lane);
    this.bySession.set(sessionId, lane);
    return lane;
  }

  private begin(lane: Lane, at: number, { state, cause }: Pick<Stay, 'state' | 'cause'>): void {
    const last = lane.stays.at(-1);
    const from = Math.max(at, last?.from ?? this.from);
    if (last) last.to = from;
    const [worked, lost] = [Number(state === 'working'), Number(losesTime(lane, state))];
    lane.stays.push({ from, to: Infinity, state, cause, worked, lost });
    if (++this.stayCount > MOST_STAYS + 2 * this.lanes.size) this.mergeShortStays();
  }

  /** What was lost stays lost. But a rest that began after the fault did was never part of it. */
  private updateLostTime(lane: Lane, last: Stay, at: number, faultAt: number | null): void {
    const lost = Number(losesTime(lane, last.state));
    if (lost === last.lost) return;
    if (isRest(last.state) && isAfter(last.from, faultAt) && lost === 0) last.lost = 0;
    else this.begin(lane, at, last);
  }

  private mergeShortStays(): void {
    for (; this.stayCount > MOST_STAYS / 2 + 2 * this.lanes.size; this.shortestKept *= 2) {
      for (const lane of this.lanes.values()) lane.stays = withoutShorter(lane.stays, this.shortestKept);
      this.stayCount = this.all.reduce((sum, { stays }) => sum + stays.length, 0);
    }
    this.shortestKept /= 2;
  }
}

export function isRest(state: SessionState): boolean {
  return state === 'idle' || state === 'exited';
}

/** A last session may sound finished, though the loop or the script around it broke off. */
function markFinishUnclear(lane: Lane): void {
  if (lane.hasBrokenOff && lane.ending === 'finished') lane.ending = 'unclear';
}

/** Whether a span counts as lost time. Rest does only when it is a fault, and never after finishing. */
function losesTime({ ending, isLeftOut, faultAt }: Lane, state: SessionState): boolean {
  if (isLeftOut || ending === 'finished' || state === 'working' || state === 'sleeping') return false;
  return faultAt !== null || !isRest(state);
}

function until(stay: Stay, to: number): Interval {
  return { from: Math.min(stay.from, to), to: Math.min(stay.to, to) };
}

function withoutShorter(stays: Stay[], shortest: number): Stay[] {
  const kept: Stay[] = [];
  for (const stay of stays) {
    const before = kept.at(-1);
    const length = stay.to - stay.from;
    if (!before || length >= shortest) {
      kept.push(stay);
      continue;
    }
    const lengthBefore = before.to - before.from;
    for (const share of ['worked', 'lost'] as const)
      before[share] = (before[share] * lengthBefore + stay[share] * length) / (lengthBefore + length || 1);
    before.to = stay.to;
  }
  return kept;
}
