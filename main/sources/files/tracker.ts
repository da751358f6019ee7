import type { Root } from '../../agents/agent.ts';
import type { Problem } from '../../base/problem.ts';
import { MINUTE, SECOND } from '../../base/time.ts';
import { sessionName } from '../../core/session/facts.ts';
import { listProcesses, type ProcessInfo, withVariables } from '../../system/processes.ts';
import { assembleSessions, type FoundSession } from './assemble.ts';
import { bySession, countClients, isClientProcess } from './clients.ts';
import { keepLaunchFolder } from './launch.ts';
import { MAX_WATCHES, RootTracker } from './root-tracker.ts';
import { Shares } from './shares.ts';
import { inSlices } from './slices.ts';
import type { Transcript } from './transcript.ts';

const POLL_EVERY = 5 * SECOND;
const PROCESS_TABLE_LIFE = 2 * MINUTE;
/** The sweep rests 1,500 times as long as it took, within these bounds. */
const SWEEP_REST = { least: 30 * SECOND, most: 3 * MINUTE, factor: 1500 };
/** The same for the search for sessions' processes, which on Windows takes a second. */
const OWNERS_REST = { least: 2 * SECOND, most: PROCESS_TABLE_LIFE, factor: 500 };

export interface Scope {
  roots: Root[];
  /** Sessions that are neither alive nor written to since then are ignored. */
  horizon: number;
  /** Sessions in this folder are our own judge's. */
  ignoredFolder: string;
  /** A mission is armed. */
  isArmed: boolean;
}

export interface Sighting {
  sessions: FoundSession[];
  isPartial: boolean;
  agentNames: string[];
  liveProcesses: number;
  problems: Problem[];
}

/**
 * Knows the sessions under some roots. Given `onChange`, it also follows them live.
 * The sessions of a root that hangs age from what was last seen of them, and so page.
 */
export class SessionTracker {
  private readonly shares = new Shares();
  private roots: RootTracker[] = [];
  /** The sessions whose client keeps no transcript. */
  private unrecorded = new Set<string>();
  private horizon = Infinity;
  private liveProcesses = 0;
  private table: ProcessInfo[] = [];
  private readonly lastDone = { poll: 0, table: 0, sweep: 0, look: 0, owners: 0 };
  private ownersRest = OWNERS_REST.least;
  private sweepRest = SWEEP_REST.least;

  constructor(private readonly onChange?: () => void) {}

  async look(scope: Scope, now: number): Promise<Sighting> {
    const isDue = (job: keyof typeof this.lastDone, every: number): boolean =>
      Math.abs(now - this.lastDone[job]) >= every;
    const isWider = this.adopt(scope.roots) || scope.horizon < this.horizon - MINUTE;
    // After a pause, as for sleep, nothing may be decided from what was seen before it.
    const isStale = isWider || isDue('look', MINUTE);
    const isPollDue = isStale || isDue('poll', POLL_EVERY);
    this.horizon = scope.horizon;
    this.lastDone.look = now;
    for (const root of scope.roots) keepLaunchFolder(root, scope.isArmed);
    if (scope.isArmed && isDue('table', PROCESS_TABLE_LIFE)) await this.readTable(now);

    const doubted = scope.roots.filter(({ isChosen }) => isChosen).map(({ path }) => path);
    const isRootBack = isPollDue && (await this.shares.probe(doubted, isStale ? 'long' : 'short'));
    const reachable = this.roots.filter(({ root }) => this.shares.answers(root.path));
    for (const root of reachable) if (isPollDue || root.isRegistryChanged) root.readClients(this.table);
    if (isStale || isRootBack) await this.sweep(reachable, now);
    else if (isPollDue && isDue('sweep', this.sweepRest)) void this.sweep(reachable, now).then(this.onChange);
    if (isPollDue) this.lastDone.poll = now;
    for (const root of reachable) {
      if (isPollDue) root.poll(now);
      if (await inSlices(root.readChanges(this.horizon, now))) {
        root.readClients(this.table);
        await inSlices(root.readChanges(this.horizon, now));
      }
      if (isPollDue) root.placeWatches(now);
    }
    if (isStale || isDue('owners', this.ownersRest)) {
      const isRoutine = isStale || isDue('owners', PROCESS_TABLE_LIFE);
      await this.findOwners(
        reachable.filter((root) => root.needsProcesses(isRoutine)),
        now,
      );
    }
    return this.sighting(scope, now);
  }

  forget(sessionIds: Iterable<string>): void {
    const ids = new Set(sessionIds);
    if (ids.size > 0) for (const root of this.roots) root.forget(ids);
  }

  close(): void {
    this.adopt([]);
  }

