import path from 'node:path';
import { split } from 'shlex';
import { parseArgsStringToArgv } from 'string-argv';
import which from 'which';

/** Splits as a shell would, expanding nothing. On Windows a backslash is no escape. Null if a quote is left open. */
export function splitCommand(command: string | string[], platform = process.platform): string[] | null {
  if (Array.isArray(command)) return command;
  try {
    return platform === 'win32' ? parseArgsStringToArgv(command) : split(command);
  } catch {
    return null;
  }
}

/** The full path of a program. pipx and the like install into a folder that is often not on the PATH. */
export function findProgram(name: string, userHome: string, searchPath = ''): string | null {
  const folders = [searchPath, path.join(userHome, '.local', 'bin')].filter(Boolean);
  return which.sync(name, { path: folders.join(path.delimiter), nothrow: true });
}
