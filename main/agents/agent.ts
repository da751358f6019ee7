import type { Activity } from '../core/session/activity.ts';
import type { SessionEvent } from '../core/session/events.ts';
import type { AsksBefore, Client, SessionFacts } from '../core/session/facts.ts';
import type { Launch } from '../core/session/launch.ts';
import type { LimitWindow } from '../core/session/limits.ts';
import type { Answer, Request } from '../core/session/requests.ts';
import type { SpooledEvent } from '../storage/hook-files.ts';
import type { Environment, Places } from '../storage/places.ts';
import type { InspectedProcess } from '../system/processes.ts';
import type { Database } from './database.ts';
import type { OwnJudge } from './own-judge.ts';

type Undated<Event> = Event extends unknown ? Omit<Event, 'at' | 'stamp'> : never;
export type UndatedEvent = Undated<SessionEvent>;

export interface ParsedRecord {
  at: number | null;
  /** For an agent whose records name their session. */
  sessionId?: string | null;
  cwd: string | null;
  title?: string | null;
  /** Each of these three stands until another record names it. A detached checkout's branch is `HEAD`. */
  branch?: string | null | undefined;
  asksBefore?: AsksBefore | undefined;
  limits?: LimitWindow[] | undefined;
  bySubagent?: boolean;
  /** Tells apart the subagents that write into their parent's file. */
  subagentId?: string | null;
  events: UndatedEvent[];
  /**
   * It leaves the client at a dialog. `permission` holds only while the command that it asks for is not running, and
   * given `after`, only once it has stood for that long. One that `isCertain` holds whatever runs, as its answer will
   * be recorded. `at` is for one that an earlier record opened.
   */
  dialog?:
    | ({ cause: Exclude<Request['kind'], 'stopped'>; after?: number; isCertain?: boolean; at?: number } & Pick<
        Request,
        'text' | 'reason' | 'options'
      >)
    | undefined;
  /** The next record may withdraw it, as it may any failure. */
  isProvisional?: boolean;
  /** The failure or the provisional record just before it was not final after all. */
  withdrawsLast?: boolean;
  /** The latest that a running call has printed, for an agent that records it. */
  output?: { callId: string; text: string } | undefined;
  /** It is the agent's own, but of a kind or a version that the parser does not know. */
  isUnknown?: boolean;
}

/** Null for a record of no known type. It may start in mid-file, and is given each record once. */
export type Parser = (record: unknown) => ParsedRecord | null;

/** Reads a file's first record. Null if its first line is none, and undefined while that line is being written. */
export type Header = () => unknown;

/** No token is in two of the first four. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** Those of `cacheWrite` that are kept for an hour, and cost more. */
  longCacheWrite?: number;
}

/** What a record says of tokens and money. */
export type Usage =
  /** The records of one reply share an `id`. Without a `model` it is the last one named, and without `usd` it is priced. */
  | { type: 'reply'; id: string; model: string | null; tokens: Tokens; usd: number | null }
  | { type: 'model'; model: string | null }
  /** What the whole session has cost so far with one model. */
  | { type: 'bill'; model: string; tokens: number; usd: number };

export interface Identity {
  id: string;
  isSubagent: boolean;
  /** A subagent's session, unless its records name that. */
  parentId?: string;
}

/** Where transcripts lie under a root. Each holds one JSON record a line. */
export interface Layout {
  /** How many folders may stand between a root and a transcript: 1 for `root/project/file`. */
  depths: number[];
  /** The name of every transcript, where each session has a folder. Old sessions' folders are then not listed. */
  onlyName?: string;
  isTranscript(fileName: string): boolean;
  /** Null while the file does not say yet. */
  identify(file: string, header: Header): Identity | null;
  /** The folder whose transcripts, at any depth, belong to this one's session. */
  subagentFolder?(transcript: string, sessionId: string): string;
  /** The folder that a session was started in, given one that it has since moved to. */
  startFolder?(transcript: string, cwd: string): string;
  /** Where running commands write their output, a file for each named after its task. */
  outputFolder?(transcript: string): string;
  /** For an agent that keeps titles apart from its transcripts. */
  titleOf?(root: string, sessionId: string): string | null;
}

