import path from 'node:path';
import { findProgram, splitCommand } from '../system/command-line.ts';
import { expandPath, type Places, settingPath } from './places.ts';

/** Finds a program named in the config, by path or on the PATH. */
export function locateProgram(name: string, places: Places): string | null {
  const isPath = /[\\/]/.test(expandPath(name, places));
  return findProgram(isPath ? settingPath(name, places) : name, programFolders(places));
}

/** The PATH, and the folder that pipx and the like install into, which is often not on it. */
export function programFolders({ env, userHome }: Places): string {
  return [env.PATH ?? env.Path, path.join(userHome, '.local', 'bin')].join(path.delimiter);
}

/** A command from the config as arguments, with its program's full path. Throws if there is no such program. */
export function resolveCommand(command: string | string[], places: Places): string[] {
  const [name = '', ...args] = splitCommand(command) ?? [];
  const program = locateProgram(name, places);
  if (!program) throw new Error(`the program ${name} was not found`);
  return [program, ...args.map((arg) => (/^~[\\/]/.test(arg) ? expandPath(arg, places) : arg))];
}
