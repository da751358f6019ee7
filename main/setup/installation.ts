import fs from 'node:fs';
import type { Places } from '../storage/places.ts';
import { replaceFile } from '../storage/text-file.ts';
import { readJsonOrNull } from '../system/files.ts';
import { posix } from '../system/platform/common.ts';
import { platform as thisPlatform } from '../system/platform/current.ts';
import type { Platform } from '../system/platform/platform.ts';

/** Where this copy of the program runs from. An upgrade may move both. */
interface Installation {
  /** Node, or the packaged app serving as Node. */
  runtime: string;
  isElectron: boolean;
  /** The folder of the bundles. */
  dist: string;
}

export function thisInstallation(): Installation {
  return { runtime: process.execPath, isElectron: process.versions.electron !== undefined, dist: __dirname };
}

/** The path that schedules and the skill name. It outlives an upgrade. */
export function launcherPath({ home }: Pick<Places, 'home'>, { paths, scriptEnding } = thisPlatform): string {
  return paths.join(home, 'bin', `session-watchdog${scriptEnding}`);
}

/** The shell script that hooks name. Settings on Windows may name it too, for Git Bash to run. */
export function hookLauncherPath({ home }: Pick<Places, 'home'>, { paths } = thisPlatform): string {
  return paths.join(home, 'bin', 'session-watchdog-hook').replaceAll(paths.sep, '/');
}

/** What hooks name on Windows. The space has the path quoted on its way to cmd, whatever else it holds. */
export function hookBatchPath({ home }: Pick<Places, 'home'>, { paths } = thisPlatform): string {
  return paths.join(home, 'bin', 'session-watchdog hook.cmd');
}

export function launcherFiles(
  places: Pick<Places, 'home'>,
  from: Installation,
  platform: Platform,
): [string, string][] {
  const { paths } = platform;
  const [cli, hook] = [paths.join(from.dist, 'cli.cjs'), paths.join(from.dist, 'hook.cjs')];
  const env = { SESSION_WATCHDOG_HOME: places.home, ...(from.isElectron ? { ELECTRON_RUN_AS_NODE: '1' } : {}) };
  // A hook whose program has been removed must not disturb the session.
  const hookJob = { argv: [from.runtime, hook], env, onlyWith: [from.runtime, onDisk(hook)] };
  const files: [string, string][] = [
    [launcherPath(places, platform), platform.script({ argv: [from.runtime, cli], env })],
    [hookLauncherPath(places, platform), posix.script(hookJob)],
    [paths.join(places.home, 'bin', 'target.json'), `${JSON.stringify([from.runtime, onDisk(cli)])}\n`],
  ];
  return platform.withoutShell ? [...files, [hookBatchPath(places, platform), platform.script(hookJob)]] : files;
}

/** Points the launchers at this copy. */
export function refreshLaunchers(places: Places): void {
  for (const [file, text] of launcherFiles(places, thisInstallation(), thisPlatform)) {
    if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== text) replaceFile(file, text, 0o755);
  }
}

/**
 * Refreshes the launchers at each start. A disk that cannot be written is reported by the engine, and stops nothing.
 */
export function tryRefreshLaunchers(places: Places): void {
  try {
    refreshLaunchers(places);
  } catch {}
}

/** The runtime and the program that the launchers name. Empty if there are no launchers. */
export function launcherTargets({ home }: Places): string[] {
  return [readJsonOrNull(thisPlatform.paths.join(home, 'bin', 'target.json')) ?? []].flat().map(String);
}

/** What the launchers name that is no longer there. */
export function missingTargets(places: Places): string[] {
  return [launcherPath(places), hookLauncherPath(places), ...launcherTargets(places)].filter(
    (file) => !fs.existsSync(file),
  );
}

/** The file on the real disk: for a path into Electron's archive, the archive itself. */
function onDisk(file: string): string {
  return file.replace(/(\.asar)[\\/].*$/, '$1');
}
