import fs from 'node:fs';
import path from 'node:path';

const [BEFORE, NOW] = ['/opt/Session Watchdog', '/opt/session-watchdog'];
/** What the launchers of hooks, schedules and login entries name, and the documented command line. */
const NAMED = ['session-watchdog-app', 'resources/app.asar', 'resources/bin/session-watchdog'];

/**
 * Makes the links that the deb puts where version 0.1 was installed. There is one for each file, as dpkg never
 * replaces a folder with a link.
 */
export function linkFormerPaths(project: string): void {
  const folder = path.join(project, 'release/former-paths');
  fs.rmSync(folder, { recursive: true, force: true });
  for (const file of NAMED) {
    const link = path.join(folder, file);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(path.relative(path.dirname(path.join(BEFORE, file)), path.join(NOW, file)), link);
  }
}
