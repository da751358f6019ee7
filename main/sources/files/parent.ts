import path from 'node:path';
import { SECOND } from '../../base/time.ts';
import type { Restartable } from '../../core/session/launch.ts';
import { platform } from '../../system/platform/current.ts';
import { type ProcessInfo, withoutFolders } from '../../system/processes.ts';

/** A shell that was given neither a file nor a command to run. */
const PERSONS_SHELL =
  /^-?((ba|da|z|k|t?c|fi)?sh|nu|pwsh|powershell|cmd)(\.exe)?( --(init-file|rcfile) \S+| --(?!command)[\w-]+| -[il]+| -nologo)*$/i;
/** Terminals, editors, schedulers and init. Any program that is not known could be a script. */
const NO_SCRIPT =
  /^(tmux|screen|zellij|sshd(-session)?|login|alacritty|kitty|konsole|wezterm-gui|ghostty|foot|xterm|gnome-terminal-server|code|cursor|zed|n?vim|emacs|crond?|atd|systemd|launchd)(\.exe)?([: ]|$)/i;
/** These run one program and end with it, so whoever started them is the parent that counts. */
const WRAPPER = /^(g?timeout|time|caffeinate|systemd-inhibit|flock|npm exec)( |$)|^node \S.*[\\/]codex(\.js)?( |$)/;

/** What started a client, if that may go on to start another. */
export function starterOf(pid: number, table: ProcessInfo[]): Restartable['parent'] {
  const parent = platform.quickParent(pid) ?? table.find((found) => found.pid === pid)?.parent ?? 0;
  if (parent <= 1) return undefined;
  const listed = table.find((found) => found.pid === parent);
  const [program, ...args] = platform.quickArguments(parent) ?? [];
  const line = program ? [path.basename(program), ...args].join(' ') : listed ? withoutFolders(listed) : '';
  if (WRAPPER.test(line)) return starterOf(parent, table);
  if (NO_SCRIPT.test(line)) return undefined;
  const startToken = platform.quickStartToken(parent) ?? listed?.startToken ?? '';
  return { pid: parent, startToken, kind: PERSONS_SHELL.test(line.trim()) ? 'shell' : 'script' };
}

/**
 * Whether the parent of a dead client may start the next one itself. A person's shell may if it has gone on to another
 * command since the client's last record, as in a loop that was typed at its prompt.
 */
export function isLeftToParent(parent: Restartable['parent'], lastEventAt: number, table: ProcessInfo[]): boolean {
  // The client of an earlier restart is our own child.
  if (!parent || parent.pid === process.pid) return false;
  if (!table.some(({ pid, startToken }) => pid === parent.pid && startToken === parent.startToken)) return false;
  // A process's start is known to the second.
  const isNext = (found: ProcessInfo): boolean =>
    found.parent === parent.pid && found.startedAt > lastEventAt - 2 * SECOND;
  return parent.kind === 'script' || table.some(isNext);
}
