import path from 'node:path';
import type { Root } from '../../agents/agent.ts';
import type { Database } from '../../agents/database.ts';
import { fingerprint } from '../../base/fingerprint.ts';
import type { Problem } from '../../base/problem.ts';
import { emptyDigest } from '../files/digest.ts';
import type { RecordFollower } from '../files/follower.ts';
import { type Folders, RootTracker } from '../files/root-tracker.ts';
import { Transcript } from '../files/transcript.ts';
import { DatabaseFollower } from './database-follower.ts';
import { SessionFollower } from './session-follower.ts';
import { StoredRecords, sessionPath } from './stored-records.ts';

/** A client writes in bursts, which are read as one. */
const GATHER_MS = 100;

/** The sessions and clients of an agent that keeps a database. Each session there stands for a transcript. */
export class DatabaseTracker extends RootTracker {
  private readonly follower: DatabaseFollower;
  private horizon = Infinity;
  private timer: NodeJS.Timeout | undefined;
  private hasNewEvents = false;

  constructor(
    root: Root,
    private readonly database: Database,
    onEvent?: () => void,
  ) {
    super(root, onEvent);
    this.follower = new DatabaseFollower(root, database);
  }

  override get trouble(): { problem: Problem | null; isInDoubt: boolean } {
    return this.follower;
  }

  override *readChanges(horizon: number, now: number): Generator<void, boolean> {
    const { follower } = this;
    const wasUnreadable = follower.isUnreadable;
    this.horizon = horizon;
    yield* follower.findChanges(horizon);
    let hasNews = false;
    for (const location of [...follower.changed].map((id) => sessionPath(follower.file, id))) {
      const known = this.transcripts.get(location);
      if (known) hasNews = (yield* this.foldNewRecords(known, now)) || hasNews;
      else this.changedFiles.add(location);
    }
    hasNews = (yield* super.readChanges(horizon, now)) || hasNews;
    follower.settle();
    this.standIn(horizon, now);
    return hasNews || follower.isUnreadable !== wasUnreadable;
  }

  protected override *foldUnannounced(now: number): Generator<void, boolean> {
    return yield* this.readChanges(this.horizon, now);
  }

  protected override *find(horizon: number, isFull: boolean): Generator<void, Folders> {
    const { follower, root } = this;
    this.placeWatches();
    if (isFull) follower.rewind();
    yield* follower.findChanges(horizon);
    const found: Folders = new Map();
    // This notes why a folder cannot be read, in which the database would only seem to be missing.
    if (follower.file !== root.path) this.namesIn(root.path, found);
    return found;
  }

  /** On macOS a folder gives no event for a file that is kept open, so the files are watched too. */
  override placeWatches(): void {
    const { file, log } = this.follower;
    const logs = log ? [path.dirname(log.path), log.path] : [];
    this.watch?.keepOnly([path.dirname(file), `${file}-wal`, ...logs, this.registryFolder ?? []].flat());
  }

  protected override open(location: string): Transcript | undefined {
    const known = this.transcripts.get(location);
    if (known || path.dirname(location) !== this.follower.file) return known;
    const records = new StoredRecords(location, this.database);
    const id = records.sessionId;
    try {
      const session = records.describe();
      this.follower.takeChange(id);
      if (!session) return undefined;
      const identity = session.parentId
        ? { id, isSubagent: true, parentId: session.parentId }
        : { id, isSubagent: false };
      return new Transcript(
        location,
        identity,
        this.root,
        new SessionFollower(location, records, this.follower, this.root.agent),
      );
    } catch (error) {
      this.follower.fail(id, error);
      return undefined;
    }
  }

  protected override signatureAt(location: string): string | null {
    const records = new StoredRecords(location, this.database);
    if (!this.follower.takeChange(records.sessionId)) return null;
    try {
      return records.describe()?.end.toString() ?? null;
    } catch (error) {
      this.follower.fail(records.sessionId, error);
      return null;
    }
  }

  protected override noteChange(folder: string, name: string | null): void {
    const { file, log } = this.follower;
    if (folder === this.registryFolder) {
      this.isRegistryChanged = true;
      this.onEvent?.();
    } else if (!name || [file, `${file}-wal`, log?.path].some((own) => own && path.basename(own) === name)) {
      this.hasNewEvents = true;
      if (!this.timer) this.gather();
    }
  }

  /** Reads a while after the first event, and once more after the last, whose commit may not have shown yet. */
  private gather(): void {
    this.hasNewEvents = false;
    this.timer = setTimeout(() => {
      this.timer = undefined;
      if (this.hasNewEvents) this.gather();
      this.onEvent?.();
    }, GATHER_MS).unref();
  }

  /** A database that cannot be read counts as one session, so that its writes still hold off the silence rule. */
  private standIn(horizon: number, now: number): void {
    const { file, isUnreadable, modifiedAt } = this.follower;
    if (!isUnreadable || modifiedAt < horizon) {
      this.transcripts.delete(file);
      return;
    }
    const main: RecordFollower = {
      path: file,
      digest: { ...emptyDigest(), title: path.basename(file), unknownRecords: 1 },
      modifiedAt: Math.min(modifiedAt, now),
      exists: true,
      startedAt: null,
      problem: null,
      signature: '',
      hasOnlyNewSteps: () => false,
      *catchUp() {},
    };
    const identity = { id: `${this.root.agent.name} database ${fingerprint(file)}`, isSubagent: false };
    this.transcripts.set(file, new Transcript(file, identity, this.root, main));
  }
}
