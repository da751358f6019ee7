import { folderName } from '../../base/paths.ts';
import { isAfter, latest } from '../../base/time.ts';
import { type Activity, progressOf, resultOf } from './activity.ts';
import type { WrappedCommand } from './command.ts';
import type { FailureCause } from './events.ts';
import { onHost, shortId } from './host.ts';
import type { Launch } from './launch.ts';
import type { LimitReading } from './limits.ts';
import type { Request } from './requests.ts';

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

/** What a session's permissions make it stop and ask a person for. `commands` means those that no rule allows. */
export const ASKS_BEFORE = ['nothing', 'commands', 'carrying-out-plan', 'leaving-sandbox'] as const;
export type AsksBefore = (typeof ASKS_BEFORE)[number];

/** A process on a session's host. */
export interface ProcessRef {
  pid: number;
  /** Differs between two processes that had the same pid. Null if that is not known. */
  startToken: string | null;
}

/** The process that runs a session, and what it last said it was doing. */
export interface Client {
  /** 0 when it is only known that no process runs the session. */
  pid: number;
  /** The process runs other sessions too, so its pid does not stand for this one. */
  isShared?: boolean;
  /** Differs between two processes that had the same pid. Null if the client does not say. */
  startToken: string | null;
  /** Null when it was never seen alive, or its parent had already gone. */
  parentPid: number | null;
  /** The processes above it that could be its script, the nearest first. They end below a person's shell, a terminal, an editor, a scheduler or init. */
  ancestors?: ProcessRef[] | undefined;
  /** The session whose agent started it, by ancestry or environment. Null if its process was seen and none did. */
  startedBy?: string | null | undefined;
  /** A program drives it, and it has no prompt to come back to. */
  isHeadless: boolean;
  /** `unknown` for a process of another machine or container. */
  liveness: 'alive' | 'dead' | 'unknown';
  startedAt: number;
  status: 'busy' | 'idle' | 'background' | 'waiting' | null;
  statusAt: number;
  waitingFor: WaitCause | null;
  /** When its command last printed something, for a client that says so. */
  outputAt?: number | undefined;
  /** Known only while it lives. */
  launch?: Launch | undefined;
}

export interface SessionFacts {
  /** It includes the host, as `onHost` gives it. */
  id: string;
  /** The id of the source that found it. */
  source: string;
  /** The host whose pids and paths it names. */
  hostId: string;
  /** `id` is for JSON, and `name` for sentences. */
  agent: { id: string; name: string };
  /** The folder of transcripts that it was found under. */
  root: string;
  /**
   * The machine that it runs on, by name. In a mounted folder, only a client or a UNC root can say that it is another
   * than this one, so a container's session reads as this machine's again once its client has left.
   */
  host: string;
  /** False for a client whose transcript has never been seen. */
  hasTranscript: boolean;
  cwd: string;
  /** The folder of the main checkout of the repository that holds `cwd`, if one does. */
  repository?: string | undefined;
  title: string | null;
  /** The git branch that its records name. */
  branch?: string | undefined;
  /** These two are for an agent whose records tell. */
  asksBefore?: AsksBefore | undefined;
  limits?: LimitReading[] | undefined;
  /** When it began, or its present process took it up. Null when that is not known. */
  startedAt: number | null;
  activity: Activity;
  subagents: { id: string; activity: Activity }[];
  client: Client | null;
  /** A dialog that a hook has reported, and nothing has followed. */
  dialog: { at: number; cause: WaitCause; tool: string | null } | null;
  /** Its dialogs that can be answered from outside, the oldest first. */
  requests?: Request[];
  /** When the foreground command last printed something. */
  outputAt: number | null;
  /** When a background command that is still running last did. */
  backgroundOutputAt: number | null;
  /** Set when a hook is the only way to reach it, and its client obeys that only so often. */
  nudgesLeft?: number | undefined;
  /** Why no text can be given to it at its prompt, if that is known. */
  whyUnreachable?: string | undefined;
  /** Why it cannot be halted in mid-work, if that is known. */
  whyUnstoppable?: string | undefined;
  /** The tmux pane that it runs in, such as `%3`, and that pane's server if it is not the default one. */
  terminal?: { pane: string; socket?: string | undefined } | undefined;
  /** Its transcripts, but for those in its subagents' folder, and when each or any of those was last written to. */
  files?: { path: string; modifiedAt: number }[];
  /** Its transcript hangs or is away. The facts are the last that were seen, and its files must not be touched. */
  isOutOfReach?: boolean;
  /** Neither its transcript nor its client is there any more. */
  hasVanished?: boolean;
  /** The wrapped command that it runs beneath, or is. */
  command?: WrappedCommand;
}

