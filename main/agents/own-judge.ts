import fs from 'node:fs';
import path from 'node:path';
import type { LimitWindow } from '../core/session/limits.ts';
import { type Environment, judgeFolder, type Places } from '../storage/places.ts';
import type { Query } from './database.ts';

/** The system prompt of a client that judges. The question itself comes on its stdin. */
export const JUDGE_ROLE = 'You review records of a coding agent. Answer with one JSON object.';

/** The session that a question is about. */
export interface JudgedSession {
  /** The folder of transcripts that it was found under. */
  root: string;
  transcriptPath: string;
  /** Its own folder, and its repository's. */
  folders: string[];
  /** The variables that its client had, and that the judge's will have too. */
  variables: Environment;
  /** Reads its database, if it is in one. */
  query?: Query | undefined;
}

/** Runs the agent's client with these arguments, and gives what it printed. `env` adds to its variables. Throws if it fails. */
export type RunClient = (args: string[], input?: string, env?: Environment) => Promise<string>;

/** How an agent's own client answers a question about one of its sessions. */
export interface OwnJudge {
  /** Matches the variables that choose its provider or account, given the names of all that it had. */
  providerVariables(names: string[]): RegExp;
  /** Matches an argument of a client that may have chosen another provider or account than its settings do. */
  providerFlag?: RegExp;
  /** The variables that lead the client to the session's settings. Throws, saying why, if those may not tell its provider. */
  variablesFor(session: JudgedSession, places: Places): Environment;
  /** The model's reply. The request offers no tool, and the client runs no hook, extension or server and saves no session. */
  ask(prompt: string, client: RunClient, session: JudgedSession, places: Places): Promise<string>;
  /** For an agent whose records do not tell its limits: the least call of that kind which prints them, and how to read it. */
  limits?: { args: string[]; input: string; read(printed: string): LimitWindow[] };
}

/** Makes the folder in which a judge's client runs. Sessions there are not watched. */
export function makeJudgeFolder(places: Places): string {
  const folder = judgeFolder(places);
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}

/** A folder and all above it, in which a client may look for its settings. */
export function foldersFrom(folder: string): string[] {
  return path.dirname(folder) === folder ? [folder] : [folder, ...foldersFrom(path.dirname(folder))];
}

/**
 * Lends a folder to serve as a client's home for one question. It has none of the user's hooks, extensions, servers and
 * instructions, and the session that is saved there goes with it.
 */
export async function inEmptyHome(places: Places, ask: (home: string) => Promise<string>): Promise<string> {
  const home = await fs.promises.mkdtemp(path.join(judgeFolder(places), 'home-'));
  try {
    return await ask(home);
  } finally {
    await fs.promises.rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
}
