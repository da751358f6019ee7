import type { Ended, Evidence } from '../session/ending.ts';
import { lastResult, type SessionFacts } from '../session/facts.ts';
import type { Deadline, Status } from '../session/status.ts';
import type { FaultAccount, FaultCause } from './fault-cause.ts';
import type { Past, Run } from './run.ts';
import type { Member, Stop } from './state.ts';

/** What is wrong with a run or a mission, and when it is due to page. */
export interface PendingFault extends Deadline {
  why: FaultCause;
}

/** A run as if it were one session, what its sessions add up to, and its status. */
export interface RunSummary
  extends Pick<Past, 'sessions' | 'workers' | 'pausesMs' | 'workAt' | 'calledToolAt' | 'cutOffAt'> {
  facts: SessionFacts;
  status: Status;
  /** What is known of the script above a headless run. */
  script: 'alive' | 'exited' | null;
}

/** What all the workers of one loop add up to. */
export interface LoopView {
  rounds: number;
  /** Another of its workers has been at work since this one's last round. */
  isOutlived: boolean;
}

/** A run as the rules see it in this pass. */
export type RunState = Readonly<
  RunSummary & {
    run: Run;
    key: string;
    name: string;
    /** Null for a run outside the mission. */
    member: Readonly<Member> | null;
    role: 'outside' | 'watched' | 'finished' | 'stopped' | 'left-out';
    /** The stop that holds it, or is meant to. */
    stop: Readonly<Stop> | null;
    /** The boxes of the plan, if that binds it. */
    plan: Evidence['plan'];
    /** It is one of a loop's side-by-side workers, or the only one. */
    loop: LoopView | null;
    progressAt: number | null;
    hasWorked: boolean;
    ended: Ended | null;
    /** Until then a headless run may yet start another session. */
    mayGoOnUntil: number | null;
    /** What is wrong with it now, and what will be unless something changes. */
    pendingFault: PendingFault | null;
    upcomingFault: PendingFault | null;
    /** When the judge's time is up, while its verdict on the run is under way. */
    verdictDueAt: number | null;
    /** The rules threw for it. Its facts and status are then blank. */
    hasError: boolean;
  }
>;

export type Runs = readonly RunState[];

export function watchedRuns(runs: Runs): RunState[] {
  return runs.filter(({ role }) => role === 'watched');
}

export function watchedRunOf(runs: Runs, sessionId: string | null): RunState | undefined {
  return runs.find(({ role, facts }) => role === 'watched' && facts.id === sessionId);
}

export function accountOf({ name, facts }: RunState, why: FaultCause): FaultAccount {
  return { who: name, agent: facts.agent.name, why };
}

/** A pending fault with all that it takes to open it. */
export interface FoundFault extends PendingFault, FaultAccount {
  key: string;
  sessionId: string | null;
}

/** Whether any run has called a tool. From then on, those that only talk do not count as work. */
export function isAnyToolCalled(runs: Runs): boolean {
  return runs.some(({ role, calledToolAt }) => role !== 'outside' && role !== 'left-out' && calledToolAt !== null);
}

export function progressThatCounts(runs: Runs): (run: RunState) => number | null {
  return isAnyToolCalled(runs) ? ({ workAt }) => workAt : ({ facts }) => lastResult(facts);
}

/** Whether a run only polls on schedule, which shows nothing of the mission's work. */
export function isPolling({ facts: { activity }, status }: RunState): boolean {
  const isOnTime =
    status.state === 'sleeping'
      ? status.cause === 'scheduled'
      : status.state === 'working' && activity.turnOrigin === 'schedule';
  return activity.progress.isPolling && isOnTime;
}