/** A process that runs a session, or did. Whether it still lives is found out for it. */
export interface ClientEntry extends Omit<Client, 'liveness' | 'parentPid'> {
  sessionId: string;
  transcriptPath: string;
  cwd: string;
  title: string | null;
  processStartedAt: number;
  pidDomain: string | null;
  /** Its tmux pane, such as `%3`. */
  pane: string | null;
  /** A daemon starts it again if it is killed. */
  isSupervised?: boolean;
  /** It takes nudges from the outbox while it is idle. */
  takesMessages?: boolean;
  /** Where it writes its launch during a mission. For a client that hides its flags from other processes. */
  launchFile?: string;
  /** The usage limit that it last met in this turn. For a client that waits one out, and records nothing of it. */
  limit?: { at: number; resetAt: number } | undefined;
  /** One of its flags may choose its provider. For a client that hides its flags from other processes. */
  hasProviderFlag?: boolean | undefined;
  /** A person has ended it. For a client that says so here, and not in its transcript. */
  wasQuit?: boolean | undefined;
}

/** Reads the files in which clients say what they run. */
export type Registry = () => ClientEntry[];

export interface SessionFile {
  id: string;
  path: string;
  cwd: string | null;
  startedAt: number;
  writtenAt: number;
  isAtRest: boolean;
}

/** `none` says that no process runs a session, and so may page as a crash. In doubt it is `unknown`. */
export type Ownership = InspectedProcess | 'none' | 'unknown';

/** Matches the agent's processes to its sessions, by their ids, where no registry does. */
export type OwnerFinder = (
  processes: InspectedProcess[],
  sessions: SessionFile[],
  places: Places,
) => Map<string, Ownership>;

export interface HookStatus {
  file: string;
  installed: boolean;
  /** The agent is set to run no hooks. */
  disabled: boolean;
  skill: boolean;
  /** The hook for dialogs is among them. */
  answers?: boolean;
  /** That hook has the right to allow. */
  allows?: boolean;
}

export interface HookInstaller {
  status(): HookStatus;
  install(options: { skill: boolean; allows?: boolean }): void;
  /** Brings what an earlier release installed up to date, and installs nothing. Without `allows`, that right stays. */
  update?(allows?: boolean): void;
  uninstall(): void;
}

/** A line for a shell or, with `args`, a program that is run without one. */
export interface HookCommand {
  command: string;
  args?: string[];
}

export interface HookSources {
  /** The first is the one to install. The others count as installed too. */
  hookCommands: [HookCommand, ...HookCommand[]];
  /** What the skill runs, quoted for `sh`, and for PowerShell where an agent may use that. */
  command: string;
  powerShellCommand: string | null;
  skillTemplate: string;
  /** The folder of our bundles. */
  dist: string;
}

/** The least that an agent writes, but for each record's `timestamp`. The demo night plays its part with these. */
export interface DemoRecords {
  /** Below its root. */
  file: string;
  start(cwd: string): object[];
  prompt(text: string): object[];
  call(id: string, command: string): object[];
  result(id: string): object[];
  outage(): object[];
  finish(text: string): object[];
}

/** How an agent's dialogs are read and answered from outside. No key is ever pressed at one. */
export interface Dialogs {
  /**
   * Those that can be answered now, of all its sessions. It is called at every pass. Without it, they are the ones in
   * the transcripts of sessions that a shared client runs.
   */
  list?(places: Places): (Request & { sessionId: string })[];
  /** Throws, saying why, unless the client has taken the answer. */
  answer(
    places: Places,
    requestId: string,
    answer: Answer,
    session: SessionFacts & { transcriptPath: string | null },
  ): Promise<void>;
}

export type KnownSession = SessionFacts & { transcriptPath: string };

/** What a client that runs several sessions can be asked to do with one. Each throws, saying why, unless it is done. */
export interface DaemonControl {
  /** Adds text to what the model reads, and starts no turn. */
  brief(text: string): Promise<void>;
  /** Ends its turn, and whatever would start the next. */
  halt(): Promise<void>;
  startTurn(text: string): Promise<void>;
}

export interface RestartRequest {
  sessionId: string;
  /** The folder of transcripts that it was found under. */
  root: string;
  transcriptPath: string;
  flags: string[];
  isHeadless: boolean;
  prompt: string;
}

export interface Invocation {
  argv: string[];
  env: Environment;
}

/** How a killed client is resumed without a terminal. */
export interface Restarter {
  /**
   * Reads a live client's command line, its program first. It keeps every flag that bears on permissions, and gives an
   * obstacle for one that it does not know. Unless `isExact`, the words were split at every space.
   */
  readLaunch(words: string[], isExact: boolean): Launch;
  /** Matches the variables that choose its provider, account or guards, given the names of all that it had. */
  providerVariables(names: string[]): RegExp;
  /** Where clients write their `launchFile`, for as long as the folder exists. Null where the agent has never run. */
  launchFolder?(places: Places): string | null;
  /** Its first word is a program's name. It runs in the session's folder, and may exit at once or do the work itself. */
  command(request: RestartRequest, places: Places): Promise<Invocation> | Invocation;
}

