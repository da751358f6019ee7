import type { LogEvent } from '../core/pass.ts';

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
    case 'notice':
      return `Notice: ${event.reason}`;
  }
}
