import path from 'node:path';
import { holds } from '../base/paths.ts';
import type { Places } from '../storage/places.ts';
import { programFolders } from '../storage/programs.ts';
import { findProgram } from '../system/command-line.ts';
import { realPathOf } from '../system/files.ts';

/**
 * Finds a program outside the watched folders, as an agent can write where it works. The PATH is for the client too,
 * which looks for programs of its own.
 */
export function findTrustedProgram(
  watchedFolders: string[],
  name: string,
  places: Places,
): { program: string; PATH: string } {
  // A session in the home folder would rule out every program that the user has installed.
  const folders = watchedFolders.filter((folder) => !holds(folder, places.userHome)).map(realPathOf);
  const isOutside = (file: string): boolean =>
    path.isAbsolute(file) && !folders.some((folder) => holds(folder, realPathOf(file)));
  const PATH = programFolders(places).split(path.delimiter).filter(isOutside).join(path.delimiter);
  const program = findProgram(name, PATH);
  if (!program || !isOutside(program)) throw new Error(`${name} is not on the PATH, outside the watched folders`);
  return { program, PATH };
}