/** For a session that stands in for a command, or for one that is out of sight. */
export const NO_DETAILS = {
  root: '',
  title: null,
  subagents: [],
  dialog: null,
  outputAt: null,
  backgroundOutputAt: null,
};

/** A session's own activity, followed by those of its subagents. */
export function activitiesOf({ activity, subagents }: Pick<SessionFacts, 'activity' | 'subagents'>): Activity[] {
  return [activity, ...subagents.map((subagent) => subagent.activity)];
}

export function lastProgress(session: SessionFacts): number | null {
  return latest(...activitiesOf(session).map(progressOf));
}

export function lastResult(session: SessionFacts): number | null {
  return latest(...activitiesOf(session).map(resultOf));
}

/** Its folder, as a marker names it. */
export function locationOf({ hostId, cwd }: Pick<SessionFacts, 'hostId' | 'cwd'>): string {
  return cwd && onHost(hostId, cwd);
}

/** Where it works, alike for all worktrees of one repository. A client's own worktree may be gone by now. */
export function repositoryOf({ repository, cwd }: SessionFacts): string {
  return repository ?? cwd.replace(/[\\/]\.\w+[\\/]worktrees[\\/].*$/, '');
}

/** The last reply or result, also if it was nothing new. */
export function lastStep(session: SessionFacts): number | null {
  return latest(...activitiesOf(session).map(({ progressAt }) => progressAt));
}

export function lastToolCall(session: SessionFacts): number | null {
  return latest(...activitiesOf(session).map(({ calledToolAt }) => calledToolAt));
}

/** A person's last prompt has been met with talk alone. */
export function hasOnlyTalked(session: SessionFacts): boolean {
  return isAfter(session.activity.personPromptAt, lastToolCall(session));
}

export function lastEvent(session: SessionFacts): number | null {
  return latest(...activitiesOf(session).map(({ lastEventAt }) => lastEventAt));
}

/** The background tasks that still run. A subagent's task is over too when its end was reported to the parent. */
export function runningTasks(session: Pick<SessionFacts, 'activity' | 'subagents'>): Activity['tasks'] {
  const all = activitiesOf(session);
  const isOver = (id: string, own: Activity): boolean => all.some((one) => one !== own && one.endedTasks.includes(id));
  return all.flatMap((own) => own.tasks.filter(({ id }) => !isOver(id, own)));
}

/** Whether there is evidence that its client has gone. A missing registry entry proves nothing. */
export function isGone({
  client,
  activity,
  hasVanished = false,
}: Pick<SessionFacts, 'client' | 'activity' | 'hasVanished'>): boolean {
  return hasVanished || client?.liveness === 'dead' || (activity.closed && client?.liveness !== 'alive');
}

/** Whether a program drives the session. Without a sign of that, it counts as interactive. */
export function isHeadless({ client, activity }: SessionFacts): boolean {
  return activity.isHeadless || client?.isHeadless === true;
}

export function sessionName(session: Pick<SessionFacts, 'id' | 'cwd'>): string {
  return folderName(session.cwd || shortId(session.id));
}

/** Whether its client waits for a prompt. Never at a dialog: there, "continue" and Enter approve the command. */
export function isAtPrompt(session: Pick<SessionFacts, 'client' | 'activity' | 'hasVanished'>): boolean {
  const status = session.client?.status;
  return !isGone(session) && (status ? isPromptStatus(status) : session.activity.turn !== 'open');
}

export function isPromptStatus(status: Client['status']): boolean {
  return status === 'idle' || status === 'background';
}
