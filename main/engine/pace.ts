import { MINUTE, SECOND } from '../base/time.ts';
import type { PassResult } from './pass-result.ts';

/** The time between passes while no change is announced. The slow one must stay well below a frozen lock's age. */
export const TICK = { quick: 2 * SECOND, slow: 45 * SECOND };

/** Whether something is open that time alone moves on, or that no source would announce. */
export function isUnsettled({ decision: { faults, state }, observation, acted }: PassResult): boolean {
  const isPaging = state.alarm !== null || state.breakdown !== null || state.errands.length > 0;
  return !acted || isPaging || faults.length > 0 || observation.needsRescan;
}

/**
 * The time until the next pass of a settled engine: until the next deadline that can be foreseen. No other overruns by
 * more than a fifth of the shortest wait in the settings.
 */
export function settledTick({ decision: { policy, mission, runs, silence, state, now } }: PassResult): number {
  const { graceMinutes, stallMinutes, inactivityThresholdMinutes, drift, stuckTools } = policy;
  const waits = [
    graceMinutes,
    stallMinutes,
    inactivityThresholdMinutes,
    ...(drift.enabled ? [drift.warmUpMinutes, drift.executionEveryMinutes, drift.directionEveryMinutes] : []),
    ...(stuckTools.enabled ? [stuckTools.firstCheckMinutes, stuckTools.intervalMinutes] : []),
  ];
  const deadlines = [
    ...runs.flatMap(({ status, upcomingFault, stop }) => [
      status.deadline?.dueAt,
      upcomingFault?.dueAt,
      stop && stop.at + graceMinutes * MINUTE,
    ]),
    ...waits.map((minutes) => now + (minutes * MINUTE) / 5),
    ...[silence.dueAt, mission?.expiresAt, mission?.paging?.start, state.snoozedUntil, state.heartbeat.nextAt],
  ];
  const next = Math.min(now + TICK.slow, ...deadlines.flatMap((time) => (time && time > now ? time : [])));
  return Math.max(TICK.quick, next - now);
}
