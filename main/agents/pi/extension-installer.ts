import fs from 'node:fs';
import path from 'node:path';
import type { Places } from '../../storage/places.ts';
import { replaceFile } from '../../storage/text-file.ts';
import { removeQuietly } from '../../system/files.ts';
import type { HookInstaller, HookSources } from '../agent.ts';
import { HOME_MARK } from './extension-files.ts';
import { piFolder } from './layout.ts';

const HEADING = '// Added by `session-watchdog hooks install`, and removed by `session-watchdog hooks uninstall`.\n';

/** Null where pi has never run, and for a project: an extension there would make pi ask for trust as it starts. */
export function createInstaller(places: Places, { dist }: HookSources, project?: string): HookInstaller | null {
  if (project || !fs.existsSync(piFolder(places))) return null;
  const file = path.join(piFolder(places), 'extensions', 'session-watchdog.js');
  const isOurs = (): boolean => fs.existsSync(file) && fs.readFileSync(file, 'utf8').includes(HEADING.trim());
  // A whole copy, so that pi still starts when the app has moved or is gone.
  const copy = (): string =>
    HEADING +
    fs
      .readFileSync(path.join(dist, 'pi-extension.js'), 'utf8')
      .replace(JSON.stringify(HOME_MARK), () => JSON.stringify(places.home));
  return {
    status: () => ({ file, installed: isOurs(), disabled: false, skill: false }),
    install() {
      if (fs.existsSync(file) && !isOurs()) throw new Error(`${file} is not Session Watchdog's. It was left as it is.`);
      replaceFile(file, copy());
    },
    update() {
      const installed = isOurs() ? fs.readFileSync(file, 'utf8') : '';
      // Another installation's names another folder.
      if (installed.includes(JSON.stringify(places.home)) && installed !== copy()) replaceFile(file, copy());
    },
    uninstall() {
      if (isOurs()) removeQuietly(file);
    },
  };
}