  /** True if any of the roots is new. */
  private adopt(roots: Root[]): boolean {
    const known = this.roots;
    this.roots = roots.map(
      (root) =>
        known.find((old) => old.root.path === root.path && old.root.agent === root.agent) ??
        new RootTracker(root, this.onChange),
    );
    for (const old of known) if (!this.roots.includes(old)) old.watch?.keepOnly([]);
    return this.roots.some((root) => !known.includes(root));
  }

  private async readTable(now: number): Promise<void> {
    this.lastDone.table = now;
    const isClient = (found: ProcessInfo): boolean => this.roots.some(({ root }) => isClientProcess(found, root.agent));
    this.table = await withVariables(await listProcesses(), isClient);
  }

  private async sweep(roots: RootTracker[], now: number): Promise<void> {
    this.lastDone.sweep = now;
    const began = performance.now();
    for (const root of roots) await inSlices(root.sweep(this.horizon));
    this.sweepRest = restAfter(began, SWEEP_REST);

    // Each root gets an equal share of the watches, and whatever the others do not need.
    let left = MAX_WATCHES.newest;
    for (const [index, root] of this.roots.toSorted((a, b) => a.folders.size - b.folders.size).entries()) {
      root.watchShare = Math.floor(left / (this.roots.length - index));
      left -= Math.min(root.watchShare, root.folders.size);
    }
  }

  /** Without a registry, a client is found only through its transcript, which is then read up to the same moment. */
  private async findOwners(roots: RootTracker[], now: number): Promise<void> {
    if (roots.length === 0) return;
    const began = performance.now();
    this.lastDone.owners = now;
    await this.readTable(now);
    for (const root of roots) await root.findOwners(this.table, now);
    this.ownersRest = restAfter(began, OWNERS_REST);
    for (const root of roots) await inSlices(root.readChanges(this.horizon, now));
  }

  /** A transcript appears with the first prompt, so a client that has been busy for a minute without one keeps none. */
  private isUnrecorded({ id, client, hasTranscript, isOutOfReach }: FoundSession, now: number): boolean {
    if (hasTranscript || isOutOfReach || client?.liveness !== 'alive') return false;
    return this.unrecorded.has(id) || (client.status === 'busy' && now - client.statusAt >= MINUTE);
  }

  private *warnings(transcripts: Transcript[], sessions: FoundSession[]): Generator<string> {
    for (const { main } of transcripts) if (main.problem && main.exists) yield `${main.path} ${main.problem}`;
    for (const session of sessions.filter(({ id }) => this.unrecorded.has(id)))
      yield `${session.agent.name} in ${sessionName(session)} keeps no transcript that can be found, so its progress cannot be seen`;
    for (const { root, isDiskFull } of this.roots)
      if (isDiskFull)
        yield `The disk that holds ${root.path} is full, so ${root.agent.name} cannot record its progress`;
    if (this.roots.some(({ watch }) => watch?.isExhausted))
      yield 'The system has no file watches left (fs.inotify), so sessions are polled instead';
  }

  private sighting({ roots, horizon, ignoredFolder }: Scope, now: number): Sighting {
    const transcripts = this.roots.flatMap((root) => [...root.transcripts.values()]);
    const clients = bySession(this.roots.flatMap((root) => [...root.clients.values()]));
    const all = assembleSessions(transcripts, clients, { horizon, now });
    const sessions = all.filter(({ cwd }) => cwd !== ignoredFolder);
    for (const session of sessions) session.isOutOfReach = !this.shares.answers(session.root);

    const failures = new Map(this.roots.flatMap(({ folders }) => [...folders].filter(([, cause]) => cause !== null)));
    for (const { path } of roots) if (!this.shares.answers(path)) failures.set(path, 'it does not answer');
    const disabling = roots.every(({ path }) => failures.has(path));
    const problems: Problem[] =
      roots.length > 0 ? [] : [{ text: 'Every agent is switched off in the settings', disabling }];
    for (const [folder, cause] of failures)
      problems.push({ about: 'transcripts', text: `Transcripts in ${folder} cannot be read: ${cause}`, disabling });
    this.unrecorded = new Set(sessions.filter((session) => this.isUnrecorded(session, now)).map(({ id }) => id));
    for (const text of this.warnings(transcripts, sessions)) problems.push({ text });

    const agents = [...new Set(roots.map(({ agent }) => agent))];
    // The count only colours a page's words, and asks the system about each process.
    if (this.lastDone.poll === now) this.liveProcesses = countClients(this.table, agents, all, ignoredFolder);
    const { liveProcesses } = this;
    const agentNames = agents.map(({ name }) => name);
    return { sessions, isPartial: failures.size > 0, agentNames, liveProcesses, problems };
  }
}

function restAfter(began: number, { least, most, factor }: typeof SWEEP_REST): number {
  return Math.min(Math.max((performance.now() - began) * factor, least), most);
}
