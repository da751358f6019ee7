import { countText, dollarText, listText } from '../base/text.ts';
import { clockText, durationText, MINUTE } from '../base/time.ts';
import type { Preferences } from '../contract/preferences.ts';
import type { Condition, Snapshot } from '../contract/snapshot.ts';
import type { Decision } from '../core/decide.ts';
import { comingPagingHours } from '../core/model/paging-hours.ts';

export function usesHour12(clock: Preferences['clock'], locale: string): boolean {
  if (clock !== 'system') return clock === '12-hour';
  return Intl.DateTimeFormat(locale, { hour: 'numeric' }).resolvedOptions().hour12 ?? false;
}

const HEADLINES: Record<Condition, string> = {
  disarmed: 'Not armed',
  waiting: 'Armed',
  watching: 'Watching',
  attention: 'Watching',
  incident: 'Waking you',
  broken: 'Cannot watch or wake you',
};

export function headlineOf({ condition, snoozedUntilUtc, mission }: Snapshot): string {
  if (condition === 'incident' || condition === 'broken' || !mission) return HEADLINES[condition];
  if (snoozedUntilUtc) return 'Snoozed';
  return mission.quiet ? 'Finished, and still armed' : HEADLINES[condition];
}

const minutesText = (minutes: number): string => durationText(minutes * MINUTE);

/** What would happen if a run stopped, and when. `pagers` are those that can page. */
export function planSentences(
  { mission, shocksLeft }: Snapshot,
  { policy, now }: Decision,
  pagers: Snapshot['pagers'],
  hour12: boolean,
): string[] {
  const ways = [
    { name: 'popup', afterMinutes: 0 },
    ...pagers
      .filter(({ shocks }) => shocksLeft > 0 || !shocks)
      .map(({ name, afterMinutes, shocks }) => ({ name: shocks ? 'wristband' : name, afterMinutes })),
  ].toSorted((a, b) => a.afterMinutes - b.afterMinutes);
  const escalation = [...new Set(ways.map(({ afterMinutes }) => afterMinutes))].map((wait) => {
    const names = new Set(ways.filter(({ afterMinutes }) => afterMinutes === wait).map(({ name }) => name));
    return `${listText(names)} ${wait === 0 ? 'at once' : `${minutesText(wait)} later`}`;
  });
  const patience = minutesText(policy.nudge.patienceMinutes ?? policy.stallMinutes);
  const remedies = [
    policy.nudge.enabled && ` It is told to continue where that can help, for up to ${patience}.`,
    policy.restart.enabled && ' A client that was killed is restarted.',
    policy.whenAsked === 'decline' && ' What it asks of you is declined.',
  ];
  const repeats = policy.maxPagesPerIncident - 1;
  const hours = mission?.watchNow ? null : comingPagingHours(policy, now);
  const hourText = (time: number): string => clockText(time, time, policy.timeZone, hour12);
  const zone = policy.timeZone ? ` (${policy.timeZone})` : '';
  const within = hours ? `, between ${hourText(hours.start)} and ${hourText(hours.end)}${zone},` : '';
  const { budgetUsd } = policy;
  const spent = mission ? ` So far it has cost about ${dollarText(mission.spentUsd ?? 0)}.` : '';
  return [
    `A run that stops has ${minutesText(policy.graceMinutes)} to recover.${remedies.filter(Boolean).join('')}`,
    `Then${within} you are woken: ${escalation.join(', ')}.`,
    repeats > 0
      ? `Unless you answer, that comes again every ${minutesText(policy.repageMinutes)}, ${countText(repeats, 'more time')} at most.`
      : 'It does not come again.',
    ...(budgetUsd ? [`You are also woken once if the night costs over ${dollarText(budgetUsd)}.${spent}`] : []),
  ];
}