/** All that is known about one coding agent. What it cannot do, it leaves out. */
export interface Agent {
  /** Only for a client whose request, as a test with the real one shows, offers the model no tool. */
  ownJudge?: OwnJudge;
  /** `id` is for JSON, and `name` for sentences such as "Claude died mid-turn". */
  id: string;
  name: string;
  /** The folders where it may keep transcripts, the usual one first. */
  roots(places: Places): [string, ...string[]];
  /** The variables that move its files, which a schedule must record. */
  variables?(places: Places): Environment;
  layout: Layout;
  /** For an agent that keeps its sessions there. A session's path is then the database's, followed by its id. */
  database?: Database;
  /** One for each file. */
  createParser(header: Header, transcript: string): Parser;
  /** Only its client or its hook can tell that a session is headless. The transcript is then read again as such. */
  recordsHideHeadless?: boolean;
  /** For how many milliseconds a reply that seems to end the turn may yet be followed by more. A scan waits that out. */
  endingSettlesIn?: number;
  /**
   * Tells from its text alone a line that leaves an open turn as it is, such as a tool's result. Such lines are folded
   * in together at the next scan, which costs a fraction. So a wrong yes only delays, and a wrong no only costs.
   */
  isStep?(line: string): boolean;
  demo?: DemoRecords;
  /** Only the report and a budget ask for this, so following a transcript does not pay for it. */
  readUsage?(record: unknown, header: Header): Usage[];
  /** What a person runs, in the session's folder, to take it up again. */
  resumeCommand?(sessionId: string): string[];
  clients: {
    processName: string;
    /** Matches a client that runs under another name, such as `node`. */
    commandLine?: RegExp;
    /** Matches a process that only starts the client, and ends with it. */
    launcher?: RegExp;
    /** Matches a client that a program drives, for an agent whose transcript does not say. */
    headless?: RegExp;
    /** What a command's environment says of the client above it. Null if there is none. */
    callerIn?(env: Environment): { sessionId: string | undefined } | null;
    /** Matches a child of a client that runs none of its commands. */
    helper?: RegExp;
    /** For a client that runs several sessions: how to know it, and the variable that says whose a command is. */
    sharing?: { commandLine: RegExp; sessionVariable: string };
    createRegistry?(root: Root): Registry;
    findOwners?: OwnerFinder;
    /** When a person's command last ended a session's client, for an agent whose transcript does not say. */
    stoppedByHandAt?(root: string, sessionId: string): number | null;
    /** When a client's request last failed, if one has since `since`, for an agent whose transcript has no retries. */
    retriedAt?(transcript: string, pid: number, since: number): number | null;
    /** The folder that changes when a client does. */
    registryFolder?(root: Root): string;
  };
  control?: {
    /** Matches a terminal's screen on which Enter would choose something. Without it, no key is ever sent. */
    menu?: RegExp;
    /** The agent's own command for handing a session a message. */
    messageCommand?(transcript: string, sessionId: string, text: string): Invocation;
    daemon?(session: KnownSession): DaemonControl;
    /** At SIGINT, a headless client ends its commands and leaves its session resumable. */
    stopsAtSigint?: boolean;
    /** The tools whose command shows in their process's command line. No other call is ever killed. */
    killableTools?: string[];
    /** Whether a child of the client, by its command line, runs exactly this command. */
    runsCommand?(commandLine: string, command: string): boolean;
  };
  dialogs?: Dialogs;
  /** What a person does so that a session no longer stops to ask, as a sentence. */
  toStopAsking?: string;
  restart?: Restarter;
  hooks?: {
    /** What is installed, as in "the hooks of Gemini". */
    kind: 'hooks' | 'extension' | 'plugin';
    /** When a request for permission opened that may still be open. For a client whose transcript does not show them. */
    dialogAt?(places: Places, sessionId: string, turns: Activity[]): number | null;
    /** Whether a program gave a session its last prompt. Undefined if no hook has said. */
    saysHeadless?(places: Places, sessionId: string): boolean | undefined;
    /** For a hook that waits for nudges: how many turns in a row it may start. A tool call or a typed prompt renews them. */
    wakeLimit?: number;
    /** Null when there is nothing to install them in. */
    createInstaller(places: Places, sources: HookSources, project?: string): HookInstaller | null;
    applyEvents?(session: SessionFacts, events: SpooledEvent[]): Pick<SessionFacts, 'activity' | 'dialog'>;
  };
}

/** A folder of transcripts, and whose they are. */
export interface Root {
  path: string;
  agent: Agent;
  places: Places;
  /** The sets of pids that its machine has had before a restart. No process of those lives. */
  endedDomains?: string[];
}
