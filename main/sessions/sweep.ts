import fs from 'node:fs';
import path from 'node:path';
import type { Problem } from '../core/problem.ts';
import { causeOf, errorCode, statOrNull } from '../system/files.ts';
import type { AgentReader } from './reader.ts';

const FILES_PER_STEP = 64;

/** The project folders under some roots, those with the newest sessions first, and why any root could not be read. */
export function* listProjects(roots: string[]): Generator<void, { folders: string[]; failures: Map<string, string> }> {
  const found: { folder: string; modifiedAt: number }[] = [];
  const failures = new Map<string, string>();
  for (const root of roots) {
    try {
      for (const name of fs.readdirSync(root)) {
        const folder = path.join(root, name);
        const stats = statOrNull(folder);
        if (stats?.isDirectory()) found.push({ folder, modifiedAt: stats.mtimeMs });
        if (found.length % FILES_PER_STEP === 0) yield;
      }
    } catch (error) {
      failures.set(root, causeOf(error));
    }
  }
  return {
    folders: found.sort((a, b) => b.modifiedAt - a.modifiedAt).map(({ folder }) => folder),
    failures,
  };
}

export function unreadable(folder: string, cause: string): Problem {
  return { about: 'transcripts', text: `Transcripts in ${folder} cannot be read: ${cause}` };
}

/**
 * Reports the transcripts of one project folder that were written since `horizon`, or whose session is `wanted`.
 * Subagents' folders are not entered: only a session that is itself recent or alive can have one at work.
 */
export function* sweepFolder(
  folder: string,
  reader: AgentReader,
  { horizon, wanted }: { horizon: number; wanted: (id: string) => boolean },
  onFound: (file: string) => void,
): Generator<void, Problem[]> {
  let names: string[];
  try {
    names = fs.readdirSync(folder);
  } catch (error) {
    const isGone = errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
    return isGone ? [] : [unreadable(folder, causeOf(error))];
  }
  let seen = 0;
  for (const name of names) {
    const identity = reader.identify(name);
    if (!identity) continue;
    const file = folder + path.sep + name;
    if (wanted(identity.id) || (statOrNull(file)?.mtimeMs ?? 0) >= horizon) onFound(file);
    if (++seen % FILES_PER_STEP === 0) yield;
  }
  yield;
  return [];
}
