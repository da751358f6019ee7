import fs from 'node:fs';
import path from 'node:path';
import { errorCode, listOrEmpty, pathsIn, removeQuietly, statOrNull } from '../system/files.ts';

// The two folders through which the hook and the engine talk. The hook's bundle holds this file, so it imports little.

/** The spool keeps the latest event of each kind for each session, and this many files in all. */
const SPOOL_FILES = 400;
/** A nudge that comes late could land in the middle of other work. */
const LIFE_MS = { nudge: 30_000, note: 86_400_000, subagent: 3_600_000 };

/** A `subagent` message goes to the next one whose call fails, or else to its parent. Only the rewake entry takes a `nudge`. */
export type MessageKind = keyof typeof LIFE_MS;

/** Nothing here is transcript text. */
export interface SpooledEvent {
  event: string;
  at: number;
  /** Its kind of error, notification, start or end. */
  detail?: string | undefined;
  tool?: string | undefined;
  tmuxSocket?: string | undefined;
  /** These three are for a client that keeps no such record of itself. */
  isHeadless?: boolean | undefined;
  pid?: number | undefined;
  pane?: string | undefined;
}

/** Whether a session's id is safe as a file's name. */
export function isSafeName(name: unknown): name is string {
  return typeof name === 'string' && /^[\w-]{1,100}$/.test(name);
}

export function spoolFolder(home: string): string {
  return path.join(home, 'spool');
}

export function spoolFile(home: string, sessionId: string, event: string): string {
  return path.join(spoolFolder(home), `${sessionId}.${event}.json`);
}

export function spool(home: string, sessionId: string, event: SpooledEvent): void {
  const file = spoolFile(home, sessionId, event.event);
  const isNew = !fs.existsSync(file);
  writeWhole(file, JSON.stringify(event));
  const files = isNew ? pathsIn(spoolFolder(home)) : [];
  if (files.length <= SPOOL_FILES) return;
  const dated = files.map((old) => ({ old, at: statOrNull(old)?.mtimeMs ?? 0 }));
  for (const { old } of dated.sort((a, b) => b.at - a.at).slice(SPOOL_FILES * 0.75)) removeQuietly(old);
}

/** Returns the file, which is gone once a hook has claimed it. */
export function leaveMessage(home: string, sessionId: string, kind: MessageKind, text: string): string {
  if (!isSafeName(sessionId)) throw new Error("the session's id cannot name a file");
  const folder = path.join(home, 'outbox');
  for (const name of listOrEmpty(folder)) {
    if (Date.now() - Number(name.split('.')[1]) > LIFE_MS.note) removeQuietly(path.join(folder, name));
  }
  const file = path.join(folder, `${sessionId}.${Date.now()}.${process.hrtime.bigint()}.${kind}`);
  writeWhole(file, text);
  return file;
}

/** The ids of the sessions for which a message waits. */
export function addressees(home: string): string[] {
  return listOrEmpty(path.join(home, 'outbox')).map((name) => name.slice(0, name.indexOf('.')));
}

/** Takes a session's messages, oldest first, as far as they fit. Each goes to one claimant only. */
export function claimMessages(home: string, sessionId: string, kinds: MessageKind[], room: number): string[] {
  const folder = path.join(home, 'outbox');
  const texts: string[] = [];
  for (const name of listOrEmpty(folder).sort()) {
    const [owner, at, , ending] = name.split('.');
    const kind = kinds.find((wanted) => name.endsWith(wanted) && wanted === ending);
    if (owner !== sessionId || !kind) continue;
    try {
      const text = fs.readFileSync(path.join(folder, name), 'utf8').slice(0, room);
      if ([...texts, text].join('\n\n').length > room) break;
      if (withdrawMessage(path.join(folder, name)) && Date.now() - Number(at) < LIFE_MS[kind]) texts.push(text);
    } catch {
      // Another hook has it.
    }
  }
  return texts;
}

/** False if another process has taken it first. */
export function withdrawMessage(file: string): boolean {
  // On Windows two processes can both succeed in deleting a file, but only one in creating it.
  const claim = `${file}.claim`;
  try {
    fs.writeFileSync(claim, '', { flag: 'wx' });
  } catch (error) {
    // A full disk must not keep a message from being taken back.
    if (errorCode(error) === 'EEXIST') return false;
  }
  try {
    fs.unlinkSync(file);
    return true;
  } catch {
    return false;
  } finally {
    removeQuietly(claim);
  }
}

export function writeWhole(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(draft, text, { mode: 0o600 });
  fs.renameSync(draft, file);
}
