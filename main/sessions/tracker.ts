import path from 'node:path';
import type { Problem } from '../core/problem.ts';
import { MINUTE, SECOND } from '../core/time.ts';
import { listProcesses, type ProcessInfo } from '../system/processes.ts';
import { assembleSessions, type FoundSession, locationOf } from './assemble.ts';
import { countClients } from './census.ts';
import { FolderWatch } from './folder-watch.ts';
import type { ReaderFor } from './reader.ts';
import { type RegisteredClient, Registry } from './registry.ts';
import { Shares } from './shares.ts';
import { inSlices } from './slices.ts';
import { listProjects, sweepFolder, unreadable } from './sweep.ts';
import { Transcript } from './transcript.ts';

const MAX_PROJECT_WATCHES = 380;
const MAX_BUSY_WATCHES = 100;
/** Sessions that are alive or were written to this lately are also polled, for folders that give no events. */
const BUSY_FOR = 30 * MINUTE;
const POLL_EVERY = 5 * SECOND;
const PROCESS_TABLE_LIFE = 2 * MINUTE;
/** The sweep rests 1,500 times as long as it took, within these bounds. */
const SWEEP_REST = { least: 30 * SECOND, most: 3 * MINUTE, factor: 1500 };

export interface Scope {
  roots: string[];
  /** The roots were chosen by the user, and so may be on network shares. */
  mayHang: boolean;
  /** Sessions that are neither alive nor written to since then are ignored. */
  horizon: number;
  /** Sessions in this folder are our own judge's. */
  ignoredFolder: string;
  countsProcesses: boolean;
}

export interface Sighting {
  sessions: FoundSession[];
  isPartial: boolean;
  liveProcesses: number;
  problems: Problem[];
}

/**
 * Knows the sessions under some roots. Given `onChange`, it also follows them live.
 * The sessions of a root that hangs age from what was last seen of them, and so page.
 */
export class SessionTracker {
  private readonly transcripts = new Map<string, Transcript>();
  private readonly changedFiles = new Set<string>();
  private readonly changedFolders = new Set<string>();
  private readonly registry: Registry;
  private readonly shares = new Shares();
  private readonly watch: FolderWatch | null;
  private clients = new Map<string, RegisteredClient>();
  private projects: string[] = [];
  private rootFailures = new Map<string, string>();
  private folderProblems: Problem[] = [];
  private scope: Scope | null = null;
  private table: ProcessInfo[] = [];
  private readonly lastDone = { poll: 0, table: 0, sweep: 0, look: 0 };
  private sweepRest = SWEEP_REST.least;
  private isRegistryChanged = false;

  constructor(
    private readonly readerFor: ReaderFor,
    private readonly onChange?: () => void,
  ) {
    this.registry = new Registry(readerFor);
    this.watch = onChange ? new FolderWatch((folder, name) => this.noteChange(folder, name)) : null;
  }

  async look(scope: Scope, now: number): Promise<Sighting> {
    const isDue = (job: keyof typeof this.lastDone, every: number): boolean =>
      Math.abs(now - this.lastDone[job]) >= every;
    const isWider =
      this.scope?.roots.join('\n') !== scope.roots.join('\n') || scope.horizon < this.scope.horizon - MINUTE;
    // After a pause, as for sleep, nothing may be decided from what was seen before it.
    const isStale = isWider || isDue('look', MINUTE);
    const isPollDue = isStale || isDue('poll', POLL_EVERY);
    this.scope = scope;
    this.lastDone.look = now;
    if (scope.countsProcesses && isDue('table', PROCESS_TABLE_LIFE)) {
      this.lastDone.table = now;
      this.table = await listProcesses();
    }

    const isRootBack =
      isPollDue && (await this.shares.probe(scope.mayHang ? scope.roots : [], isStale ? 'long' : 'short'));
    if (isPollDue || this.isRegistryChanged) this.readRegistry(scope);
    if (isStale || isRootBack) await this.sweep(scope, now);
    else if (isPollDue && isDue('sweep', this.sweepRest)) void this.sweep(scope, now).then(this.onChange);
    if (isPollDue) {
      this.lastDone.poll = now;
      for (const { path } of this.busy(now)) this.changedFiles.add(path);
    }
    await inSlices(this.readChanges(scope, now));
    if (isPollDue) this.placeWatches(scope, now);
    return this.sighting(scope, now);
  }

  close(): void {
    this.watch?.keepOnly([]);
  }

  private readRegistry({ roots }: Scope): void {
    this.isRegistryChanged = false;
    this.registry.refresh(roots, this.table, this.shares.answers);
    const before = this.clients;
    this.clients = this.registry.clients();
    // A client's last records and its change of status belong together, so neither is read without the other.
    for (const client of [...before.values(), ...this.clients.values()]) {
      const [was, is] = [before.get(client.sessionId), this.clients.get(client.sessionId)];
      if (was?.statusAt === is?.statusAt && was?.liveness === is?.liveness) continue;
      this.changedFiles.add(this.readerFor(client.root).transcriptPath(client.root, client));
    }
  }

  private async sweep(scope: Scope, now: number): Promise<void> {
    this.lastDone.sweep = now;
    const began = performance.now();
    await inSlices(this.sweepAll(scope, now));
    const rest = (performance.now() - began) * SWEEP_REST.factor;
    this.sweepRest = Math.min(Math.max(rest, SWEEP_REST.least), SWEEP_REST.most);
  }

