import type { Night, Span, StateSpan } from '../contract.ts';
import type { LogEvent } from '../core/pass.ts';
import type { SessionState } from '../core/session.ts';
import { isAfter, MINUTE, utcText } from '../core/time.ts';
import type { LogLine } from '../storage/log.ts';
import { describeEvent, explainPaging, pagesTaken } from './words.ts';

/** A running engine writes every quarter of an hour, so a longer silence means that nothing was watching. */
const UNWATCHED_AFTER = 20 * MINUTE;
const NIGHTS_SHOWN = 30;
const MARKED: Partial<Record<string, Night['marks'][number]['kind']>> = {
  page: 'page',
  acknowledged: 'ack',
  snoozed: 'ack',
  nudge: 'nudge',
  drift: 'note',
  stuck: 'note',
};

interface Interval {
  from: number;
  to: number;
}

type DatedEvent = LogEvent & { at: number };

/** Each mission in the log as a night, newest first. */
export function nightsIn(lines: LogLine[], now: number): Night[] {
  const byMission = new Map<string, LogLine[]>();
  let open: LogLine[] | undefined;
  for (const line of lines) {
    // The line that ends a mission is written when none is armed any more.
    const ends = line.events?.some(({ event }) => event === 'mission-ended');
    if (line.mission) {
      open = byMission.get(line.mission) ?? [];
      byMission.set(line.mission, open);
    }
    if (line.mission || ends) open?.push(line);
  }
  const missions = [...byMission].slice(-NIGHTS_SHOWN);
  const isArmedStill = (own: LogLine[]): boolean => own.at(-1)?.mission === lines.at(-1)?.mission && own === open;
  return missions.map(([startedUtc, own]) => nightOf(startedUtc, own, isArmedStill(own) ? now : null)).reverse();
}

function nightOf(startedUtc: string, lines: LogLine[], now: number | null): Night {
  const events = lines.flatMap(({ timeUtc, events = [] }) =>
    events.map((event) => ({ ...event, at: Date.parse(timeUtc) })),
  );
  const { mission, expiresUtc } = lines.at(-1) ?? {};
  // A mission also runs out when nothing is there to log it.
  const expiry =
    expiresUtc && now !== null && Date.parse(expiresUtc) <= now
      ? { why: 'expired' as const, endedUtc: expiresUtc }
      : undefined;
  const ending = mission ? expiry : events.findLast((event) => event.event === 'mission-ended');
  const lastAt = Date.parse(lines.at(-1)?.timeUtc ?? startedUtc);
  const from = Math.min(Date.parse(startedUtc), Date.parse(lines[0]?.timeUtc ?? startedUtc));
  const to = Math.max(from, ending ? Date.parse(ending.endedUtc) : (now ?? lastAt));

  const watched = lines.filter(({ by }) => by !== 'command').map(({ timeUtc }) => Math.min(Date.parse(timeUtc), to));
  const lastLooks = events.flatMap((event) => (event.event === 'gap' ? [Date.parse(event.fromUtc)] : []));
  const gaps = between([from, ...[...watched, ...lastLooks].sort((a, b) => a - b), to]).filter(
    (gap) => gap.to - gap.from > UNWATCHED_AFTER,
  );
  const windows = between([...lines.map(({ timeUtc }) => Math.min(Date.parse(timeUtc), to)), to]).filter(
    (_, index) => lines[index]?.inWindow,
  );
  const lanes = lanesOf(events, { from, to });
  const timeIn = (isCounted: (stay: Stay) => boolean): number =>
    lanes.flatMap(({ stays }) => stays.filter(isCounted)).reduce((sum, stay) => sum + watchedPart(stay, gaps), 0);

  const told = events.filter(({ event }) => event !== 'session' && event !== 'superseded' && event !== 'notice');
  const night = {
    name: events.findLast((event) => event.event === 'armed')?.mission ?? 'Mission',
    startedUtc: utcText(from),
    endedUtc: utcText(to),
    ending: ending?.why ?? (now === null ? ('unknown' as const) : null),
    workedMinutes: Math.round(timeIn(({ state }) => state === 'working') / MINUTE),
    lostMinutes: Math.round(timeIn(({ isLost }) => isLost) / MINUTE),
    pages: pagesTaken(events).length,
    windows: joined(windows).map(spanOf),
    gaps: gaps.map(spanOf),
    lanes: lanes.map(({ id, folder, stays }) => ({ id, folder, spans: stays.map(stateSpanOf) })),
    marks: told.flatMap((event) => {
      const kind = MARKED[event.event];
      return kind ? [{ kind, utc: utcText(event.at), text: describeEvent(event) }] : [];
    }),
    story: told.map((event) => ({ utc: utcText(event.at), text: describeEvent(event) })),
  };
  return {
    ...night,
    explanation: explainPaging(
      lines,
      events,
      gaps.reduce((sum, gap) => sum + gap.to - gap.from, 0),
    ),
  };
}

