import fs from 'node:fs';
import path from 'node:path';
import type { Registry, Root } from '../../agents/agent.ts';
import type { Problem } from '../../base/problem.ts';
import { MINUTE } from '../../base/time.ts';
import { causeOf, errorCode, isDiskFull, signatureOf, statOrNull } from '../../system/files.ts';
import type { ProcessInfo } from '../../system/processes.ts';
import { shareOf } from '../../system/shares.ts';
import { bySession, type FoundClient, withLiveness } from './clients.ts';
import { FolderWatch } from './folder-watch.ts';
import { Forgotten } from './forgotten.ts';
import { Owners } from './owners.ts';
import { identify, Transcript } from './transcript.ts';

/** `newest` is shared between the roots. */
export const MAX_WATCHES = { newest: 380, busy: 100 };
/** Sessions that are alive or were written to this lately are also polled, for folders that give no events. */
const BUSY_FOR = 30 * MINUTE;
const FILES_PER_STEP = 64;

/** What a walk came across: folders, the newest first, and why any of them could not be read. */
export type Folders = Map<string, string | null>;

/**
 * The transcripts and clients under one root. Given `onEvent`, it watches its folders, and calls that at each event,
 * with the transcript if it was a known one's own file.
 */
export class RootTracker {
  readonly transcripts = new Map<string, Transcript>();
  readonly watch: FolderWatch | null;
  clients = new Map<string, FoundClient>();
  folders: Folders = new Map();
  isRegistryChanged = false;
  /** It has read a new transcript, or events that a client's status is worked out from, since it read the clients. */
  areClientsStale = false;
  isDiskFull = false;
  /** How many of its newest folders it may watch. */
  watchShare = MAX_WATCHES.newest;
  private readonly forgotten = new Forgotten();
  protected readonly changedFiles = new Set<string>();
  private readonly changedFolders = new Set<string>();
  private readonly registry: Registry | undefined;
  private readonly owners: Owners | undefined;
  private registered: FoundClient[] = [];
  private mayOwnersHaveChanged = false;
  protected readonly registryFolder: string | undefined;

  constructor(
    readonly root: Root,
    protected readonly onEvent?: (transcript?: Transcript) => void,
  ) {
    const { createRegistry, findOwners, registryFolder } = root.agent.clients;
    this.registry = createRegistry?.(root);
    this.owners = findOwners && new Owners(root, findOwners);
    this.registryFolder = registryFolder?.(root);
    this.watch = onEvent ? new FolderWatch((folder, name) => this.noteChange(folder, name)) : null;
  }

  /** What keeps all its sessions from being read, besides its `folders`. If it `isInDoubt`, that may soon pass. */
  get trouble(): { problem: Problem | null; isInDoubt: boolean } {
    return { problem: null, isInDoubt: false };
  }

  readClients(table: ProcessInfo[]): void {
    this.mayOwnersHaveChanged ||= this.isRegistryChanged && !this.registry;
    this.isRegistryChanged = false;
    this.areClientsStale = false;
    const before = this.clients;
    this.registered = (this.registry?.() ?? []).map((entry) => withLiveness(entry, this.root, table));
    this.clients = bySession(this.registered);
    for (const found of this.owners?.clients(this.transcripts.values(), table) ?? []) {
      const registered = this.clients.get(found.sessionId);
      if (!registered || (registered.liveness === 'dead' && found.liveness === 'alive'))
        this.clients.set(found.sessionId, found);
    }
    for (const [id, { liveness }] of this.clients) {
      if (liveness === 'alive') this.recall(id);
      else if (this.forgotten.has(id)) this.clients.delete(id);
    }
    // A client's last records and its change of status belong together, so neither is read without the other.
    for (const { sessionId, transcriptPath } of [...before.values(), ...this.clients.values()]) {
      const [was, is] = [before.get(sessionId), this.clients.get(sessionId)];
      if (was?.statusAt !== is?.statusAt || was?.liveness !== is?.liveness) this.changedFiles.add(transcriptPath);
    }
    if (!this.root.agent.recordsHideHeadless) return;
    for (const [file, transcript] of this.transcripts)
      if (transcript.learnIfHeadless(this.clients.get(transcript.id))) this.changedFiles.add(file);
  }

  /** Whether a list of the processes could tell something new about who runs its sessions. */
  needsProcesses(isRoutine: boolean): boolean {
    if (!this.owners || this.transcripts.size === 0) return false;
    return this.mayOwnersHaveChanged || this.owners.needsProcesses(this.transcripts.values(), isRoutine);
  }

  async findOwners(table: ProcessInfo[], now: number): Promise<void> {
    this.mayOwnersHaveChanged = false;
    await this.owners?.match(this.transcripts.values(), table, this.registered, now);
    this.readClients(table);
  }

