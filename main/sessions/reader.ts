import type { SessionEvent } from '../core/activity.ts';
import type { Client, SessionFacts } from '../core/session.ts';
import type { SpooledEvent } from '../storage/hook-files.ts';

type Undated<Event> = Event extends unknown ? Omit<Event, 'at' | 'stamp'> : never;
export type UndatedEvent = Undated<SessionEvent>;

export interface ParsedRecord {
  at: number | null;
  sessionId: string | null;
  cwd: string | null;
  title: string | null;
  bySubagent: boolean;
  events: UndatedEvent[];
}

/** A running client's own note of itself. */
export interface Registration extends Omit<Client, 'liveness'> {
  sessionId: string;
  cwd: string;
  title: string | null;
  processStartedAt: number;
  startToken: string | null;
  pidDomain: string | null;
  /** Its tmux pane, such as `%3`. */
  pane: string | null;
}

/**
 * Everything that is known about one agent's files. The rest of `sessions` assumes only this shape:
 * a root holds project folders, and those hold transcripts of one JSON record a line.
 */
export interface AgentReader {
  /** The client's process name, for counting those that keep no registry. */
  processName: string;
  /** Whether a root, and so all that is under it, is this agent's. It goes by the path alone. */
  claims(location: string): boolean;
  /** Null for a file that is no transcript. A subagent's file names its session in its records. */
  identify(fileName: string): { id: string; isSubagent: boolean } | null;
  /** The folder whose transcripts, at any depth, belong to this one's session. */
  subagentFolder(transcript: string): string;
  /** Null for a record of no known type. */
  parseRecord(record: unknown): ParsedRecord | null;
  /** The folder that a session was started in, given one that it has since moved to. */
  startFolder(transcript: string, cwd: string): string;
  registryFolder(root: string): string;
  isRegistryFile(fileName: string): boolean;
  parseRegistration(json: unknown): Registration | null;
  transcriptPath(root: string, registration: Registration): string;
  /** Where running commands write their output, a file for each named after its task. */
  outputFolder(transcript: string): string;
  /** Whether a child of the client, by its command line, runs exactly this command. */
  runsCommand(commandLine: string, command: string): boolean;
  sharpen(session: SessionFacts, hookEvents: SpooledEvent[]): Pick<SessionFacts, 'activity' | 'dialog'>;
}

export type ReaderFor = (location: string) => AgentReader;
