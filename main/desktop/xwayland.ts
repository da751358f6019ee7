import { spawn } from 'node:child_process';
import { app } from 'electron';
import { DISPLAY_FLAG, linuxDisplay } from '../system/display.ts';

/**
 * Started from its own icon, the app gets no flag from our command line, and Electron prefers Wayland. This starts a copy
 * under XWayland where there is one, and says whether it did. A flag that the user gave is respected.
 */
export function handOverToXWayland(): boolean {
  const isOnWayland = app.commandLine.getSwitchValue('ozone-platform') === 'wayland';
  const args = process.argv.slice(1);
  if (!isOnWayland || args.some((arg) => arg.startsWith(DISPLAY_FLAG)) || linuxDisplay(process.env) !== 'x11')
    return false;
  // Not `app.relaunch`, whose copy may not gain privileges, and so cannot use the setuid sandbox.
  const copy = spawn(process.execPath, [`${DISPLAY_FLAG}=x11`, ...args], { stdio: 'inherit' });
  copy.on('error', (error) => console.error(error));
  return copy.pid !== undefined;
}
