import { willPage } from '../core/faults/page-count.ts';
import { holdOn, silenceDueAt } from '../core/faults/silence.ts';
import { nextPageTime } from '../core/model/fault.ts';
import type { FaultAccount } from '../core/model/fault-cause.ts';
import { type RunState, type Tracked, watchedRuns } from '../core/model/phases.ts';
import type { Draft } from '../core/model/state.ts';
import { isLoop } from '../core/runs/loops.ts';

/** A page that will go out unless something changes. */
export interface Forecast {
  /** Null for the mission's silence. */
  key: string | null;
  at: number;
  account: FaultAccount | null;
}

/** The pages to come if the runs that are at work go on and the others stay as they are, the earliest first. */
export function forecast(state: Draft, night: Tracked): Forecast[] {
  const { mission, faults, policy } = night;
  if (!mission?.paging) return [];
  const { start, end } = mission.paging;
  const watched = watchedRuns(night);
  const isUnderWay = ({ status, pendingFault }: RunState): boolean =>
    !pendingFault && (status.expectedBackAt !== null || ['working', 'retrying', 'looping'].includes(status.state));

  const pages: Forecast[] = faults
    .filter((fault) => willPage(fault, state, policy))
    .map((fault) => ({ key: fault.key, at: nextPageTime(fault, state), account: fault }));
  for (const run of watched) {
    const isKnown = faults.some(({ key }) => key === run.key);
    // A loop between two sessions is at work too.
    const isAtRest = run.upcomingFault?.why.kind !== 'status' && !isLoop(run);
    if (run.upcomingFault && !isKnown && isAtRest)
      pages.push({ key: run.key, at: run.upcomingFault.dueAt, account: run.upcomingFault });
  }
  const hasNoStop = pages.length === 0 && faults.every(({ kind }) => kind === 'budget');
  const isQuiet = hasNoStop && !watched.some((run) => isUnderWay(run) || run.upcomingFault);
  if (isQuiet && !holdOn(state, night, mission))
    pages.push({ key: null, at: silenceDueAt(state, night, mission), account: null });
  return pages
    .map((page) => ({ ...page, at: Math.max(page.at, start, state.snoozedUntil ?? 0) }))
    .filter(({ at }) => at < end)
    .sort((a, b) => a.at - b.at);
}
