import { groupBy } from '../../base/lists.ts';
import { MINUTE } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Fault, Faults } from '../model/fault.ts';
import type { Frozen } from '../model/frozen.ts';
import { notice, type PhaseContext } from '../model/phase.ts';
import type { Runs } from '../model/run-state.ts';
import type { Page } from '../model/state.ts';
import { reasonOf } from './describe.ts';
import { faultLines } from './lines.ts';
import { pagingDecision } from './paging-decision.ts';
import { shownAs } from './run-notices.ts';

// One outage touches many runs, so what begins or ends in one pass is told in one message.

export interface EndedFault {
  fault: Fault;
  hasProgressed: boolean;
}

/**
 * Sends a notice of each new fault. A fault that pages at once needs no notice. Whoever has just armed gets one in any
 * case.
 */
export function notifyOfNewFaults(ctx: PhaseContext, faults: Faults, runs: Runs, snoozedUntil: number | null): void {
  const isJustArmed = ctx.now - (ctx.mission?.armedAt ?? 0) < ctx.policy.graceMinutes * MINUTE;
  const waiting = faults.filter((fault) => isJustArmed || !pagingDecision(fault, { snoozedUntil, ...ctx }).page);
  if (waiting.length === 0) return;
  const accounts = waiting.map(({ who, agent, why }) => ({ who, agent, why }));
  notice(ctx, (clock) => reasonOf(accounts, clock), {
    sessionIds: waiting.map(({ sessionId }) => sessionId),
    ...shownAs(ctx, (clock) => faultLines(waiting, runs, clock)),
  });
}

/** The last page that was sent for a fault since it began. */
export function lastPageFor({ saved }: Context, fault: Fault): Frozen<Page> | undefined {
  return saved.pages.findLast(({ faultKeys, at }) => faultKeys.includes(fault.key) && at >= fault.since);
}

/** Sends a notice that a fault has ended, to those who were paged for it, and once for each page. */
export function notifyOfEndedFaults(ctx: PhaseContext, endings: EndedFault[], runs: Runs): void {
  for (const [hasProgressed, alike] of groupBy(endings, (ending) => ending.hasProgressed)) {
    const ended = alike.map(({ fault }) => fault).filter(({ relapses }) => relapses === 0);
    for (const [incidentId, faults] of groupBy(ended, (fault) => lastPageFor(ctx, fault)?.alarmId)) {
      if (incidentId === undefined) continue;
      const lead = hasProgressed ? 'Working again. It was' : 'No longer paging for';
      const { lines, desktopText } = shownAs(ctx, (clock) =>
        faultLines(faults, runs, clock).map(({ what, who }) => ({ what: `${lead}: ${what}`, who })),
      );
      if (hasProgressed) ctx.effects.push({ type: 'notify', text: desktopText });
      const sessionIds = faults.map(({ sessionId }) => sessionId);
      ctx.notices.push({
        kind: hasProgressed ? 'recovered' : 'unresolved',
        reason: `${lead}: ${reasonOf(faults, ctx.clock)}`,
        lines,
        sessionIds,
        incidentId,
      });
    }
  }
}
