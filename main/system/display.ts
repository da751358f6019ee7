import fs from 'node:fs';

/** Where windows should open on Linux. X11 wins, also as XWayland, since a Wayland window cannot put itself on top. */
export function linuxDisplay({ DISPLAY, WAYLAND_DISPLAY }: NodeJS.ProcessEnv): 'x11' | 'wayland' | null {
  if (!WAYLAND_DISPLAY) return DISPLAY ? 'x11' : null;
  // A DISPLAY that leads nowhere would end the app, where Wayland would have served.
  const number = /^:(\d+)/.exec(DISPLAY ?? '')?.[1];
  return number && fs.existsSync(`/tmp/.X11-unix/X${number}`) ? 'x11' : 'wayland';
}

/** Electron chooses before any script of ours runs, so this works only on its command line. */
export const DISPLAY_FLAG = '--ozone-platform';
