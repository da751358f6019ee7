import { dollarText, plainLine } from '../base/text.ts';
import { clockText, durationText, utcText } from '../base/time.ts';
import type { Readiness, Snapshot } from '../contract.ts';
import { pagingLine } from '../engine/paging-line.ts';

/** Everything printed may hold untrusted text. */
export function printable(line: string): string {
  return `${/^ */.exec(line)?.[0]}${plainLine(line, 2000)}\n`;
}

export function say(...lines: string[]): void {
  for (const line of lines) process.stdout.write(printable(line));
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
  const pages = snapshot.snoozedUntilUtc
    ? `${pagingLine(snapshot, (time) => clock(utcText(time)))}.`
    : paging
      ? `Paging starts ${inWindow ? 'now' : `at ${clock(paging.startsUtc)}`} and ends at ${clock(paging.endsUtc)}.`
      : 'It ends before the paging hours, so nothing will page.';
  const { budgetUsd, spentUsd } = mission;
  const budget =
    budgetUsd === null
      ? []
      : [`Its budget is ${dollarText(budgetUsd)}, of which about ${dollarText(spentUsd ?? 0)} is spent.`];
  return [`Armed: ${plainLine(mission.name)}, until ${clock(mission.expiresUtc)}.`, pages, ...budget];
}

export function runLines(runs: Snapshot['runs']): string[] {
  const width = Math.max(0, ...runs.map(({ name }) => name.length));
  const namesAgent = runs.some(({ agent }) => agent !== runs[0]?.agent);
  return runs.flatMap(({ sessionId, name, agentName, sessionCount, description, lastProgressUtc, role, request }) => {
    const notes = [
      namesAgent && agentName,
      sessionCount > 1 && `${sessionCount} sessions`,
      lastProgressUtc
        ? `last progress ${durationText(Date.now() - Date.parse(lastProgressUtc))} ago`
        : 'no progress yet',
      role !== 'outside' && role.replace('-', ' '),
    ];
    const label = `${sessionId.slice(0, 8).padEnd(8)}  ${`${name}:`.padEnd(width + 1)}`;
    const asked = request?.text.split('\n').map((line) => `    | ${line}`) ?? [];
    return [`  ${label} ${description} (${notes.filter(Boolean).join(', ')})`, ...asked];
  });
}

const MARKS: Record<Readiness['status'], string> = { ok: 'ok  ', warn: 'warn', fail: 'FAIL' };

export function readinessLines(list: Omit<Readiness, 'id'>[]): string[] {
  return list.flatMap(({ status, text, fix }) => [`  ${MARKS[status]}  ${text}`, ...(fix ? [`        ${fix}`] : [])]);
}
