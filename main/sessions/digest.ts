import { type Activity, emptyActivity, fold, noLaterThan, type SessionEvent } from '../core/activity.ts';
import { MINUTE } from '../core/time.ts';
import { recordsOn } from './json-lines.ts';
import type { AgentReader } from './reader.ts';

/** A transcript so far, summed up. */
export interface Digest {
  own: Activity;
  /** The oldest clients write a subagent's records into its parent's file. */
  subagent: Activity;
  sessionId: string | null;
  cwd: string | null;
  title: string | null;
  firstAt: number | null;
  lastAt: number | null;
  /** The last dated record was from the future. */
  isAhead: boolean;
  lines: number;
  knownRecords: number;
  results: number;
}

/** How records are dated. None is later than `ceiling`, and one beyond `incredible` takes its predecessor's time. */
export interface Dating {
  ceiling: number;
  incredible: number;
}

/** How far another machine's clock may run ahead of ours and still be believed. */
const CLOCK_SKEW = 15 * MINUTE;

export function datingFor(modifiedAt: number, now: number): Dating {
  return {
    // `now` was taken a moment before the file was looked at, so a record may fairly be a little later.
    ceiling: Math.round(Math.min(modifiedAt, now + MINUTE)),
    incredible: modifiedAt > now + CLOCK_SKEW ? now + CLOCK_SKEW : Infinity,
  };
}

export function emptyDigest(): Digest {
  const unknown = { sessionId: null, cwd: null, title: null, firstAt: null, lastAt: null };
  const counts = { lines: 0, knownRecords: 0, results: 0 };
  return { ...unknown, ...counts, own: emptyActivity(), subagent: emptyActivity(), isAhead: false };
}

export function digestLine(digest: Digest, line: string, reader: AgentReader, dating: Dating): void {
  if (line.trim() !== '') digest.lines += 1;
  for (const value of recordsOn(line)) {
    const record = parseSafely(reader, value);
    if (!record) continue;
    digest.knownRecords += 1;
    digest.sessionId = record.sessionId ?? digest.sessionId;
    digest.cwd ??= record.cwd;
    digest.title = record.title ?? digest.title;

    const isCredible = record.at !== null && record.at <= dating.incredible;
    const at = Math.min((isCredible ? record.at : digest.lastAt) ?? dating.ceiling, dating.ceiling);
    if (isCredible) {
      digest.firstAt ??= at;
      digest.lastAt = at;
    }
    if (record.at !== null) settleFuture(digest, record.at, dating);
    const side = record.bySubagent ? 'subagent' : 'own';
    for (const event of record.events) {
      if (event.type === 'result') digest.results += 1;
      digest[side] = fold(digest[side], { ...event, at, stamp: record.at ?? at } as SessionEvent);
    }
  }
}

/** A record from the future was written before the next one. Dated by the mtime alone, every write would renew it. */
function settleFuture(digest: Digest, recordAt: number, { ceiling }: Dating): void {
  const wasAhead = digest.isAhead;
  digest.isAhead = recordAt > ceiling + CLOCK_SKEW;
  if (!wasAhead || digest.isAhead) return;
  digest.own = noLaterThan(digest.own, recordAt);
  digest.subagent = noLaterThan(digest.subagent, recordAt);
}

/** Whether reading further back could change nothing that matters: there is progress, and no loop reaches the start. */
export function isSettled({ own, subagent, results }: Digest, isSubagentFile: boolean): boolean {
  const { progressAt, repeats } = isSubagentFile && own.progressAt === null ? subagent : own;
  return progressAt !== null && (repeats === null || repeats.count < results);
}

export function parseSafely(reader: AgentReader, value: unknown): ReturnType<AgentReader['parseRecord']> {
  try {
    return reader.parseRecord(value);
  } catch {
    // Input nested too deeply to write out again, say. One record must not cost the transcript.
    return null;
  }
}