  /**
   * Finds the transcripts that were written since `horizon`, or whose session is alive, and drops the others. Unless it
   * `isFull`, it trusts the watches. Not so on a share, which gives no event for another machine's write.
   */
  *sweep(horizon: number, isFull: boolean): Generator<void> {
    this.isDiskFull = isDiskFull(this.root.path);
    this.forgotten.prune(horizon);
    this.folders = yield* this.find(horizon, isFull);
    for (const [file, { modifiedAt, sessionId }] of this.transcripts) {
      if (modifiedAt >= horizon || this.isAlive(sessionId)) this.changedFiles.add(file);
      else this.transcripts.delete(file);
    }
  }

  poll(now: number): void {
    for (const { path } of this.busy(now)) this.changedFiles.add(path);
  }

  /** Reads the files and folders that have changed. True if it came upon a new transcript. */
  *readChanges(horizon: number, now: number): Generator<void, boolean> {
    const known = this.transcripts.size;
    for (const folder of drain(this.changedFolders))
      this.folders = new Map([...(yield* this.walk(folder, horizon, new Map())), ...this.folders]);
    for (const file of drain(this.changedFiles)) {
      if (!this.needsReading(file)) continue;
      const transcript = this.open(file);
      if (!transcript) continue;
      const isNew = transcript !== this.transcripts.get(file);
      this.transcripts.set(file, transcript);
      const knownFolders = transcript.folders.length;
      const { eventStamp } = transcript.activity;
      yield* transcript.catchUp(now, horizon);
      this.areClientsStale ||= isNew || (this.owners !== undefined && transcript.activity.eventStamp !== eventStamp);
      if (transcript.main.exists && transcript.sessionId) this.recall(transcript.sessionId);
      if (transcript.folders.length > knownFolders) this.placeWatches(now);
    }
    return this.transcripts.size > known;
  }

  /** Finds what gives no event: a client that was killed, and records in a folder that cannot be watched. True if a state may have changed. */
  *pollStates(table: ProcessInfo[], now: number): Generator<void, boolean> {
    const hasNews = yield* this.foldUnannounced(now);
    const before = this.clients;
    this.readClients(table);
    const hasChanged = ({ sessionId, status, liveness }: FoundClient): boolean =>
      before.get(sessionId)?.status !== status || before.get(sessionId)?.liveness !== liveness;
    return hasNews || before.size !== this.clients.size || [...this.clients.values()].some(hasChanged);
  }

  /** True if the new records may have changed the session's state. */
  *foldNewRecords(transcript: Transcript, now: number): Generator<void, boolean> {
    this.areClientsStale ||= this.owners !== undefined;
    return yield* transcript.foldNewRecords(now);
  }

  /** Leaves these sessions out, until a file of theirs changes or a client takes them up. */
  forget(sessionIds: Set<string>): void {
    const isMeant = (id: string): boolean => sessionIds.has(id) && !this.isAlive(id);
    for (const { path, sessionId, modifiedAt, main } of this.transcripts.values()) {
      if (sessionId === null || !isMeant(sessionId)) continue;
      this.forgotten.add(sessionId, modifiedAt, { path, signature: main.signature });
      this.transcripts.delete(path);
    }
    for (const [id, { statusAt }] of this.clients) {
      if (!isMeant(id)) continue;
      this.forgotten.add(id, statusAt);
      this.clients.delete(id);
    }
  }

  placeWatches(now: number): void {
    if (!this.watch) return;
    const busy = new Set(this.busy(now).flatMap(({ path: file, folders }) => [path.dirname(file), ...folders]));
    const newest = [...this.folders.keys()].slice(0, this.watchShare);
    const top = [this.root.path, this.registryFolder ?? this.root.path];
    this.watch.keepOnly([...top, ...[...busy].slice(0, MAX_WATCHES.busy), ...newest]);
  }

  protected *find(horizon: number, isFull: boolean): Generator<void, Folders> {
    return yield* this.walk(this.root.path, horizon, new Map(), !isFull && shareOf(this.root.path) === null);
  }

  /** The transcript at a path, which is a new one unless it is known whose it is. */
  protected open(file: string): Transcript | undefined {
    const known = this.transcripts.get(file);
    const identity = known?.isIdentified ? null : identify(file, this.root.agent);
    return identity ? new Transcript(file, identity, this.root) : known;
  }

  /** Null for a transcript that is gone. */
  protected signatureAt(file: string, stats = statOrNull(file)): string | null {
    return stats && signatureOf(stats);
  }

  protected *foldUnannounced(now: number): Generator<void, boolean> {
    let hasNews = false;
    // A file that has given an event since the last scan needs no poll.
    for (const transcript of this.busy(now).filter(({ path }) => !this.changedFiles.has(path)))
      hasNews = (yield* transcript.foldNewRecords(now)) || hasNews;
    return hasNews;
  }

