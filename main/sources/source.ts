import type { Tokens } from '../agents/agent.ts';
import type { Problem } from '../base/problem.ts';
import type { DoneReport, HostLink, PlanCopy } from '../core/model/context.ts';
import type { Effect } from '../core/model/effects.ts';
import type { ProcessToCheck } from '../core/runs/runs.ts';
import type { WrappedCommand } from '../core/session/command.ts';
import type { SessionFacts } from '../core/session/facts.ts';
import type { RunningItem, Turn } from '../core/session/findings.ts';
import type { LimitWindow } from '../core/session/limits.ts';
import type { RunLedger } from '../storage/ledgers.ts';

/**
 * A place that sessions come from. It reports facts and carries out remedies, and decides nothing.
 * All arguments and results are plain JSON, so that a source can run in another process or on another machine.
 */
export interface SessionSource {
  /** The host whose sessions it has. */
  readonly hostId: string;
  /** It must not wait long, as every page waits for it. */
  scan(request: ScanRequest): Promise<SessionScan>;
  /** The keys of those that have died, among these processes that it once saw alive. */
  deadProcesses(processes: ProcessToCheck[]): Promise<string[]>;
  /** Leaves these ended sessions out of its scans, until they change again. */
  forget(sessionIds: string[]): void;
  /** At least the last `turns` turns, without the subagents'. Null if the session's records cannot be read. */
  conversation(sessionId: string, turns: number): Promise<Conversation | null>;
  output(sessionId: string, item: RunningItem): Promise<CommandOutput>;
  /** How a nudge would reach the session. It sends nothing. `areHooksInstalled` is about the watchdog's own machine. */
  route(sessionId: string, areHooksInstalled: boolean): Promise<Route>;
  /** It never throws. */
  perform(action: SessionAction): Promise<ActionResult>;
  /** Puts a question to a new client of the session's own agent. Throws, saying why, if there is no reply. */
  askAgent(sessionId: string, prompt: string, timeoutMs: number, signal: AbortSignal): Promise<string>;
  /** Has such a client say how much of its account's limits is used. Throws if it does not. */
  askLimits(sessionId: string, timeoutMs: number): Promise<LimitWindow[]>;
  /** Why neither could be done now, or null. */
  obstacleToAsking(sessionId: string): Promise<string | null>;
  /** Takes up a transcript that the user has named by its path. Returns its session's id, or null if it is none. */
  openTranscript?(path: string): Promise<string | null>;
  readonly folders: FolderReader;
  close(): void;
}

/** Reads a host's files by their paths, which are as `onHost` gives them. Each call may throw, saying why. */
export interface FolderReader {
  /** The main checkout of the repository that holds a folder. */
  repository(folder: string): Promise<string | null>;
  /** A folder with its links resolved, and the same folder in each of its worktrees. */
  project(folder: string): Promise<{ real: string; worktrees: string[] }>;
  /** The plan, and then those of its copies in other worktrees that can be read. */
  plan(file: string): Promise<PlanCopy[]>;
  spec(file: string): Promise<string>;
  /** Reads on from each cursor. The answers are in the order of the requests, and null where a share hangs. */
  usage(requests: UsageRequest[], period: Period): Promise<(UsageRead | null)[]>;
  /** The git checkouts that hold any of these folders. */
  checkouts(folders: string[], period: Period): Promise<Checkout[]>;
}

/** A file's host or share has not answered, so nothing new is known of the file. */
export class NoAnswer extends Error {}

export interface ScanRequest {
  now: number;
  /** Sessions that are neither alive nor written to since then are left out. */
  horizon: number;
  /** Null when nothing is armed. */
  missionEndsAt: number | null;
}

export interface SessionScan {
  /** Their `files` name their transcripts, as `onHost` gives them. */
  sessions: SessionFacts[];
  /** The oldest first. */
  commands: WrappedCommand[];
  doneReports: DoneReport[];
  agentNames: string[];
  liveProcesses: number;
  /** Some of it could not be read, so sessions may be missing. */
  isPartial: boolean;
  /** A scan in a few seconds may tell more, though no change will announce that. */
  needsRescan: boolean;
  problems: Problem[];
  /** Set by the source of another host. */
  link?: HostStatus;
}

export interface HostStatus extends HostLink {
  /** What to do about its trouble. */
  cure: string | null;
  /** The agents that have been used there. */
  agentNames: string[];
  areHooksInstalled: boolean;
  hasOwnWatchdog: boolean;
  /** Its shell prints something before each command. */
  greets: boolean;
}

export interface Conversation {
  /** The first prompt, which in an overnight run may be the only one. */
  task: string | null;
  turns: Turn[];
}

/** The end of what a running command has printed. `isShared` means that it may be another command's. */
export interface CommandOutput {
  text: string;
  at: number | null;
  isShared: boolean;
}

/** The way that text takes to a session or, where there is none, why. */
export interface Route {
  way: string | null;
  detail: string;
}

/** What came of an action: why it could not be carried out or, for a nudge that was, the way that it took. */
export interface ActionResult {
  obstacle: string | null;
  way?: string | undefined;
}

export type SessionAction =
  | Extract<Effect, { type: 'nudge' | 'restart' | 'answer' | 'stop-item' | 'brief' | 'stop-run' | 'release-run' }>
  /** Tells the session something without interrupting it. It has no result. */
  | { type: 'note'; sessionId: string; text: string };

/** The time that counts. After `to`, only the rest of a turn that was under way does, and only until `turnsEndBy`. */
export interface Period {
  from: number;
  to: number;
  turnsEndBy: number;
}

/** How far a run's transcripts have been read, and what they have told so far besides tokens. */
export type UsageCursor = Pick<
  RunLedger,
  'transcripts' | 'lastWords' | 'folders' | 'firstAt' | 'lastAt' | 'gitCallsAt'
>;

export interface UsageRequest {
  /** The id of each transcript's agent, by the transcript's name. */
  agentIds: Record<string, string>;
  cursor: UsageCursor;
}

export interface UsageRead {
  replies: ReplyUsage[];
  cursor: UsageCursor;
}

/** What a reply has used so far. The same `key` may come again, with as many tokens or more. */
export interface ReplyUsage {
  key: string;
  at: number;
  model: string | null;
  tokens: Tokens;
  /** Null unless the client states the cost. */
  usd: number | null;
}

export interface Checkout {
  /** Unique among all hosts. */
  id: string;
  /** Those of the folders asked about that lie in it. */
  folders: string[];
  /** Those made in the period. */
  commits: { hash: string; subject: string; at: number }[];
}
