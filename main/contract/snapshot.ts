import type { HostLink } from '../core/model/context.ts';
import type { RunState } from '../core/model/run-state.ts';
import type { Delivery } from '../core/model/state.ts';
import type { Outcome } from '../core/paging/outcome.ts';
import type { WhenIdle } from '../core/policy.ts';
import type { Counts, Standing } from '../core/runs/standing.ts';
import type { Cause, SessionState } from '../core/session/facts.ts';
import type { Ending } from '../core/session/wording.ts';
import type { Role } from '../storage/lock.ts';
import type { RequestView } from './answers.ts';

export type { Counts, SessionState, Standing, WhenIdle };

/** What the tray icon shows. */
export type Condition = 'disarmed' | 'waiting' | 'watching' | 'attention' | 'incident' | 'broken';

export interface SessionView {
  id: string;
  /** Such as `claude`. */
  agent: string;
  runId: string;
  cwd: string;
  folder: string;
  title: string | null;
  state: SessionState;
  cause: Cause | null;
  /** Null while it is not at rest. */
  ending: Ending | null;
  /** The state or the ending in words. */
  description: string;
  lastProgressUtc: string | null;
  /** A known reset or wake-up. */
  untilUtc: string | null;
  role: RunState['role'] | 'superseded' | 'child';
}

/** One line of work. Its state, ending, folder and title are those of its latest session. */
export interface RunView extends Omit<SessionView, 'runId' | 'role'> {
  /** Tells it from the other runs. */
  name: string;
  /** The same, without the start that it shares with others. */
  shortName: string;
  standing: Standing;
  /** These three are masked transcript text. `doing` is null unless it is at work. */
  task: string | null;
  doing: string | null;
  branch: string | null;
  /** The boxes of the mission's plan, if that binds it. */
  plan: { done: number; total: number } | null;
  /** The agent as sentences name it. */
  agentName: string;
  host: string;
  headless: boolean;
  sessionId: string;
  sessionCount: number;
  /** Its open dialog, if that can be answered from outside, or the request by which a stopped run is continued. */
  request: RequestView | null;
  /** When it was told to stop. Null unless that still stands. */
  stoppedUtc: string | null;
  role: RunState['role'];
}

/** A page that will go out as things stand. */
export interface ForecastView {
  /** Null when it is for the whole mission's silence. */
  runId: string | null;
  reason: string;
  atUtc: string;
}

export interface FaultView {
  id: string;
  /** Null for a mission that has no run. */
  runId: string | null;
  sessionId: string | null;
  reason: string;
  pagesSent: number;
  acknowledged: boolean;
  /** Null when it has been acknowledged or has used up its pages. */
  nextPageUtc: string | null;
}

/** One thing that is wrong. The faults of one outage share a line. */
export interface FaultLineView {
  what: string;
  /** The short names of whatever it has hit. */
  who: string[];
  faultIds: string[];
  acknowledged: boolean;
  /** The most that any of its faults has had, and the earliest to come. */
  pagesSent: number;
  nextPageUtc: string | null;
}

export interface IncidentView {
  openedUtc: string;
  reason: string;
  /** What `reason` sums up, the most pressing first. */
  faults: { kind?: string; who: string; what: string; runId: string | null }[];
  pagesSent: number;
  acknowledged: boolean;
  /** The alarm is sounding. `pageId` changes with each page. */
  ringing: boolean;
  pageId: string | null;
  deliveries: { pager: string; status: Delivery['status']; detail: string; dueUtc: string }[];
}

/** All that the tray, the window and `status` show. `status --json` prints it, so fields are only ever added. */
export interface Snapshot extends Outcome {
  condition: Condition;
  counts: Counts;
  armed: boolean;
  inWindow: boolean;
  mission: {
    name: string;
    startedUtc: string;
    expiresUtc: string;
    /** Every run that worked has finished. It stays armed for new work. */
    quiet: boolean;
    watchNow: boolean;
    projects: string[];
    /** It may be true beside projects, if they were added to a mission that had none. */
    everyFolder: boolean;
    spec: string | null;
    /** The plan's file. */
    plan: string | null;
    nudge: boolean;
    restart: boolean;
    whenIdle: WhenIdle;
    /** Both are null without a budget, as nothing is counted then until the morning. */
    budgetUsd: number | null;
    spentUsd: number | null;
  } | null;
  /** When pages may next go out. Null when unarmed, or when no paging hours fall within the mission. */
  paging: { startsUtc: string; endsUtc: string } | null;
  /** The plan's boxes, in the copy that has the most ticked. Null without a plan that has any. */
  plan: { done: number; total: number } | null;
  timeZone: string | null;
  lastProgressUtc: string | null;
  snoozedUntilUtc: string | null;
  /** The evening's reminder to arm, until it is answered. */
  reminder: string | null;
  incident: IncidentView | null;
  faults: FaultView[];
  /** The same, as a person reads them, the most pressing first. */
  faultLines: FaultLineView[];
  sessions: SessionView[];
  runs: RunView[];
  forecast: ForecastView[];
  /** The mission's latest verdicts, nudges, drift notes and stuck commands. */
  remarks: { utc: string; text: string }[];
  pagers: { name: string; afterMinutes: number; shocks: boolean }[];
  /** The other machines. `trouble` says why one is lost. */
  hosts: ({ name: string } & Pick<HostLink, 'state' | 'trouble'>)[];
  shocksLeft: number;
  /** The kind of process that holds the lock. */
  watcher: Role | null;
  problems: string[];
}

/** The watched runs that the tray and its panel list below the faults. */
export function runsWithoutFault<Run extends RunView>(runs: Run[], faults: FaultView[]): Run[] {
  return runs.filter(({ id, standing }) => standing !== 'unwatched' && !faults.some(({ runId }) => runId === id));
}
