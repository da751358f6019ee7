import type { Outcome } from './core/outcome.ts';
import type { Watched } from './core/pass.ts';
import type { Cause, SessionState } from './core/session.ts';
import type { Delivery } from './core/state.ts';
import type { Role } from './storage/lock.ts';

export type { Cause, SessionState };

/** What the tray icon shows. */
export type Condition = 'disarmed' | 'waiting' | 'watching' | 'attention' | 'incident' | 'broken';

export interface SessionView {
  id: string;
  cwd: string;
  folder: string;
  title: string | null;
  state: SessionState;
  cause: Cause | null;
  /** The state in words. */
  description: string;
  lastProgressUtc: string | null;
  /** A known reset or wake-up. */
  untilUtc: string | null;
  role: Watched['role'];
}

export interface FaultView {
  sessionId: string | null;
  reason: string;
  pagesSent: number;
  acknowledged: boolean;
  /** Null when it has been acknowledged or has used up its pages. */
  nextPageUtc: string | null;
}

export interface IncidentView {
  openedUtc: string;
  reason: string;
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
  armed: boolean;
  inWindow: boolean;
  mission: {
    name: string;
    startedUtc: string;
    expiresUtc: string;
    watchNow: boolean;
    projects: string[];
    spec: string | null;
    nudge: boolean;
    whenIdle: 'page' | 'notify';
  } | null;
  /** When pages may next go out. Null when unarmed, or when no window falls within the mission. */
  paging: { startsUtc: string; endsUtc: string } | null;
  timeZone: string | null;
  lastProgressUtc: string | null;
  snoozedUntilUtc: string | null;
  incident: IncidentView | null;
  faults: FaultView[];
  sessions: SessionView[];
  pagers: { name: string; afterMinutes: number; shocks: boolean }[];
  shocksLeft: number;
  /** The kind of process that holds the lock. */
  watcher: Role | null;
  problems: string[];
}

/** One line of the list to read before bed. */
export interface Readiness {
  id: string;
  status: 'ok' | 'warn' | 'fail';
  text: string;
  /** How to mend it. */
  fix: string | null;
}

export interface DrillReport {
  running: boolean;
  results: { pager: string; status: Delivery['status']; detail: string }[];
  acknowledgedBy: string | null;
}
