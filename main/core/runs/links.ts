import { groupBy } from '../../base/lists.ts';
import { latest, MINUTE } from '../../base/time.ts';
import type { Context, HostLink } from '../model/context.ts';
import { type Fault, openFaults } from '../model/fault.ts';
import { accountOf, type FoundFault, type RunState, type Runs, watchedRuns } from '../model/run-state.ts';

// What a lost link does to the runs behind it. They cannot be seen to stall, so they have one fault between them.

export function linkKey(hostId: string): string {
  return `link to ${hostId}`;
}

/** The link to a run's host, unless it is up. */
export function brokenLinkOf(ctx: Pick<Context, 'facts'>, run: Pick<RunState, 'facts'>): HostLink | undefined {
  return brokenLinkTo(ctx, run.facts.hostId);
}

export function brokenLinkTo({ facts }: Pick<Context, 'facts'>, hostId: string): HostLink | undefined {
  return facts.links.find((link) => link.hostId === hostId && link.state !== 'up');
}

/** Puts the link's fault in place of any that a run would get while it is out of sight. One that it had stays. */
export function withLinkFault(ctx: Context, run: RunState): RunState {
  const link = brokenLinkOf(ctx, run);
  if (!link || run.role !== 'watched' || openFault(ctx, run.key) || !isUnfinished(ctx, run)) return run;
  const known = openFault(ctx, linkKey(link.hostId));
  const trouble = link.trouble ?? (known?.why.kind === 'link' ? known.why.trouble : null);
  const since = known?.since ?? ctx.now;
  const fault = {
    since,
    dueAt: since + ctx.policy.graceMinutes * MINUTE,
    progressAt: run.progressAt,
    why: { kind: 'link', since, trouble: trouble ?? 'it does not answer', runs: 1 } as const,
  };
  // An attempt that is still under way opens no fault, and ends none.
  return trouble
    ? { ...run, pendingFault: fault, upcomingFault: null }
    : { ...run, pendingFault: null, upcomingFault: fault };
}

/** The runs' pending faults: one for each run, but one for all that are behind a lost link. */
export function faultsOfRuns(runs: Runs): FoundFault[] {
  const keyOf = ({ key, facts, pendingFault }: RunState): string =>
    pendingFault?.why.kind === 'link' ? linkKey(facts.hostId) : key;
  return [...groupBy(watchedRuns(runs), keyOf)].flatMap(([key, [run, ...others]]) => {
    const fault = run?.pendingFault;
    if (!fault) return [];
    const own = { key, sessionId: run.facts.id, ...fault, ...accountOf(run, fault.why) };
    if (fault.why.kind !== 'link') return own;
    const progressAt = latest(fault.progressAt, ...others.map((other) => other.progressAt));
    return {
      ...own,
      sessionId: null,
      who: run.facts.hostId,
      progressAt,
      why: { ...fault.why, runs: others.length + 1 },
    };
  });
}

function openFault({ saved, isNewMission }: Context, key: string): Fault | undefined {
  return isNewMission ? undefined : openFaults(saved.faults).find((fault) => fault.key === key);
}

/** Whether a run has work left. Losing the link to a machine whose work has ended is no fault. */
function isUnfinished({ policy }: Context, run: RunState): boolean {
  const { hasWorked, ended, pendingFault, upcomingFault, script } = run;
  if (pendingFault || upcomingFault || script === 'alive') return true;
  return hasWorked && !(ended && (ended.ending === 'finished' || ended.isAttended || policy.whenIdle === 'notify'));
}
