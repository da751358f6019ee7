import type { PlatformPath } from 'node:path';
import type { Run } from '../runner.ts';

export const CHECK_EVERY_MINUTES = 5;
export const RESTART_AFTER_SECONDS = 10;

/** What differs between operating systems. Programs are run by a given `run`, so any adapter can be tested anywhere. */
export interface Platform {
  name: 'linux' | 'darwin' | 'win32';
  paths: PlatformPath;
  hasProcessGroups: boolean;
  /** Without Unix file modes, a file is as private as its folder. */
  hasFileModes: boolean;
  /** Set for every program that we run. */
  childVariables?: Record<string, string>;
  scriptEnding: string;
  /** A script that sets the job's variables and runs it, passing on its own arguments. */
  script(job: Job): string;
  /** How a program that is given no shell runs such a script. Left out where a shell can be relied on. */
  withoutShell?(script: string): string[];
  /** Splits as the system's shell would, expanding nothing. Throws if a quote is left open. */
  splitCommand(command: string): string[];

  pidExists(pid: number): boolean;
  /** Names the set of processes that we can see. A pid from another domain says nothing here. */
  pidDomain(): string;
  /** Whether a pid that was registered with this domain, under this folder, is one of those. */
  isLocalPid(domain: string | null, folder: string): boolean;
  /** Null where it cannot be had without starting a program. So are the next five. */
  quickStartToken(pid: number): string | null;
  quickParent(pid: number): number | null;
  quickArguments(pid: number): string[] | null;
  outputFileOf(pid: number): string | null;
  quickVariables(pid: number): Variables | null;
  variableOf(pid: number, name: string): string | null;
  /** Whether it is known to run as another user, or in a sandbox or under a limit that a child of ours would not have. */
  isConfined(pid: number): boolean;
  /** Empty unless all of it could be read, as a process that is missing from it counts as dead. */
  listProcesses(run: Run): Promise<ProcessInfo[]>;
  /** The variables that these were started with, by pid. For a system that tells them only through a program. */
  listVariables?(processes: ProcessInfo[], run: Run): Promise<Map<number, Variables>>;
  inspectProcesses(processes: ProcessInfo[], run: Run): Promise<InspectedProcess[]>;
  /** Throws if the system refuses. */
  endTree(pid: number, run: Run): Promise<void>;

  /** The schedulers that this system may have. The first is the one to use. */
  schedulers(account: Account): Promise<[Scheduler, ...Scheduler[]]>;
  /** Left out where a user cannot have one. */
  service?(account: Account): Service;
  /** Not Electron's login items: Linux has none, they may fail unsigned on macOS, and the terminal cannot reach them. */
  loginEntry(account: Account): Entry<string>;
  /** Null if the system will not say. */
  battery(run: Run): Promise<{ isPresent: boolean; isDischarging: boolean } | null>;
  /** The enabled tasks of Task Scheduler, where there is one. Null if it will not say. */
  scheduledTasks?(run: Run): Promise<{ name: string; args: string }[] | null>;
}

export type Variables = Record<string, string>;

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** Null on Windows, which has no process groups. */
  group: number | null;
  name: string;
  /** Its arguments, unquoted, with a space between each two. Empty if the system will not say. */
  commandLine: string;
  /** Differs between two processes that had the same pid. */
  startToken: string;
  /** To the second, and it moves when the clock is set. */
  startedAt: number;
  /** Only where they were asked for. */
  variables?: Variables | undefined;
}

/** Each is null where the system will not say. */
export interface InspectedProcess extends ProcessInfo {
  cwd: string | null;
  openFiles: string[] | null;
}

/** The account that is being set up. */
export interface Account {
  places: { home: string; userHome: string; env: Record<string, string | undefined> };
  uid: number;
  run: Run;
  write(file: string, content: string | Buffer, mode?: number): void;
}

/** A program to start, with the variables that it needs. They may hold a proxy's password. */
export interface Job {
  argv: string[];
  env: Record<string, string>;
  /** A script succeeds in silence if one of these files is gone. */
  onlyWith?: string[];
}

/** Something that the system starts for us. */
export interface Entry<What> {
  install(what: What): Promise<void>;
  uninstall(): Promise<void>;
  isInstalled(): Promise<boolean>;
}

export interface Scheduler extends Entry<Job> {
  name: 'systemd' | 'cron' | 'launchd' | 'task-scheduler';
  runsLoggedOut(): Promise<boolean>;
}

/** Keeps a script running, and starts it again whenever it ends. */
export interface Service extends Entry<string> {
  name: 'systemd' | 'launchd';
  /** Whether its manager can be reached from here. */
  isAvailable(): Promise<boolean>;
  isRunning(): Promise<boolean>;
  runsLoggedOut(): Promise<boolean>;
}
