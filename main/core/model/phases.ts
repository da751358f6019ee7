import type { Ended } from '../session/ending.ts';
import type { SessionFacts } from '../session/facts.ts';
import type { Status, Trouble } from '../session/status.ts';
import type { Context } from './context.ts';
import type { MissionPlan } from './mission-plan.ts';
import type { Span } from './paging-hours.ts';
import type { Past, Run } from './run.ts';
import type { Fault, Member } from './state.ts';
import type { Account, Hold, Why } from './why.ts';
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
  previousLookAt: number | null;
}

/** A trouble, whose it is, and why. */
export interface Concern extends Trouble, Account {
  sessionId: string | null;
  why: Why;
}

/** A run as if it were one session, what its sessions add up to, and its status. */
export interface Course
  extends Pick<Past, 'sessions' | 'workers' | 'longestPauseMs' | 'workAt' | 'calledToolAt' | 'cutOffAt'> {
  facts: SessionFacts;
  status: Status;
  /** What the rules threw for it. Its facts and status are then blank. */
  error?: string;
}

export interface Traced extends Looked {
  traced: (Course & { run: Run })[];
}

/** A run as the rules see it in this pass. */
export interface Watched extends Course {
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
  concern: Concern | null;
  looming: Concern | null;
}

export interface Roll extends Looked {
  runs: Watched[];
}

export interface Reviewed extends Roll {
  /** By the key of the fault that each would be. */
  concerns: ReadonlyMap<string, Concern>;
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

export function watchedRuns({ runs }: Pick<Roll, 'runs'>): Watched[] {
  return runs.filter(({ role }) => role === 'watched');
}

export function watchedNamed(roll: Roll, sessionId: string | null): Watched | undefined {
  return watchedRuns(roll).find(({ facts }) => facts.id === sessionId);
}

export function accountOf({ name, facts }: Watched, why: Why): Account & { why: Why } {
  return { who: name, agent: facts.agent.name, why };
}

/** Notes a run's trouble: as its concern once it has begun, and as looming before. */
export function noteTrouble(run: Watched, trouble: Trouble, why: Why, opensAt: number, now: number): void {
  const concern = { sessionId: run.facts.id, ...trouble, ...accountOf(run, why) };
  if (opensAt <= now) run.concern = concern;
  else if (concern.dueAt < (run.looming?.dueAt ?? Infinity)) run.looming = concern;
}
