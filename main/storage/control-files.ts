import fs from 'node:fs';
import path from 'node:path';
import type { LoopIdentity } from '../core/model/effects.ts';
import { STOP_MARK } from '../core/session/nudge-text.ts';
import { pathsIn, readJsonOrNull, removeQuietly } from '../system/files.ts';
import { isSafeName, withdrawMessage, writeWhole } from './hook-files.ts';

// Briefings and stops, which lie here until a hook or an extension reads them. Each has an end of its own, so that
// none depends on a living watchdog to lift it. The hook's bundle holds this file, so it imports little.

interface Briefing {
  text: string;
  until: number;
}

export interface StopRecord {
  sessionId: string;
  loop: LoopIdentity | null;
  /** The mission's end. */
  until: number;
  /** Its script was suspended, as no hook could hold its rounds. */
  isSuspended?: boolean;
}

const briefingFolder = (home: string): string => path.join(home, 'briefings');
const briefingFile = (home: string, sessionId: string): string => path.join(briefingFolder(home), `${sessionId}.json`);
const stopFolder = (home: string): string => path.join(home, 'stops');

export function leaveBriefing(home: string, sessionId: string, briefing: Briefing): void {
  if (!isSafeName(sessionId)) throw new Error("the session's id cannot name a file");
  writeWhole(briefingFile(home, sessionId), JSON.stringify(briefing));
}

export function readBriefing(home: string, sessionId: string): string | null {
  const briefing = readJsonOrNull(briefingFile(home, sessionId)) as Briefing | null;
  return briefing && Date.now() < briefing.until ? briefing.text : null;
}

/** For a client that keeps what it is told. Only one claimant gets it. */
export function claimBriefing(home: string, sessionId: string): string | null {
  const text = readBriefing(home, sessionId);
  return text && withdrawMessage(briefingFile(home, sessionId)) ? text : null;
}

export function moveBriefings(home: string, until: number): void {
  for (const file of pathsIn(briefingFolder(home), '.json')) {
    const briefing = readJsonOrNull(file) as Briefing | null;
    if (briefing) writeWhole(file, JSON.stringify({ ...briefing, until }));
  }
}

export function removeBriefings(home: string): void {
  for (const file of pathsIn(briefingFolder(home))) removeQuietly(file);
}

/** `name` stands for the run, and is safe in a path. */
export function writeStop(home: string, name: string, stop: StopRecord): void {
  writeWhole(path.join(stopFolder(home), `${name}.json`), JSON.stringify(stop));
}

export function removeStop(home: string, name: string): void {
  fs.rmSync(path.join(stopFolder(home), `${name}.json`), { force: true });
}

/** By name, those past their end too. */
export function readStops(home: string): Map<string, StopRecord> {
  const stops = new Map<string, StopRecord>();
  for (const file of pathsIn(stopFolder(home), '.json')) {
    const stop = readJsonOrNull(file) as StopRecord | null;
    if (stop) stops.set(path.basename(file, '.json'), stop);
  }
  return stops;
}

/** What to tell the client of a session that is stopped, or null. Parsers know it again by its first words. */
export function stopReason(home: string, sessionId: string): string | null {
  const isStopped = [...readStops(home).values()].some(
    (stop) => stop.sessionId === sessionId && Date.now() < stop.until,
  );
  return isStopped ? stoppedText(sessionId) : null;
}

export function stoppedText(sessionId: string): string {
  return `${STOP_MARK}. To let it go on, run: session-watchdog answer ${sessionId}`;
}
