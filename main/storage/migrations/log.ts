import type { WaitReason } from '../../core/faults/paging-decision.ts';
import { causeOfStatus, type FaultAccount, type FaultCause } from '../../core/model/fault-cause.ts';
import type { LoggedFaults } from '../../core/model/log-events.ts';
import type { OutcomeName } from '../../core/paging/outcome.ts';
import { UNKNOWN_STATUS } from '../../core/session/status.ts';
import type { LogLine } from '../log.ts';
import { withDoing } from './state.ts';

const HELD = 'silent, but not paging: ';
const WAITS: Partial<Record<OutcomeName, WaitReason>> = {
  snoozed: 'snooze',
  'outside-window': 'paging-hours',
  'page-cap-reached': 'page-cap',
};

/** Brings a line of any release's log into the present format, in place. */
export function migrateLogLine(line: LogLine): void {
  // Until 0.3, only the outcome told why the faults were not paging.
  const reason = WAITS[line.outcome];
  if (reason) line.waits ??= [{ reason, untilUtc: null }];
  // 0.1 logged faults and holds only in words, and watched only one agent.
  if (line.reason.startsWith(HELD))
    line.hold ??= line.reason.endsWith('just due back')
      ? 'due-back'
      : accountsIn(line.reason.slice(HELD.length), line)[0];
  for (const event of line.events ?? []) {
    if (event?.event === 'session') event.agent ??= { id: 'claude', name: 'Claude' };
    if (event && 'about' in event) for (const account of event.about) account.why = withDoing(account.why);
    const isAboutFaults = ['fault', 'recovered', 'unresolved', 'page', 'page-joined'].includes(event?.event);
    if (isAboutFaults && 'reason' in event && typeof event.reason === 'string')
      (event as LoggedFaults).about ??= accountsIn(event.reason, line);
  }
}

function accountsIn(reason: string, { timeUtc }: LogLine): FaultAccount[] {
  return reason.split('; ').flatMap((part) => {
    const [, who = '', text = ''] = /^(?:(.*?): )?(.*)$/s.exec(part) ?? [];
    const account = (name: string, why: FaultCause): FaultAccount => ({ who: name, agent: 'Claude', why });
    if (/^and \d+ more$/.test(who)) return text.split(', ').map((name) => account(name, { kind: 'text', text: '' }));
    // It opened a fault at the very second of a limit's reset, which the report excuses if the run then went on.
    const isAtReset = new RegExp(`^not resumed after the \\d+:${timeUtc.slice(14, 16)} limit reset$`).test(text);
    if (!isAtReset) return account(who, { kind: 'text', text });
    const untilAt = Date.parse(timeUtc);
    return account(who, causeOfStatus({ ...UNKNOWN_STATUS, state: 'limited', cause: null, untilAt, isOverdue: true }));
  });
}
