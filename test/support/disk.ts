import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { until } from './home.ts';

/** Puts our folder on a small disk of its own, and returns ways to spoil it. Needs Linux and root. */
export function onOwnDisk(home) {
  const disk = home.path('disk');
  fs.mkdirSync(disk);
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=256k,nr_inodes=200', 'tmpfs', disk]);
  onTestFinished(() => execFileSync('umount', ['--lazy', disk]));
  fs.cpSync(home.places.home, `${disk}/home`, { recursive: true });
  Object.assign(home.env, { SESSION_WATCHDOG_HOME: `${disk}/home` });
  return {
    disk,
    full: () => expect(() => fs.writeFileSync(`${disk}/filler`, Buffer.alloc(300_000))).toThrow('ENOSPC'),
    // It is refused while a file there is open for writing.
    'read-only': () => until(() => spawnSync('mount', ['-o', 'remount,ro', disk]).status === 0),
  };
}
