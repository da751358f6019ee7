import fs from 'node:fs';
import path from 'node:path';
import type { Problem } from '../base/problem.ts';
import { DAY, MINUTE } from '../base/time.ts';
import { extensionInstallers, hookInstaller, setHooks, tryUpdateHooks } from '../setup/hooks.ts';
import { launcherPath, launcherTargets, missingTargets, refreshLaunchers } from '../setup/installation.ts';
import type { HooksRequest, HooksThere, ProbeSettings } from '../sources/remote/protocol.ts';
import { moveBriefings } from '../storage/control-files.ts';
import { Lock } from '../storage/lock.ts';
import type { Places } from '../storage/places.ts';
import { probeFolder, readWatcherNote, updateWatcherNote } from '../storage/watcher-note.ts';
import { causeOf, isDiskFull, pathsIn, statOrNull } from '../system/files.ts';

// Looks after what the probe keeps on its machine: its own copies, the launchers and the hooks.

/** From when the launchers last named it. A hook that it started may still be waiting, and loads its other files late. */
const OLD_PROBES_KEPT = 30 * DAY;
/** A scheduled check holds the lock only for a moment, but saves the state at least this often while it is armed. */
const CHECKS_EVERY = 16 * MINUTE;

let isTidy = false;

export function hasOwnWatchdog(places: Places): boolean {
  const savedAt = statOrNull(path.join(places.home, 'state.json'))?.mtimeMs ?? 0;
  return new Lock(places, 'command').holder() !== null || Date.now() - savedAt < CHECKS_EVERY;
}

/** Passes the mission on to the hooks and the launcher. Returns what keeps it from that. */
export function shareMissionWithHooks(places: Places, { missionEndsAt, mayAllow }: ProbeSettings): Problem[] {
  try {
    // The end moves when this machine's clock is corrected.
    if (missionEndsAt !== null && missionEndsAt !== readWatcherNote(places).missionEndsAt)
      moveBriefings(places.home, missionEndsAt);
    updateWatcherNote(places, { missionEndsAt, mayAllow });
    if (!fs.existsSync(__filename)) throw new Error('the probe could not be saved');
    if (!isTidy) tidy(places);
    isTidy = true;
    return [];
  } catch (error) {
    const cause = isDiskFull(places.userHome) ? 'the disk is full' : causeOf(error);
    return [{ text: `${places.home} cannot be written (${cause}), so its runs are watched, but may not be reached` }];
  }
}

export function switchHooks(places: Places, { action, project, mayAllow, byAgent }: HooksRequest): HooksThere {
  if (action === 'install') {
    if (!fs.existsSync(__filename)) throw new Error(`The hooks cannot be saved in ${places.home}`);
    updateWatcherNote(places, { mayAllow });
    if (!hasOwnInstallation(places)) refreshLaunchers(places);
  }
  // The skill teaches commands that only the watchdog's own machine has.
  if (action !== 'status') setHooks(places, action === 'install', { project, skill: false, byAgent });
  const { file, installed, allows, disabled } = hookInstaller(places, project).status();
  const extensions = extensionInstallers(places, project).map(({ agent, installer }) => ({
    agent: agent.id,
    ...installer.status(),
  }));
  return { file, installed, allows, disabled, extensions, launcher: launcherPath(places) };
}

/** After an upgrade, points the launchers and the hooks at this probe, and removes the probes of long ago. */
function tidy(places: Places): void {
  const [, program] = launcherTargets(places);
  if (program && !hasOwnInstallation(places)) {
    if (fs.existsSync(program)) fs.utimesSync(path.dirname(program), new Date(), new Date());
    refreshLaunchers(places);
    tryUpdateHooks(places);
  }
  for (const folder of pathsIn(probeFolder(places))) {
    const stats = statOrNull(folder);
    if (stats?.isDirectory() && folder !== __dirname && Date.now() - stats.mtimeMs > OLD_PROBES_KEPT)
      fs.rmSync(folder, { recursive: true });
  }
}

/** Session Watchdog itself is installed here. Its launchers serve the probe too, and are left as they are. */
function hasOwnInstallation(places: Places): boolean {
  const targets = launcherTargets(places);
  const isOurs = targets.some((target) => target.startsWith(probeFolder(places) + path.sep));
  return targets.length > 0 && !isOurs && missingTargets(places).length === 0;
}
