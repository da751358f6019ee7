import path from 'node:path';
import { shellQuote } from '../../system/platform/common.ts';

/** Chromium's words when its setuid helper has no rights, is missing, or lies under a path with a space. */
const NO_SANDBOX = /SUID sandbox helper binary|No usable sandbox|LaunchProcess: failed to execvp/;

/** The cause and the cure, if these last words of Electron's show that it found no sandbox. */
export function sandboxAdvice(lastWords: string, program: string): string[] | null {
  if (!NO_SANDBOX.test(lastWords)) return null;
  const cause =
    'This system does not let Electron make its sandbox from user namespaces. Ubuntu 24.04 and later forbid that to programs without an AppArmor profile.';
  const folder = path.dirname(program);
  if (folder.includes(' ')) {
    return [
      cause,
      `Electron's sandbox helper can stand in, but not from a path with a space. Move ${folder} to a path without one, and start again.`,
    ];
  }
  const helper = shellQuote(path.join(folder, 'chrome-sandbox'));
  return [
    cause,
    "To let Electron's sandbox helper stand in, run this and start again:",
    `sudo chown root ${helper} && sudo chmod 4755 ${helper}`,
  ];
}
