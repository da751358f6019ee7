import path from 'node:path';
import type { Root } from '../../agents/agent.ts';
import type { Bookmark, Database } from '../../agents/database.ts';
import type { Problem } from '../../base/problem.ts';
import { errorText } from '../../base/text.ts';
import { DAY, SECOND } from '../../base/time.ts';
import { signatureOf, statOrNull } from '../../system/files.ts';
import { LogFollower } from './log-follower.ts';
import type { SharedDatabase } from './session-follower.ts';
import { filesOf, LEAST_NODE, NoSqlite, withDatabase } from './sqlite.ts';

/** An agent whose database has not been written to for so long is not in use. */
const IN_USE_FOR = 7 * DAY;
/** A commit shows a moment after its last write, so files that have changed this lately are read again. */
const SETTLES_IN = 2 * SECOND;
/** A client locks its database for a moment as it starts and exits. Until then, what was last read stands. */
const PASSING_TROUBLE = 10 * SECOND;

/** Follows a database and its log, and knows which sessions have changed. */
export class DatabaseFollower implements SharedDatabase {
  readonly log: LogFollower | undefined;
  /** The sessions that have changed and have not been read since. */
  readonly changed = new Set<string>();
  modifiedAt = 0;
  isUnreadable = false;
  private trouble: { error: unknown; since: number } | null = null;
  private hasFailedInRound = false;
  private wasRead = false;
  private bookmark: Bookmark | null = null;
  private signature = '';

  constructor(
    private readonly root: Root,
    private readonly database: Database,
  ) {
    this.log = database.log && new LogFollower(database.log.file(root.path, root.places), database.log.createReader());
  }

  get file(): string {
    const { path: root } = this.root;
    return statOrNull(root)?.isFile() ? root : path.join(root, this.database.fileName);
  }

  /** Reading has failed, and should soon be tried again. */
  get isInDoubt(): boolean {
    return this.trouble !== null && !this.isUnreadable;
  }

  get problem(): Problem | null {
    if (!this.isUnreadable || Date.now() - this.modifiedAt > IN_USE_FOR) return null;
    const { name } = this.root.agent;
    const { error } = this.trouble ?? {};
    if (error instanceof NoSqlite) {
      return {
        about: 'transcripts',
        text: `${name} is unwatched but for the silence rule: its database needs Node ${LEAST_NODE} or later, and this is ${process.versions.node}`,
        cure: `Install Node ${LEAST_NODE} or later where ${name} runs, and start the watchdog again.`,
      };
    }
    const isOtherFormat = /no such (table|column)/.test(errorText(error));
    const cause = isOtherFormat
      ? `it is from a version that this one does not know (${errorText(error)})`
      : errorText(error);
    return {
      about: 'transcripts',
      text: `${this.file} cannot be read, so only its modification time is watched: ${cause}`,
      cure: isOtherFormat ? `Update ${name} and the watchdog.` : `Check that ${name} starts, and lists its sessions.`,
    };
  }

  /** Finds the sessions that have changed. Until it has a bookmark, those are the ones written to since `horizon`. */
  *findChanges(horizon: number): Generator<void> {
    const { database, file } = this;
    // The log comes first, so that the records that a line is about are there when it is read.
    if (this.log && this.stat().modifiedAt >= horizon) yield* this.log.catchUp((id) => this.changed.add(id));
    const { signature, modifiedAt, changedAt } = this.stat();
    this.modifiedAt = modifiedAt;
    if (signature === this.signature && !this.trouble) return;
    this.hasFailedInRound = false;
    try {
      if (Date.now() - modifiedAt <= IN_USE_FOR || modifiedAt >= horizon)
        withDatabase(file, (query) => {
          const bookmark = database.bookmark(query);
          const ids =
            (this.bookmark && database.sessionsAfter(query, this.bookmark)) ?? database.sessionsSince(query, horizon);
          for (const id of ids) this.changed.add(id);
          this.bookmark = bookmark;
        });
      this.signature = Date.now() - changedAt > SETTLES_IN ? signature : '';
    } catch (error) {
      this.fail(null, error);
    }
  }

  /** Ends a round of reading. Trouble is over once a whole round has met none. */
  settle(): void {
    if (this.hasFailedInRound) return;
    this.trouble = null;
    this.isUnreadable = false;
    this.wasRead = true;
  }

  /** Makes the next `findChanges` go by the sessions' own times, which finds those that have no records too. */
  rewind(): void {
    this.bookmark = null;
    this.signature = '';
  }

  takeChange(sessionId: string): boolean {
    return this.changed.delete(sessionId);
  }

  logged(sessionId: string): readonly object[] {
    return this.log?.of(sessionId) ?? [];
  }

  fail(sessionId: string | null, error: unknown): void {
    // A database that is gone has no sessions, which is no trouble.
    if (filesOf(this.file).length === 0) return;
    if (sessionId !== null) this.changed.add(sessionId);
    this.hasFailedInRound = true;
    this.trouble = { error, since: this.trouble?.since ?? Date.now() };
    this.isUnreadable = !this.wasRead || Math.abs(Date.now() - this.trouble.since) >= PASSING_TROUBLE;
  }

  private stat(): { signature: string; modifiedAt: number; changedAt: number } {
    const files = filesOf(this.file);
    return {
      signature: files.map(signatureOf).join(),
      modifiedAt: Math.round(Math.max(0, ...files.map(({ mtimeMs }) => mtimeMs))),
      changedAt: Math.max(0, ...files.map(({ ctimeMs }) => ctimeMs)),
    };
  }
}