  private *sweepAll(scope: Scope, now: number): Generator<void> {
    const { folders, failures } = yield* listProjects(scope.roots.filter(this.shares.answers));
    this.projects = folders;
    // Watch first, so that a file written during the sweep is caught by one or the other.
    this.placeWatches(scope, now);
    const problems: Problem[] = [];
    for (const folder of folders) problems.push(...(yield* this.sweepProject(folder, scope)));
    this.rootFailures = failures;
    this.folderProblems = problems;

    for (const [file, transcript] of this.transcripts) {
      const isInScope = scope.roots.some((root) => file.startsWith(root + path.sep));
      if (isInScope && (transcript.modifiedAt >= scope.horizon || this.isAlive(transcript.sessionId)))
        this.changedFiles.add(file);
      else this.transcripts.delete(file);
    }
  }

  private *sweepProject(folder: string, { horizon }: Scope): Generator<void, Problem[]> {
    if (!this.shares.answers(folder)) return [];
    const wanted = (id: string): boolean => this.isAlive(id);
    return yield* sweepFolder(folder, this.readerFor(folder), { horizon, wanted }, (file) =>
      this.changedFiles.add(file),
    );
  }

  private *readChanges(scope: Scope, now: number): Generator<void> {
    for (const folder of drain(this.changedFolders).filter(this.shares.answers)) {
      if (!this.projects.includes(folder)) this.projects.unshift(folder);
      this.watch?.add(folder);
      yield* this.sweepProject(folder, scope);
    }
    for (const file of drain(this.changedFiles).filter(this.shares.answers)) {
      const reader = this.readerFor(file);
      const identity = reader.identify(path.basename(file));
      if (!identity) continue;
      const transcript = this.transcripts.get(file) ?? new Transcript(file, identity, reader);
      this.transcripts.set(file, transcript);
      const knownFolders = transcript.folders.length;
      yield* transcript.catchUp(now, scope.horizon);
      if (transcript.folders.length > knownFolders) this.placeWatches(scope, now);
    }
  }

  private noteChange(folder: string, name: string | null): void {
    const roots = this.scope?.roots ?? [];
    const target = path.join(folder, name ?? '');
    const reader = this.readerFor(folder);
    if (roots.some((root) => this.readerFor(root).registryFolder(root) === folder)) this.isRegistryChanged = true;
    else if (roots.includes(folder)) this.changedFolders.add(target);
    else if (roots.includes(path.dirname(folder)) && name === null) this.changedFolders.add(folder);
    else if (roots.includes(path.dirname(folder)) && reader.identify(name ?? '')) this.changedFiles.add(target);
    else {
      const owner = [...this.transcripts.keys()].find((file) => target.startsWith(reader.subagentFolder(file)));
      if (owner) this.changedFiles.add(owner);
    }
    this.onChange?.();
  }

  private placeWatches({ roots }: Scope, now: number): void {
    if (!this.watch) return;
    const busy = new Set(
      this.busy(now).flatMap((transcript) => [path.dirname(transcript.path), ...transcript.folders]),
    );
    this.watch.keepOnly([
      ...roots.filter(this.shares.answers).flatMap((root) => [root, this.readerFor(root).registryFolder(root)]),
      ...[...busy].filter(this.shares.answers).slice(0, MAX_BUSY_WATCHES),
      ...this.projects.filter(this.shares.answers).slice(0, MAX_PROJECT_WATCHES),
    ]);
  }

  private busy(now: number): Transcript[] {
    const isBusy = ({ modifiedAt, sessionId }: Transcript): boolean =>
      now - modifiedAt < BUSY_FOR || this.isAlive(sessionId);
    return [...this.transcripts.values()].filter(isBusy).sort((a, b) => b.modifiedAt - a.modifiedAt);
  }

  private isAlive(sessionId: string | null): boolean {
    return this.clients.get(sessionId ?? '')?.liveness === 'alive';
  }

  private sighting({ roots, horizon, ignoredFolder }: Scope, now: number): Sighting {
    const all = assembleSessions(this.transcripts.values(), this.clients, { horizon, now });
    const sessions = all.filter(({ cwd }) => cwd !== ignoredFolder);
    for (const session of sessions) session.isOutOfReach = !this.shares.answers(locationOf(session));

    const ofRoots = roots.flatMap((root) => {
      const cause = this.shares.answers(root) ? this.rootFailures.get(root) : 'it does not answer';
      return cause === undefined ? [] : [unreadable(root, cause)];
    });
    const disabling = ofRoots.length >= roots.length;
    const problems = [...ofRoots.map((problem) => ({ ...problem, disabling })), ...this.folderProblems];
    for (const { main } of this.transcripts.values()) {
      if (main.problem && main.exists) problems.push({ text: `${main.path} ${main.problem}` });
    }
    if (this.watch?.isExhausted) {
      problems.push({ text: 'The system has no file watches left (fs.inotify), so sessions are polled instead' });
    }
    const names = roots.map((root) => this.readerFor(root).processName);
    const isPartial = ofRoots.length + this.folderProblems.length > 0;
    return { sessions, isPartial, liveProcesses: countClients(this.table, names, all, ignoredFolder), problems };
  }
}

function drain<Item>(set: Set<Item>): Item[] {
  const items = [...set];
  set.clear();
  return items;
}
