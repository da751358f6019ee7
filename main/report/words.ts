import type { Night } from '../contract.ts';
import type { OutcomeName } from '../core/outcome.ts';
import type { LogEvent } from '../core/pass.ts';
import { countText } from '../core/text.ts';
import { durationText, MINUTE } from '../core/time.ts';
import type { LogLine } from '../storage/log.ts';

const ENDINGS = { disarmed: 'Disarmed', expired: 'The mission ran out', finished: 'The mission was finished' };
const DELIVERIES: Record<string, string> = {
  delivered: 'took the page',
  unknown: 'may or may not have been reached',
  declined: 'stood by',
};

/** A log event in plain words. */
export function describeEvent(event: LogEvent): string {
  switch (event.event) {
    case 'armed':
      return `Armed: ${event.mission}`;
    case 'mission-ended':
      return ENDINGS[event.why];
    case 'gap':
      return 'Watching again after a gap: the machine was asleep, or the watchdog was not running';
    case 'clock-set-back':
      return `The clock was set back by ${event.minutes} min`;
    case 'session':
      return `${event.folder} is ${event.state}${event.cause ? ` (${event.cause})` : ''}`;
    case 'finished':
      return `Session ${event.id.slice(0, 8)} finished its work`;
    case 'left-out':
      return `Session ${event.id.slice(0, 8)} was left out`;
    case 'taken-back':
      return `Session ${event.id.slice(0, 8)} is watched again`;
    case 'superseded':
      return `A new session took the place of ${event.id.slice(0, 8)}`;
    case 'fault':
      return `Fault: ${event.reason}`;
    case 'recovered':
      return `Recovered from: ${event.reason}`;
    case 'unresolved':
      return `Ended unresolved: ${event.reason}`;
    case 'page':
      return `Page ${event.number}: ${event.reason}`;
    case 'delivery':
      return `${event.pager} ${DELIVERIES[event.status] ?? 'failed'}${event.detail && `: ${event.detail}`}`;
    case 'acknowledged':
      return `Acknowledged from ${event.by}`;
    case 'snoozed':
      return 'Snoozed';
    case 'verdict':
    case 'nudge':
    case 'drift':
    case 'stuck':
    case 'judgement':
      return event.text;
    case 'notice':
      return `Notice: ${event.reason}`;
  }
}

export function isKnownEvent(event: LogEvent): boolean {
  try {
    return typeof describeEvent(event) === 'string';
  } catch {
    return false;
  }
}

export function describeTotals({ workedMinutes, lostMinutes, pages }: Night): string {
  const worked = workedMinutes > 0 ? `${durationText(workedMinutes * MINUTE)} worked` : 'No time worked';
  return `${worked}, ${lostMinutes > 0 ? durationText(lostMinutes * MINUTE) : 'none'} lost, ${countText(pages, 'page')}.`;
}

/** The pages that a pager took, or that were left to the popup. */
export function pagesTaken(events: LogEvent[]): Extract<LogEvent, { event: 'page' }>[] {
  return events.flatMap((event, index) => {
    if (event.event !== 'page') return [];
    const later = events.slice(index + 1);
    const next = later.findIndex((other) => other.event === 'page');
    const statuses = (next < 0 ? later : later.slice(0, next)).flatMap((other) =>
      other.event === 'delivery' && other.pager !== 'heartbeat' ? other.status : [],
    );
    return statuses.length === 0 || statuses.includes('delivered') || statuses.includes('unknown') ? [event] : [];
  });
}

/** The answer to "why was I woken?" and to "why was I not?", from the outcomes in the log. */
export function explainPaging(lines: LogLine[], events: LogEvent[], unwatched: number): string[] {
  const reasonFor = (...outcomes: OutcomeName[]): string | undefined =>
    lines.findLast(({ outcome }) => outcomes.includes(outcome))?.reason;
  const [page] = pagesTaken(events);
  const isAcknowledged = events.some(({ event }) => event === 'acknowledged');
  const wasWatched = lines.some(({ by }) => by !== 'command');
  const faults = events.flatMap((event) => (event.event === 'fault' ? event.reason : []));
  const failure = reasonFor('page-failed', 'pavlok-error');
  const outside = lines.findLast(
    ({ outcome, reason, mission }) => mission && outcome === 'outside-window' && reason.includes(';'),
  );
  const held = lines.findLast(({ reason }) => reason.startsWith('silent, but'))?.reason;
  const recoveries = events.filter(({ event }) => event === 'recovered').length;

  const sentences = [
    page && `You were paged for: ${page.reason}.`,
    failure && `A page could not be sent: ${failure}.`,
    reasonFor('budget-exhausted') && 'A shock was held back, because the budget was spent.',
    reasonFor('page-cap-reached') && !isAcknowledged && 'Paging stopped at the cap, with no acknowledgement.',
    isAcknowledged && 'A fault was acknowledged, so it paged no more.',
    reasonFor('snoozed') && 'Pages were snoozed for a while.',
    outside && `No page went out ${outside.reason}.`,
    held && `It was ${held}.`,
    !page && recoveries > 0 && `${countText(recoveries, 'fault')} ended with progress before a page was due.`,
    !page &&
      faults.length === 0 &&
      !held &&
      wasWatched &&
      'Nobody was woken, because nothing went wrong while it was watching.',
    !page &&
      faults.length > recoveries &&
      !outside &&
      !failure &&
      !isAcknowledged &&
      !reasonFor('snoozed', 'budget-exhausted') &&
      `No page had come due for: ${faults.at(-1)}.`,
    !wasWatched && 'No tray app, terminal or scheduled check was watching.',
    unwatched > 0 &&
      `Nothing was watching for ${durationText(unwatched)}: the machine was asleep, or the watchdog was not running.`,
  ];
  return sentences.filter((sentence) => typeof sentence === 'string');
}
