import { hash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const STICKY = 0o1000;

export type Environment = Record<string, string | undefined>;

/** Where everything is kept. docs/reference/files.md describes each file. */
export interface Places {
  userHome: string;
  env: Environment;
  /** Our own folder. */
  home: string;
  /** Takes the state, lock and inbox while `home` cannot be written. */
  spare: string;
  config: string;
}

export function findPlaces(env: Environment = process.env, userHome = os.homedir(), temporary = os.tmpdir()): Places {
  const home = movableFolder({ userHome, env }, 'SESSION_WATCHDOG_HOME', '.claude-watchdog');
  const fingerprint = hash('sha256', home).slice(0, 16);
  return {
    userHome,
    env,
    home,
    spare: path.join(temporary, `session-watchdog-${fingerprint}`),
    config: path.join(home, 'config.json'),
  };
}

/** A folder in the user's home, unless a variable moves it. */
export function movableFolder(places: Pick<Places, 'userHome' | 'env'>, variable: string, usual: string): string {
  const moved = places.env[variable];
  return moved ? path.resolve(expandPath(moved, places)) : path.join(places.userHome, usual);
}

const VARIABLE = /%(\w+)%|\$env:(\w+)|\$\{(\w+)\}|^\$(\w+)/gi;

/** Expands `~`, `%NAME%`, `$env:NAME` and `${NAME}`. A path written on Windows from its home works elsewhere too. */
export function expandPath(
  text: string,
  { userHome, env }: Pick<Places, 'userHome' | 'env'>,
  paths: path.PlatformPath = path,
): string {
  const written = text.trim();
  const native = /^[~%$]/.test(written) ? written.replace(/[\\/]/g, paths.sep) : written;
  return native
    .replace(VARIABLE, (whole, ...names: (string | undefined)[]) => {
      const name = names.find(Boolean) ?? '';
      return /^(USERPROFILE|HOME)$/i.test(name) ? userHome : (env[name] ?? env[name.toUpperCase()] ?? whole);
    })
    .replace(/^~(?=$|[\\/])/, () => userHome);
}

/** A path from the config. A relative one starts at the config's folder, since a scheduler's folder is anywhere. */
export function settingPath(text: string, places: Places): string {
  return path.resolve(places.home, expandPath(text, places));
}

/** Where a command judge runs, with links resolved, as a process reports its folder. */
export function judgeFolder({ home }: Places): string {
  return withLinksResolved(path.join(home, 'judge'));
}

/** A folder with its links resolved, also if it is yet to be made. */
function withLinksResolved(folder: string): string {
  const parent = path.dirname(folder);
  if (fs.existsSync(folder)) return fs.realpathSync(folder);
  return parent === folder ? folder : path.join(withLinksResolved(parent), path.basename(folder));
}

/** Our folder, and the spare one if it exists and is ours: anybody can make a folder in the temporary one. */
export function readableFolders({ home, spare }: Places): string[] {
  return isOurs(spare) ? [home, spare] : [home];
}

/** Writes in our folder or, failing that, in the spare. Returns the first error, and the folder that took the write. */
export function writeSomewhere(
  places: Places,
  write: (folder: string) => void,
): { folder: string | null; error: unknown } {
  let error: unknown = null;
  for (const folder of [places.home, places.spare]) {
    try {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      if (folder === places.spare && !isOurs(folder)) continue;
      write(folder);
      return { folder, error };
    } catch (caught) {
      error ??= caught;
    }
  }
  return { folder: null, error };
}

/** Makes our folder, or closes an existing one to other users: it holds tokens and what the agents said. */
export function makeHomePrivate({ home, userHome }: Places): void {
  try {
    fs.mkdirSync(path.dirname(home), { recursive: true });
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    const { mode } = fs.statSync(home);
    // A variable may name a folder that is not ours alone, such as the home folder or the temporary one.
    const isShared = home === userHome || (mode & STICKY) !== 0;
    if (!isShared && (mode & 0o077) !== 0) fs.chmodSync(home, mode & 0o700);
  } catch {
    // The state's own save reports a folder that cannot be written.
  }
}

function isOurs(folder: string): boolean {
  try {
    const stats = fs.lstatSync(folder, { throwIfNoEntry: false });
    return stats?.isDirectory() === true && stats.uid === (process.getuid?.() ?? stats.uid);
  } catch {
    return false;
  }
}