  /**
   * Subagents' folders are not entered: only a session that is itself recent or alive can have one at work.
   * If it `trustsWatches`, nor is a watched folder of transcripts that shows no sign of a change.
   */
  private *walk(
    folder: string,
    horizon: number,
    found: Folders,
    trustsWatches = false,
    own?: fs.Stats,
  ): Generator<void, Folders> {
    found.set(folder, null);
    // Watch first, so that a file written during the walk is caught by one or the other.
    if (found.size <= this.watchShare) this.watch?.add(folder);
    const [prefix, depth] = [path.join(folder, path.sep), this.depthOf(folder)];
    const liveIds = [...this.clients.keys()].filter((id) => this.isAlive(id));
    // A client that has taken an old session up makes its transcript wanted, without a write.
    const signature = own && [signatureOf(own), ...liveIds].join();
    if (trustsWatches && signature && this.watch?.isUnchanged(folder, signature)) return found;
    const { onlyName } = this.root.agent.layout;
    const below: [string, fs.Stats][] = [];
    for (const [index, name] of this.namesIn(folder, found).entries()) {
      const kind = this.kindOf(name, depth);
      const sole = kind === 'folder' && onlyName ? statOrNull(prefix + name + path.sep + onlyName) : null;
      const stats = kind && (sole ?? statOrNull(prefix + name));
      const isWanted = stats && (stats.mtimeMs >= horizon || liveIds.some((id) => name.includes(id)));
      // A session's own folder is entered only if its transcript is wanted, or may be about to appear.
      const isFolder = kind === 'folder' && stats && (sole !== null || stats.isDirectory());
      if (isFolder && (isWanted || !onlyName)) below.push([prefix + name, stats]);
      if (kind === 'transcript' && isWanted && this.needsReading(prefix + name, stats))
        this.changedFiles.add(prefix + name);
      if (index % FILES_PER_STEP === 0) yield;
    }
    if (signature && below.length === 0 && found.get(folder) === null) this.watch?.noteSwept(folder, signature);
    for (const [inner, stats] of below.sort(([, a], [, b]) => b.mtimeMs - a.mtimeMs))
      yield* this.walk(inner, horizon, found, trustsWatches, stats);
    return found;
  }

  protected namesIn(folder: string, found: Folders): string[] {
    try {
      return fs.readdirSync(folder);
    } catch (error) {
      const isGone = errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
      if (!isGone || folder === this.root.path) found.set(folder, causeOf(error));
      return [];
    }
  }

  private depthOf(folder: string): number {
    return folder.slice(this.root.path.length).split(path.sep).filter(Boolean).length;
  }

  /** What a name may stand for, in a folder that lies `depth` below the root. */
  private kindOf(name: string, depth: number): 'transcript' | 'folder' | null {
    const { depths, isTranscript } = this.root.agent.layout;
    if (depths.includes(depth) && isTranscript(name)) return 'transcript';
    return depths.some((deeper) => deeper > depth) ? 'folder' : null;
  }

  protected noteChange(folder: string, name: string | null): void {
    const target = path.join(folder, name ?? '');
    const transcript = this.transcripts.get(target);
    if (transcript?.isIdentified) {
      // The next scan reads the rest: its subagents' files, and its commands' output.
      this.changedFiles.add(target);
      if (!transcript.canDefer(Date.now())) this.onEvent?.(transcript);
      return;
    }
    const kind = this.kindOf(name ?? '', this.depthOf(folder));
    if (folder === this.registryFolder) this.isRegistryChanged = true;
    else if (kind === 'transcript') this.changedFiles.add(target);
    else if (kind === 'folder' || (name === null && this.folders.has(folder))) this.changedFolders.add(target);
    else {
      const owner = [...this.transcripts.values()].find(({ subagentFolder: own }) => own && target.startsWith(own));
      if (owner) this.changedFiles.add(owner.path);
      return;
    }
    this.onEvent?.();
  }

  /** False for a forgotten session's file that is as it was, or is gone. If it has changed, the session is recalled. */
  private needsReading(file: string, stats?: fs.Stats): boolean {
    const forgotten = this.forgotten.fileAt(file);
    if (!forgotten) return true;
    const signature = this.signatureAt(file, stats);
    if (signature === null || signature === forgotten.signature) return false;
    this.recall(forgotten.sessionId);
    return true;
  }

  private recall(sessionId: string): void {
    for (const file of this.forgotten.recall(sessionId)) this.changedFiles.add(file);
  }

  private busy(now: number): Transcript[] {
    const isBusy = ({ modifiedAt, sessionId }: Transcript): boolean =>
      now - modifiedAt < BUSY_FOR || this.isAlive(sessionId);
    return [...this.transcripts.values()].filter(isBusy).sort((a, b) => b.modifiedAt - a.modifiedAt);
  }

  private isAlive(sessionId: string | null): boolean {
    return this.clients.get(sessionId ?? '')?.liveness === 'alive';
  }
}

function drain<Item>(set: Set<Item>): Item[] {
  const items = [...set];
  set.clear();
  return items;
}
