import type { Ended } from '../session/ending.ts';
import type { SessionFacts } from '../session/facts.ts';
import type { Deadline, Status } from '../session/status.ts';
import type { Context } from './context.ts';
import type { FaultAccount, FaultCause, Hold } from './fault-cause.ts';
import type { MissionPlan } from './mission-plan.ts';
import type { Span } from './paging-hours.ts';
import type { Past, Run } from './run.ts';
import type { Fault, Member } from './state.ts';
// What the phases of `decide` hand on. Each value is the one before it, with that phase's findings added.

export interface Mission extends MissionPlan {
  armedAt: number;
  /** Every run that worked has finished. It stays armed for whatever work comes next. */
  isQuiet: boolean;
  /** When pages may next go out. Null when no paging hours fall within what is left of the mission. */
  paging: Span | null;
}

export interface Armed extends Context {
  mission: Mission | null;
  /** The mission was not there at the last look. */
  isNewMission: boolean;
  inPagingHours: boolean;
}

export interface Looked extends Armed {
  previousPassAt: number | null;
}

/** A trouble, whose it is, and why. */
export interface PendingFault extends Deadline, FaultAccount {
  sessionId: string | null;
  why: FaultCause;
}

/** A run as if it were one session, what its sessions add up to, and its status. */
export interface RunSummary
  extends Pick<Past, 'sessions' | 'workers' | 'longestPauseMs' | 'workAt' | 'calledToolAt' | 'cutOffAt'> {
  facts: SessionFacts;
  status: Status;
  /** What the rules threw for it. Its facts and status are then blank. */
  error?: string;
}

export interface Traced extends Looked {
  traced: (RunSummary & { run: Run })[];
}

/** A run as the rules see it in this pass. */
export interface RunState extends RunSummary {
  run: Run;
  key: string;
  name: string;
  /** Null for a run outside the mission. */
  member: Member | null;
  role: 'outside' | 'watched' | 'finished' | 'left-out';
  progressAt: number | null;
  hasWorked: boolean;
  ended: Ended | null;
  /** Until then a headless run may yet start another session. */
  mayGoOnUntil: number | null;
  /** What is wrong with it, and what will be unless something changes. */
  pendingFault: PendingFault | null;
  upcomingFault: PendingFault | null;
}

export interface Roll extends Looked {
  runs: RunState[];
}

export interface Reviewed extends Roll {
  /** By the key of the fault that each would be. */
  concerns: ReadonlyMap<string, PendingFault>;
}

export interface Tracked extends Reviewed {
  faults: Fault[];
  /** Why the silence rule is waiting, if it is. */
  silenceHold: Hold | null;
}

export interface Remedied extends Tracked {
  /** The faults whose grace is over, and that no remedy still holds back. */
  overdue: Fault[];
}

export function watchedRuns({ runs }: Pick<Roll, 'runs'>): RunState[] {
  return runs.filter(({ role }) => role === 'watched');
}

export function watchedRunOf(roll: Roll, sessionId: string | null): RunState | undefined {
  return watchedRuns(roll).find(({ facts }) => facts.id === sessionId);
}

export function accountOf({ name, facts }: RunState, why: FaultCause): FaultAccount & { why: FaultCause } {
  return { who: name, agent: facts.agent.name, why };
}

/** Notes a run's trouble: as its concern once it has begun, and as looming before. */
export function notePendingFault(
  run: RunState,
  deadline: Deadline,
  why: FaultCause,
  opensAt: number,
  now: number,
): void {
  const pendingFault = { sessionId: run.facts.id, ...deadline, ...accountOf(run, why) };
  if (opensAt <= now) run.pendingFault = pendingFault;
  else if (pendingFault.dueAt < (run.upcomingFault?.dueAt ?? Infinity)) run.upcomingFault = pendingFault;
}
