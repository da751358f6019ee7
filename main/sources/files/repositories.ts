import path from 'node:path';
import { isHeadless, repositoryOf, type SessionFacts } from '../../core/session/facts.ts';
import { mainCheckoutOf } from '../../storage/worktrees.ts';
import { outermost, Shares } from './shares.ts';

/** Each may cost a process, which finds out whether its disk answers. */
const FOLDERS_PER_SCAN = 32;

/** Finds the repositories that sessions work in. Each folder is looked into once, so its worktree may then be removed. */
export class Repositories {
  private readonly shares = new Shares();
  private known = new Map<string, string | undefined>();

  /** Sets each session's `repository`. Only loops and children need it, and both are headless. */
  async addTo(sessions: SessionFacts[], userHome: string | undefined): Promise<void> {
    if (!sessions.some(isHeadless)) return;
    const folders = sessions.map(repositoryOf);
    const wanted = new Set(folders.filter((folder) => path.isAbsolute(folder)));
    const unknown = [...wanted].filter((folder) => !this.known.has(folder)).slice(-FOLDERS_PER_SCAN);
    if (unknown.length > 0) {
      this.known = new Map([...this.known].filter(([folder]) => wanted.has(folder)));
      await this.shares.probe(outermost(unknown), 'short');
    }
    for (const folder of unknown.filter(this.shares.answers)) {
      const checkout = mainCheckoutOf(folder);
      // A home folder that is kept in git does not make all projects one.
      this.known.set(folder, checkout && checkout !== userHome ? checkout : undefined);
    }
    for (const [index, session] of sessions.entries()) session.repository = this.known.get(folders[index] ?? '');
  }
}
