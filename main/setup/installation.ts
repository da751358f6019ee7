import fs from 'node:fs';
import path from 'node:path';
import type { Places } from '../storage/places.ts';
import { replaceFile } from '../storage/text-file.ts';
import { readJsonOrNull } from '../system/files.ts';

/** Where this copy of the program runs from. An upgrade may move both. */
export interface Installation {
  /** Node, or the packaged app serving as Node. */
  runtime: string;
  isElectron: boolean;
  /** The folder of the bundles. */
  dist: string;
}

export function thisInstallation(): Installation {
  return { runtime: process.execPath, isElectron: process.versions.electron !== undefined, dist: __dirname };
}

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** For text in a Windows batch file. */
export function batchText(text: string): string {
  return text.replaceAll('%', '%%');
}

function binFolder({ home }: Pick<Places, 'home'>, platform: NodeJS.Platform): string {
  return (platform === 'win32' ? path.win32 : path.posix).join(home, 'bin');
}

/** The path that schedules and the skill name. It outlives an upgrade. */
export function launcherPath(places: Pick<Places, 'home'>, platform = process.platform): string {
  const folder = binFolder(places, platform);
  return platform === 'win32' ? `${folder}\\session-watchdog.cmd` : `${folder}/session-watchdog`;
}

/** The path that hooks name. It is a shell script everywhere, as Claude Code runs hooks in Git Bash on Windows. */
export function hookLauncherPath(places: Pick<Places, 'home'>, platform = process.platform): string {
  return `${binFolder(places, platform).replaceAll('\\', platform === 'win32' ? '/' : '\\')}/session-watchdog-hook`;
}

export function launcherFiles(
  places: Pick<Places, 'home'>,
  from: Installation,
  platform: NodeJS.Platform,
): Map<string, string> {
  const paths = platform === 'win32' ? path.win32 : path.posix;
  const [cli, hook] = [paths.join(from.dist, 'cli.cjs'), paths.join(from.dist, 'hook.cjs')];
  const runtime = shellQuote(from.runtime);
  const preamble = `#!/bin/sh\nexport SESSION_WATCHDOG_HOME=${shellQuote(places.home)}\n${from.isElectron ? 'export ELECTRON_RUN_AS_NODE=1\n' : ''}`;
  const windowsLauncher = [
    '@echo off',
    'chcp 65001 >nul',
    'setlocal',
    `set "SESSION_WATCHDOG_HOME=${batchText(places.home)}"`,
    ...(from.isElectron ? ['set "ELECTRON_RUN_AS_NODE=1"'] : []),
    `"${batchText(from.runtime)}" "${batchText(cli)}" %*`,
    '',
  ].join('\r\n');
  return new Map([
    [
      launcherPath(places, platform),
      platform === 'win32' ? windowsLauncher : `${preamble}exec ${runtime} ${shellQuote(cli)} "$@"\n`,
    ],
    // A hook whose program has been removed must not disturb the session.
    [
      hookLauncherPath(places, platform),
      `${preamble}[ -x ${runtime} ] && [ -e ${shellQuote(onDisk(hook))} ] || exit 0\nexec ${runtime} ${shellQuote(hook)} "$@"\n`,
    ],
    [paths.join(binFolder(places, platform), 'target.json'), `${JSON.stringify([from.runtime, onDisk(cli)])}\n`],
  ]);
}

/** Points the launchers at this copy. */
export function refreshLaunchers(places: Places, from = thisInstallation()): void {
  for (const [file, text] of launcherFiles(places, from, process.platform)) {
    if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== text) replaceFile(file, text, 0o755);
  }
}

/** At each start. A disk that cannot be written is reported by the engine, and stops nothing. */
export function tryRefreshLaunchers(places: Places): void {
  try {
    refreshLaunchers(places);
  } catch {}
}

/** What the launchers name that is no longer there. */
export function missingTargets(places: Places): string[] {
  const targets = readJsonOrNull(path.join(binFolder(places, process.platform), 'target.json'));
  const named = [
    launcherPath(places),
    hookLauncherPath(places),
    ...(Array.isArray(targets) ? targets.map(String) : []),
  ];
  return named.filter((file) => !fs.existsSync(file));
}

/** Only Electron can look inside its archive. */
function onDisk(file: string): string {
  return file.replace(/(\.asar)[\\/].*$/, '$1');
}
