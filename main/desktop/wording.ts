import type { Condition, Night, Preferences, Snapshot } from '../contract.ts';
import { plainLine } from '../core/text.ts';
import { clockText } from '../core/time.ts';

export function usesHour12(clock: Preferences['clock'], locale: string): boolean {
  if (clock !== 'system') return clock === '12-hour';
  return Intl.DateTimeFormat(locale, { hour: 'numeric' }).resolvedOptions().hour12 ?? false;
}

/** Reasons are written once, on the 24-hour clock, for the log and the pagers too. */
export function onOwnClock(text: string, hour12: boolean): string {
  if (!hour12) return text;
  return text.replace(
    /(?<=^|\s)([01]?\d|2[0-3]):([0-5]\d)(?![\w:])/g,
    (_, hour: string, minute: string) => `${Number(hour) % 12 || 12}:${minute}\u00a0${Number(hour) < 12 ? 'AM' : 'PM'}`,
  );
}

export function snapshotOnOwnClock(snapshot: Snapshot, hour12: boolean): Snapshot {
  const { incident, faults, sessions } = snapshot;
  return {
    ...snapshot,
    incident: incident && { ...incident, reason: onOwnClock(incident.reason, hour12) },
    faults: faults.map((fault) => ({ ...fault, reason: onOwnClock(fault.reason, hour12) })),
    sessions: sessions.map((session) => ({ ...session, description: onOwnClock(session.description, hour12) })),
  };
}

export function nightOnOwnClock(night: Night, hour12: boolean): Night {
  const retold = <Entry extends { text: string }>(entry: Entry): Entry => ({
    ...entry,
    text: onOwnClock(entry.text, hour12),
  });
  const explanation = night.explanation.map((text) => onOwnClock(text, hour12));
  return { ...night, explanation, marks: night.marks.map(retold), story: night.story.map(retold) };
}

const HEADLINES: Record<Condition, string> = {
  disarmed: 'Not armed',
  waiting: 'Armed',
  watching: 'Watching',
  attention: 'Needs attention',
  incident: 'Claude has stopped',
  broken: 'Cannot watch or page',
};

/** The tray's tooltip, and the head of its menu. */
export function trayLines(snapshot: Snapshot, hour12: boolean, now: number): string[] {
  const { condition, mission, paging, inWindow, lastProgressUtc, faults, problems, snoozedUntilUtc } = snapshot;
  const clock = (utc: string): string =>
    onOwnClock(clockText(Date.parse(utc), now, snapshot.timeZone ?? undefined), hour12);
  const pages = paging
    ? `Paging ${inWindow ? 'now' : `from ${clock(paging.startsUtc)}`} until ${clock(paging.endsUtc)}`
    : 'Ends before paging starts';
  const lines = [
    mission ? `${HEADLINES[condition]}: ${plainLine(mission.name, 32)}` : HEADLINES[condition],
    mission && pages,
    lastProgressUtc ? `Last activity ${clock(lastProgressUtc)}` : 'No activity yet',
    snoozedUntilUtc && `Snoozed until ${clock(snoozedUntilUtc)}`,
    ...faults.slice(0, 3).map(({ reason }) => reason),
    problems[0],
  ];
  return lines.flatMap((line) => (line ? [plainLine(line, 70)] : []));
}
