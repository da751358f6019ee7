import type { ProcessToCheck } from '../../core/runs/runs.ts';
import type { RunningItem } from '../../core/session/findings.ts';
import type { LimitWindow } from '../../core/session/limits.ts';
import type {
  ActionResult,
  CommandOutput,
  Conversation,
  FolderReader,
  Route,
  SessionAction,
  SessionScan,
} from '../source.ts';

// What the watchdog asks of a probe: JSON-RPC over stdio, one message to a line. Ids, paths and times are those of the
// probe's own machine. The probe asks nothing, and may only say `CHANGED`, once after each scan.

/** These three are lines of their own, before the first message. Any other line there is a shell's greeting. */
export const HANDSHAKE = {
  sendKit: 'session-watchdog: send the probe',
  oldNode: 'session-watchdog: Node is too old',
  ready: 'session-watchdog: ready',
};
export const CHANGED = 'changed';
export const LONGEST_MESSAGE = 16 * 1024 * 1024;

/** All that a probe is told of the settings and the mission. It holds no secret. */
export interface ProbeSettings {
  /** Sessions that are neither alive nor written to for this long are left out. */
  lookBackMs: number;
  missionEndsAt: number | null;
  /** It follows its sessions live, and says when one has changed. */
  follows: boolean;
  agentIds: string[];
  asksAgents: boolean;
  mayAllow: boolean;
  /** The sets of pids that its machine has had before a restart. */
  endedDomains: string[];
  /** For a share: the only folders that it reads. */
  roots?: { path: string; agentId: string }[];
}

export interface Hello {
  pidDomain: string;
  home: string;
}

/** All of a scan but its sessions, and how the watchdog is set up there. */
export interface ScanSummary extends Omit<SessionScan, 'sessions' | 'link'> {
  areHooksInstalled: boolean;
  hasOwnWatchdog: boolean;
}

/** What has changed since the last scan. With `hasMore`, the next one brings the rest. */
export interface ScanChanges {
  now: number;
  /** Each is checked alone, so that one bad session does not hide the others. */
  sessions?: unknown[];
  gone?: string[];
  summary?: ScanSummary;
  hasMore?: boolean;
}

export interface HooksRequest {
  action: 'install' | 'uninstall' | 'status';
  project?: string | undefined;
  mayAllow: boolean;
  byAgent: boolean;
}

export interface HooksThere {
  file: string;
  installed: boolean;
  allows: boolean;
  disabled: boolean;
  extensions: { agent: string; file: string; installed: boolean }[];
  /** The command for `run` and `done`. */
  launcher: string;
}

export interface ProbeMethods extends FolderReader {
  hello(): Promise<Hello>;
  /** Gives its time. */
  ping(): Promise<number>;
  /** Without settings, those of the last scan hold. With `isFirst`, everything counts as changed. */
  scan(news?: { settings: ProbeSettings; isFirst: boolean }): Promise<ScanChanges>;
  deadProcesses(processes: ProcessToCheck[]): Promise<string[]>;
  forget(sessionIds: string[]): Promise<null>;
  conversation(sessionId: string, turns: number): Promise<Conversation | null>;
  output(sessionId: string, item: RunningItem): Promise<CommandOutput>;
  route(sessionId: string): Promise<Route>;
  perform(action: SessionAction): Promise<ActionResult>;
  askAgent(sessionId: string, prompt: string, timeoutMs: number): Promise<string>;
  askLimits(sessionId: string, timeoutMs: number): Promise<LimitWindow[]>;
  obstacleToAsking(sessionId: string): Promise<string | null>;
  hooks(request: HooksRequest): Promise<HooksThere>;
}

export type Method = keyof ProbeMethods;
export type Arguments<Name extends Method> = Parameters<ProbeMethods[Name]>;
export type Reply<Name extends Method> = Awaited<ReturnType<ProbeMethods[Name]>>;
