import { type Activity, type FailureCause, progressOf } from './activity.ts';
import { folderName } from './folders.ts';
import { latest } from './time.ts';

export const SESSION_STATES = [
  'working',
  'retrying',
  'stalled',
  'looping',
  'waiting',
  'failed',
  'crashed',
  'limited',
  'sleeping',
  'idle',
  'exited',
] as const;

export type SessionState = (typeof SESSION_STATES)[number];
export type WaitCause = 'permission' | 'question' | 'plan' | 'dialog';
export type Cause = FailureCause | WaitCause | 'api' | 'tool' | 'scheduled' | 'background';

/** The process that runs a session, and what it last said it was doing. */
export interface Client {
  pid: number;
  /** `unknown` for a process of another machine or container. */
  liveness: 'alive' | 'dead' | 'unknown';
  startedAt: number;
  status: 'busy' | 'idle' | 'background' | 'waiting' | null;
  statusAt: number;
  waitingFor: WaitCause | null;
}

export interface SessionFacts {
  id: string;
  cwd: string;
  title: string | null;
  /** When it began, or its present process took it up. Null when that is not known. */
  startedAt: number | null;
  activity: Activity;
  subagents: { id: string; activity: Activity }[];
  client: Client | null;
  /** A dialog that a hook has reported, and nothing has followed. */
  dialog: { at: number; cause: WaitCause; tool: string | null } | null;
  /** When the foreground command last printed something. */
  outputAt: number | null;
  /** Its transcript hangs or is away. The facts are the last that were seen, and its files must not be touched. */
  isOutOfReach?: boolean;
}

export function lastProgress(session: SessionFacts): number | null {
  return latest(progressOf(session.activity), ...session.subagents.map(({ activity }) => progressOf(activity)));
}

export function lastEvent(session: SessionFacts): number | null {
  return latest(session.activity.lastEventAt, ...session.subagents.map(({ activity }) => activity.lastEventAt));
}

/** Needs evidence: a missing registry entry proves nothing. */
export function isGone({ client, activity }: SessionFacts): boolean {
  return client?.liveness === 'dead' || (activity.closed && client?.liveness !== 'alive');
}

export function sessionName(session: Pick<SessionFacts, 'id' | 'cwd'>): string {
  return folderName(session.cwd || session.id.slice(0, 8));
}