interface Stay extends Interval, Pick<StateSpan, 'state' | 'cause'> {
  isLost: boolean;
}

/** A session and its successors share a lane. */
function lanesOf(events: DatedEvent[], night: Interval): { id: string; folder: string; stays: Stay[] }[] {
  const lanes = new Map<string, { id: string; folder: string; stays: Stay[] }>();
  const laneOfSession = new Map<string, string>();
  const excused = new Set<string>();
  const begin = (stays: Stay[], at: number, next: Omit<Stay, 'from' | 'to'>): void => {
    const last = stays.at(-1);
    const from = Math.min(Math.max(at, last?.from ?? night.from), night.to);
    if (last) last.to = from;
    stays.push({ ...next, from, to: night.to });
  };

  for (const event of events) {
    if (event.event === 'session') {
      const lane = lanes.get(event.lane) ?? { id: event.lane, folder: event.folder, stays: [] };
      lanes.set(lane.id, lane);
      laneOfSession.set(event.id, lane.id);
      const hasWorked = lane.stays.some(({ state }) => state === 'working');
      // A stall is only recognised some time after it began.
      const since = event.sinceUtc ? Date.parse(event.sinceUtc) : null;
      const isLost = !excused.has(event.id) && losesTime(event.state, hasWorked);
      begin(lane.stays, since !== null && isAfter(event.at, since) ? since : event.at, {
        state: event.state,
        cause: event.cause,
        isLost,
      });
    } else if (event.event === 'finished' || event.event === 'left-out') {
      excused.add(event.id);
      const stays = lanes.get(laneOfSession.get(event.id) ?? '')?.stays ?? [];
      const last = stays.at(-1);
      if (last?.isLost) begin(stays, event.at, { ...last, isLost: false });
    } else if (event.event === 'taken-back') {
      excused.delete(event.id);
    }
  }
  return [...lanes.values()].map((lane) => ({ ...lane, stays: lane.stays.filter(({ from, to }) => to > from) }));
}

function losesTime(state: SessionState, hasWorked: boolean): boolean {
  return state === 'idle' || state === 'exited' ? hasWorked : state !== 'working' && state !== 'sleeping';
}

function between(times: number[]): Interval[] {
  return times.slice(1).map((to, index) => ({ from: times[index] ?? to, to }));
}

function joined(intervals: Interval[]): Interval[] {
  const result: Interval[] = [];
  for (const interval of intervals) {
    const last = result.at(-1);
    if (last && last.to >= interval.from) last.to = Math.max(last.to, interval.to);
    else if (interval.to > interval.from) result.push({ ...interval });
  }
  return result;
}

function watchedPart({ from, to }: Interval, gaps: Interval[]): number {
  return gaps.reduce((rest, gap) => rest - Math.max(0, Math.min(to, gap.to) - Math.max(from, gap.from)), to - from);
}

function spanOf({ from, to }: Interval): Span {
  return { fromUtc: utcText(from), toUtc: utcText(to) };
}

function stateSpanOf(stay: Stay): StateSpan {
  return { ...spanOf(stay), state: stay.state, cause: stay.cause };
}
