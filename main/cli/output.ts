import { dollarText, plainLine } from '../base/text.ts';
import { clockText, utcText, zoneName } from '../base/time.ts';
import type { Readiness } from '../contract/readiness.ts';
import type { Snapshot } from '../contract/snapshot.ts';
import { pagingLine } from '../views/paging-line.ts';

/** A line made safe to print, as any may hold untrusted text. */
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
  const { mission, plan } = snapshot;
  if (!mission) return ['Not armed.'];
  const { name, expiresUtc, budgetUsd, spentUsd } = mission;
  const lines = [`Armed: ${plainLine(name)}, until ${clockIn(snapshot)(expiresUtc)}.`, whenItPages(snapshot)];
  if (mission.plan)
    lines.push(
      plan
        ? `Ticked in ${mission.plan}: ${plan.done} of ${plan.total}. The agent must tick each box, as a run with an open one has not finished.`
        : `The plan ${mission.plan} cannot be used.`,
    );
  if (budgetUsd !== null)
    lines.push(`Its budget is ${dollarText(budgetUsd)}, of which about ${dollarText(spentUsd ?? 0)} is spent.`);
  if (mission.quiet) lines.push('All work is finished. New work will be watched.');
  return lines;
}

function whenItPages(snapshot: Snapshot): string {
  const { paging, inWindow } = snapshot;
  const clock = clockIn(snapshot);
  const zone = `(${zoneName(snapshot.timeZone)})`;
  if (snapshot.snoozedUntilUtc) return `${pagingLine(snapshot, (time) => clock(utcText(time)))} ${zone}.`;
  if (!paging) return `It ends before the paging hours ${zone}, so nothing will page.`;
  return `Paging starts only if something goes wrong, from ${inWindow ? 'now' : clock(paging.startsUtc)} until ${clock(paging.endsUtc)} ${zone}.`;
}

const MARKS: Record<Readiness['status'], string> = { ok: 'ok  ', warn: 'warn', fail: 'FAIL' };

export function readinessLines(list: Omit<Readiness, 'id'>[]): string[] {
  return list.flatMap(({ status, text, fix }) => [`  ${MARKS[status]}  ${text}`, ...(fix ? [`        ${fix}`] : [])]);
}
