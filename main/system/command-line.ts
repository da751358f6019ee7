import path from 'node:path';
import which from 'which';
import { platform } from './platform/current.ts';

/** Splits as a shell would, expanding nothing. On Windows a backslash is no escape. Null if a quote is left open. */
export function splitCommand(command: string | string[]): string[] | null {
  if (Array.isArray(command)) return command;
  try {
    return platform.splitCommand(command);
  } catch {
    return null;
  }
}

/** The full path of a program, which is never taken from the current folder. `which` alone would try that on Windows. */
export function findProgram(name: string, searchPath: string = process.env.PATH ?? '/usr/bin:/bin'): string | null {
  const folders = searchPath.split(path.delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  const candidates = path.isAbsolute(name) ? [name] : folders.map((folder) => path.join(folder, name));
  for (const candidate of candidates.filter(path.isAbsolute)) {
    const found = which.sync(candidate, { nothrow: true });
    if (found) return found;
  }
  return null;
}
