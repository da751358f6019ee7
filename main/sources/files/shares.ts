import { spawn } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { holds } from '../../base/paths.ts';
import { SECOND } from '../../base/time.ts';
import { findProgram } from '../../system/command-line.ts';
import { statOrNull } from '../../system/files.ts';
import { platform } from '../../system/platform/current.ts';

/** `long` lets a file server's disks spin up. */
const PATIENCE = { short: SECOND, long: 30 * SECOND };
const POLL_MS = 20;

/**
 * Finds the roots whose network share hangs. A thread of ours that touched one could not be got back, and would keep
 * us from ever exiting, so another process touches it first.
 */
export class Shares {
  /** The roots that have left a probe unanswered, and have not answered since. */
  private readonly hung = new Set<string>();
  private readonly asked = new Set<string>();
  private readonly local = new Set<string>();
  private isRootBack = false;

  /** Whether a root, or anything under it, may be touched. */
  readonly answers = (location: string): boolean =>
    this.hung.size === 0 || ![...this.hung].some((root) => holds(root, location));

  /** Does not wait for a root that is known to hang. True if one that hung has answered since the last call. */
  async probe(roots: string[], patience: keyof typeof PATIENCE): Promise<boolean> {
    for (const root of this.hung) {
      if (!roots.includes(root)) this.hung.delete(root);
    }
    for (const root of roots) {
      if (!this.local.has(root) && !this.asked.has(root)) this.ask(root);
    }
    const awaited = (): string[] => roots.filter((root) => this.asked.has(root) && !this.hung.has(root));
    // Counted in steps, so that time spent asleep or frozen is not held against a share.
    for (let waited = 0; waited < PATIENCE[patience] && awaited().length > 0; waited += POLL_MS) await sleep(POLL_MS);
    for (const root of awaited()) this.hung.add(root);
    const { isRootBack } = this;
    this.isRootBack = false;
    return isRootBack;
  }

  private ask(root: string): void {
    const probe = findProgram(platform.diskProbe);
    if (!probe) {
      this.noteAnswer(root);
      return;
    }
    const child = spawn(probe, [root], { stdio: 'ignore', windowsHide: true });
    const giveUp = setTimeout(() => child.kill('SIGKILL'), PATIENCE.long).unref();
    const onEnd = (): void => {
      clearTimeout(giveUp);
      this.asked.delete(root);
      if (child.killed) this.hung.add(root);
      else this.noteAnswer(root);
    };
    this.asked.add(root);
    child.on('exit', onEnd).on('error', onEnd).unref();
  }

  private noteAnswer(root: string): void {
    if (this.hung.delete(root)) this.isRootBack = true;
    // The marker and our state are on the home folder's disk, so nothing is won by doubting that one.
    if (statOrNull(root)?.dev === statOrNull(os.homedir())?.dev) this.local.add(root);
  }
}

/** Leaves out the folders that lie below another. Probing one costs a process, and it answers for those below it. */
export function outermost(folders: string[]): string[] {
  const all = [...new Set(folders)].filter((folder) => path.isAbsolute(folder));
  return all.filter((folder) => !all.some((other) => folder.startsWith(other + path.sep)));
}
