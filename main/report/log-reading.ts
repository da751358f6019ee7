import fs from 'node:fs';
import type { Night } from '../contract/night.ts';
import type { Policy } from '../core/policy.ts';
import { readLines, readPart } from '../sources/files/json-lines.ts';
import { recordsOn } from '../sources/files/json-records.ts';
import { Log, type LogLine } from '../storage/log.ts';
import { migrateLogLine } from '../storage/migrations/log.ts';
import { statOrNull } from '../system/files.ts';
import { NightLog, type OwnClock } from './night.ts';
import { isKnownEvent } from './words.ts';

export const NIGHTS_SHOWN = 30;
const SAMPLE = { every: 128 * 1024, size: 8 * 1024 };
const MISSION = /(?<="by":"\w+","mission":")[\dT:.-]+Z/g;
const UTC = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

export type LoggedNight = { log: NightLog; night: Night };

/** Sorts the log's lines into nights, and keeps the last few. */
export class NightLogs {
  private readonly byMission = new Map<string, NightLog>();
  private open: NightLog | undefined;
  private lastMission: string | undefined;

  constructor(private readonly most = NIGHTS_SHOWN) {}

  add(line: LogLine): void {
    const { mission, events } = line;
    this.lastMission = mission;
    if (mission) {
      this.open = this.byMission.get(mission) ?? new NightLog(mission, line);
      this.byMission.set(mission, this.open);
      const [oldest = ''] = this.byMission.keys();
      if (this.byMission.size > this.most) this.byMission.delete(oldest);
    }
    // The line that ends a mission is written when none is armed any more.
    if (mission || events?.some(({ event }) => event === 'mission-ended')) this.open?.add(line);
  }

  /** Newest first. */
  tell(now: number, ownClock?: OwnClock, hosts: Policy['hosts'] = []): LoggedNight[] {
    return [...this.byMission]
      .reverse()
      .map(([mission, log]) => ({ log, night: log.tell(mission === this.lastMission ? now : null, ownClock, hosts) }));
  }
}

/** Hands over the lines of at least the last `nights` nights, in bounded memory. Yields between chunks. */
export function* readLog(home: string, nights: number, onLine: (line: LogLine) => void): Generator<void> {
  const onText = (text: string): void => {
    // Foreign lines, such as the PowerShell tool's, are skipped, and so are events of a later release.
    for (const line of recordsOn(text).filter(isLogLine)) {
      migrateLogLine(line);
      line.events &&= line.events.filter(isKnownEvent);
      onLine(line);
    }
  };
  const parts = partsHolding(new Log(home).files(), nights);
  // The newest is opened first, as it may be rotated while the others are being read.
  const newest = openOrNull(parts.at(-1)?.path);
  try {
    for (const { path, offset } of parts.slice(0, -1)) {
      const file = openOrNull(path);
      try {
        yield* readFrom(file, offset, onText);
      } finally {
        if (file !== null) fs.closeSync(file);
      }
    }
    yield* readFrom(newest, parts.at(-1)?.offset ?? 0, onText);
  } finally {
    if (newest !== null) fs.closeSync(newest);
  }
}

/** Samples the log backwards until it has seen one night too many. A night that it misses only makes it go further. */
function partsHolding(paths: string[], nights: number): { path: string; offset: number }[] {
  const parts: { path: string; offset: number }[] = [];
  const missions = new Set<string>();
  for (const path of paths.toReversed()) {
    let offset = statOrNull(path)?.size ?? 0;
    while (offset > 0 && missions.size <= nights) {
      offset = Math.max(0, offset - SAMPLE.every);
      for (const [mission] of readPart(path, offset, offset + SAMPLE.size).matchAll(MISSION)) missions.add(mission);
    }
    parts.unshift({ path, offset });
    if (missions.size > nights) break;
  }
  return parts;
}

function* readFrom(file: number | null, offset: number, onText: (text: string) => void): Generator<void> {
  if (file !== null) onText(yield* readLines(file, { offset, skipping: offset > 0 }, fs.fstatSync(file).size, onText));
}

function openOrNull(path: string | undefined): number | null {
  try {
    return path !== undefined && statOrNull(path)?.isFile() ? fs.openSync(path, 'r') : null;
  } catch {
    return null;
  }
}

/** Whether a value is a log line. It is checked by hand, as a schema would copy each of a million lines. */
function isLogLine(record: unknown): record is LogLine {
  const { timeUtc, outcome, reason, by, mission, expiresUtc, events } = record as Record<string, unknown>;
  const isUtc = (text: unknown): boolean => typeof text === 'string' && UTC.test(text) && Date.parse(text) > 0;
  return (
    isUtc(timeUtc) &&
    [outcome, reason, by].every((text) => typeof text === 'string') &&
    [mission, expiresUtc].every((text) => text === undefined || isUtc(text)) &&
    (events === undefined || Array.isArray(events))
  );
}
