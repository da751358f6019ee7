import fs from 'node:fs';
import path from 'node:path';
import { replaceFile } from '../storage/text-file.ts';
import { removeQuietly } from '../system/files.ts';
import { ask, demand, type Machine } from './machine.ts';
import { jobOf, shellScript, windowsScript, xmlText } from './schedule-files.ts';

// Not Electron's login items: they do not exist on Linux, may fail unsigned on macOS, and are out of the terminal's reach.

const RUN_KEY = ['HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Run', '/v', 'Session Watchdog'];
const LABEL = 'app.session-watchdog.tray';

export async function startsAtLogin(machine: Machine): Promise<boolean> {
  if (machine.platform === 'win32') return (await ask(machine, 'reg', 'query', ...RUN_KEY)) !== null;
  return fs.existsSync(entryFile(machine));
}

export async function setStartAtLogin(machine: Machine, on: boolean): Promise<void> {
  const isWindows = machine.platform === 'win32';
  const launcher = path.join(machine.places.home, 'bin', isWindows ? 'start-tray.cmd' : 'start-tray');
  if (on) replaceFile(launcher, (isWindows ? windowsScript : shellScript)(jobOf(machine), 'tray --hidden'), 0o755);
  if (!isWindows) {
    if (on)
      replaceFile(
        entryFile(machine),
        machine.platform === 'darwin' ? launchAgent(launcher) : desktopEntry(launcher),
        0o644,
      );
    else removeQuietly(entryFile(machine));
  } else if (on) {
    await demand(machine, [
      'reg',
      'add',
      ...RUN_KEY,
      '/f',
      '/d',
      `conhost.exe --headless cmd.exe /d /c call "${launcher}"`,
    ]);
  } else if (await startsAtLogin(machine)) {
    await demand(machine, ['reg', 'delete', ...RUN_KEY, '/f']);
  }
}

function entryFile({ platform, places: { env, userHome } }: Machine): string {
  if (platform === 'darwin') return path.join(userHome, 'Library', 'LaunchAgents', `${LABEL}.plist`);
  return path.join(env.XDG_CONFIG_HOME ?? path.join(userHome, '.config'), 'autostart', 'session-watchdog.desktop');
}

function desktopEntry(launcher: string): string {
  // Escaped once as an argument, and once more as a value.
  const quoted = launcher
    .replace(/["`$\\]/g, '\\$&')
    .replaceAll('\\', '\\\\')
    .replaceAll('%', '%%');
  return `[Desktop Entry]\nType=Application\nName=Session Watchdog\nExec="${quoted}"\n`;
}

function launchAgent(launcher: string): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>${LABEL}</string>
  <key>ProgramArguments</key><array><string>${xmlText(launcher)}</string></array>
  <key>RunAtLoad</key><true/>
</dict>
</plist>
`;
}
