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
  return {
    status: () => ({ file, installed: isOurs(), disabled: false, skill: false }),
    install() {
      if (fs.existsSync(file) && !isOurs()) throw new Error(`${file} is not Session Watchdog's. It was left as it is.`);
      // A whole copy, so that pi still starts when the app has moved or is gone.
      const source = fs.readFileSync(path.join(dist, 'pi-extension.js'), 'utf8');
      replaceFile(file, HEADING + source.replace(JSON.stringify(HOME_MARK), () => JSON.stringify(places.home)));
    },
    uninstall() {
      if (isOurs()) removeQuietly(file);
    },
  };
}
