import { groupBy } from '../../base/lists.ts';
import { type Clock, MINUTE } from '../../base/time.ts';
import { dueTime, lastPageFor } from '../model/fault.ts';
import { notice } from '../model/notices.ts';
import type { Reviewed } from '../model/phases.ts';
import type { Draft, Fault } from '../model/state.ts';
import { reasonOf } from './describe.ts';

// One outage touches many runs, so what begins or ends at one look is told in one message.

export interface EndedFault {
  fault: Fault;
  hasProgressed: boolean;
}

/** A fault that pages at once needs no notice. */
export function tellOfNewFaults(draft: Draft, night: Reviewed, faults: Fault[]): void {
  const { mission, policy, now } = night;
  const isJustArmed = now - (mission?.armedAt ?? 0) < policy.graceMinutes * MINUTE;
  const mayPage = !isJustArmed && night.inPagingHours && draft.snoozedUntil === null;
  const quiet = faults.filter((fault) => !mayPage || dueTime(fault) > now);
  const accounts = quiet.map(({ who, agent, why }) => ({ who, agent, why }));
  if (quiet.length > 0) notice(night, (clock) => reasonOf(accounts, clock), ...quiet.map(({ sessionId }) => sessionId));
}

/** Only those who were paged need to hear of the end, and only once for each page. */
export function tellOfEndings(draft: Draft, night: Reviewed, endings: EndedFault[]): void {
  for (const [hasProgressed, alike] of groupBy(endings, (ending) => ending.hasProgressed)) {
    const ended = alike.map(({ fault }) => fault).filter(({ relapses }) => relapses === 0);
    for (const [incidentId, faults] of groupBy(ended, (fault) => lastPageFor(draft, fault)?.alarmId)) {
      if (incidentId === undefined) continue;
      const say = (clock: Clock): string =>
        `${hasProgressed ? 'Working again. It was' : 'No longer paging for'}: ${reasonOf(faults, clock)}`;
      if (hasProgressed) night.effects.push({ type: 'notify', text: say(night.desktopClock) });
      const sessionIds = faults.map(({ sessionId }) => sessionId);
      night.notices.push({
        kind: hasProgressed ? 'recovered' : 'unresolved',
        reason: say(night.clock),
        sessionIds,
        incidentId,
      });
    }
  }
}
