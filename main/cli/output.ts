import type { Readiness, Snapshot } from '../contract.ts';
import { plainLine } from '../core/text.ts';
import { clockText, durationText } from '../core/time.ts';

/** Everything printed may hold untrusted text. */
export function say(...lines: string[]): void {
  for (const line of lines) console.log(`${/^ */.exec(line)?.[0]}${plainLine(line, 2000)}`);
}

export function warn(...lines: string[]): void {
  for (const line of lines) console.error(plainLine(line, 2000));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value));
}

export function clockIn({ timeZone }: Pick<Snapshot, 'timeZone'>): (utc: string) => string {
  return (utc) => clockText(Date.parse(utc), Date.now(), timeZone ?? undefined);
}

export function missionLines(snapshot: Snapshot): string[] {
  const { mission, paging, inWindow } = snapshot;
  const clock = clockIn(snapshot);
  if (!mission) return ['Not armed.'];
  const pages = paging
    ? `Paging starts ${inWindow ? 'now' : `at ${clock(paging.startsUtc)}`} and ends at ${clock(paging.endsUtc)}.`
    : 'It ends before the window opens, so nothing will page.';
  return [`Armed: ${plainLine(mission.name)}, until ${clock(mission.expiresUtc)}.`, pages];
}

export function sessionLines(sessions: Snapshot['sessions']): string[] {
  const width = Math.max(0, ...sessions.map(({ folder }) => folder.length));
  return sessions.map(({ id, folder, description, lastProgressUtc, role }) => {
    const progress = lastProgressUtc
      ? `last progress ${durationText(Date.now() - Date.parse(lastProgressUtc))} ago`
      : 'no progress yet';
    const part = role === 'outside' ? '' : `, ${role.replace('-', ' ')}`;
    return `  ${id.slice(0, 8).padEnd(8)}  ${`${folder}:`.padEnd(width + 1)} ${description} (${progress}${part})`;
  });
}

const MARKS: Record<Readiness['status'], string> = { ok: 'ok  ', warn: 'warn', fail: 'FAIL' };

export function readinessLines(list: Readiness[]): string[] {
  return list.flatMap(({ status, text, fix }) => [`  ${MARKS[status]}  ${text}`, ...(fix ? [`        ${fix}`] : [])]);
}
