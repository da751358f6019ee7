import { setTimeout as sleep } from 'node:timers/promises';
import type { Root } from '../../agents/agent.ts';
import type { Problem } from '../../base/problem.ts';
import { isAfter, MINUTE, SECOND } from '../../base/time.ts';
import { sessionName } from '../../core/session/facts.ts';
import { platform } from '../../system/platform/current.ts';
import { listProcesses, type ProcessInfo, withVariables } from '../../system/processes.ts';
import { DatabaseTracker } from '../database/database-tracker.ts';
import type { SessionScan } from '../source.ts';
import { assembleSessions, type FoundSession } from './assemble.ts';
import { bySession, countClients, isClientProcess } from './clients.ts';
import { MAX_WATCHES, RootTracker } from './root-tracker.ts';
import { inSlices } from './slices.ts';
import type { Transcript } from './transcript.ts';

const POLL_EVERY = 5 * SECOND;
/** Between two scans that are far apart, states are polled this often. */
const IDLE_POLL_EVERY = 16 * SECOND;
const PROCESS_TABLE_LIFE = 2 * MINUTE;
/** The sweep rests 1,500 times as long as it took, within these bounds. */
const SWEEP_REST = { least: 30 * SECOND, most: 3 * MINUTE, factor: 1500 };
/** The same for the search for sessions' processes, which on Windows takes a second. */
const OWNERS_REST = { least: 2 * SECOND, most: PROCESS_TABLE_LIFE, factor: 500 };
/** A full sweep looks at every transcript, in case a watch has missed a write. */
const FULL_SWEEP_EVERY = 15 * MINUTE;

export interface ScanScope {
  roots: Root[];
  /** Sessions that are neither alive nor written to since then are ignored. */
  horizon: number;
  /** Sessions in this folder are our own judge's. */
  ignoredFolder: string;
  /** A mission is armed. */
  isArmed: boolean;
}

type TrackerScan = Omit<SessionScan, 'sessions' | 'commands' | 'doneReports'> & { sessions: FoundSession[] };

/**
 * Knows the sessions under some roots. Given `onChange`, it also follows them live, and calls that
 * when a session's state may have changed.
 */
export class SessionTracker {
  private roots: RootTracker[] = [];
  /** The sessions whose client keeps no transcript. */
  private unrecorded = new Set<string>();
  private pollTimer: NodeJS.Timeout | undefined;
  private horizon = Infinity;
  private liveProcesses = 0;
  private table: ProcessInfo[] = [];
  private readonly lastDone = { poll: 0, table: 0, sweep: 0, fullSweep: 0, scan: 0, owners: 0 };
  private ownersRest = OWNERS_REST.least;
  private sweepRest = SWEEP_REST.least;
  /** Scans and live reads move the same cursors, so they run one after another. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly onChange?: () => void) {}

  scan(scope: ScanScope, now: number): Promise<TrackerScan> {
    this.pollLater();
    return this.enqueue(() => this.refresh(scope, now));
  }

  private pollLater(): void {
    clearTimeout(this.pollTimer);
    if (this.onChange)
      this.pollTimer = setTimeout(() => this.announce(() => this.pollStates()), IDLE_POLL_EVERY).unref();
  }

  private async pollStates(): Promise<boolean> {
    if (this.roots.length > 0) this.pollLater();
    let hasNews = false;
    for (const root of this.roots) hasNews = (await inSlices(root.pollStates(this.table, Date.now()))) || hasNews;
    return hasNews;
  }

  /** Calls `onChange` if `read` says that a state may have changed, or throws. The next scan then names the error. */
  private announce(read: () => Promise<boolean>): void {
    this.enqueue(read).then((hasNews) => hasNews && this.onChange?.(), this.onChange);
  }

  private enqueue<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => {});
    return done;
  }

  /** Reads what a file event or a sweep has found. */
  private readLive(root: RootTracker, transcript?: Transcript): void {
    const work = () =>
      transcript ? root.foldNewRecords(transcript, Date.now()) : root.readChanges(this.horizon, Date.now());
    this.announce(async () => (await inSlices(work())) || root.isRegistryChanged);
  }

  private async refresh(scope: ScanScope, now: number): Promise<TrackerScan> {
    const isDue = (job: keyof typeof this.lastDone, every: number): boolean =>
      Math.abs(now - this.lastDone[job]) >= every;
    const isWider = this.adopt(scope.roots) || scope.horizon < this.horizon - MINUTE;
    // After a pause, as for sleep, nothing may be decided from what was seen before it.
    const isStale = isWider || isDue('scan', MINUTE);
    const isPollDue = isStale || isDue('poll', POLL_EVERY);
    this.horizon = scope.horizon;
    this.lastDone.scan = now;
    const isTableDue = (): boolean => scope.isArmed && isDue('table', PROCESS_TABLE_LIFE);
    if ((isStale || this.lastDone.table === 0) && isTableDue()) await this.readTable(now);

    const { roots } = this;
    for (const root of roots) if (isPollDue || root.isRegistryChanged) root.readClients(this.table);
    if (isStale) await this.sweep(roots, now, true);
    else if (isPollDue && isDue('sweep', this.sweepRest))
      void this.sweep(roots, now, isDue('fullSweep', FULL_SWEEP_EVERY)).then(() => {
        for (const root of roots) this.readLive(root);
      });
    if (isPollDue) this.lastDone.poll = now;
    for (const root of roots) {
      if (isPollDue) root.poll(now);
      await inSlices(root.readChanges(this.horizon, now));
      if (root.areClientsStale) {
        root.readClients(this.table);
        await inSlices(root.readChanges(this.horizon, now));
      }
      if (isPollDue) root.placeWatches(now);
    }
    if (isStale || isDue('owners', this.ownersRest)) {
      const isRoutine = isStale || isDue('owners', PROCESS_TABLE_LIFE);
      await this.findOwners(
        roots.filter((root) => root.needsProcesses(isRoutine)),
        now,
      );
    }
    // Last, as the search for owners may have just read it.
    if (isTableDue()) await this.readTable(now);
    await this.settleEndings(now);
    return this.summarize(scope, now);
  }

  /** Reads an ending again that was caught as it was written, so that no rule sees one that is about to be withdrawn. */
  private async settleEndings(now: number): Promise<void> {
    const fresh = this.roots.flatMap((root) =>
      [...root.transcripts.values()].flatMap((transcript) => (transcript.isSettling(now) ? { root, transcript } : [])),
    );
    if (fresh.length === 0) return;
    await sleep(Math.max(...fresh.map(({ root }) => root.root.agent.endingSettlesIn ?? 0)));
    for (const { root, transcript } of fresh) await inSlices(root.foldNewRecords(transcript, Date.now()));
    for (const root of this.roots) if (root.areClientsStale) root.readClients(this.table);
  }

  forget(sessionIds: Iterable<string>): void {
    const ids = new Set(sessionIds);
    if (ids.size > 0) for (const root of this.roots) root.forget(ids);
  }

  close(): void {
    clearTimeout(this.pollTimer);
    this.adopt([]);
  }

  /** True if any of the roots is new. */
  private adopt(roots: Root[]): boolean {
    const known = this.roots;
    this.roots = roots.map(
      (root) => known.find((old) => old.root.path === root.path && old.root.agent === root.agent) ?? this.track(root),
    );
    for (const old of known) if (!this.roots.includes(old)) old.watch?.keepOnly([]);
    return this.roots.some((root) => !known.includes(root));
  }

  private track(root: Root): RootTracker {
    const { database } = root.agent;
    const onEvent = this.onChange && ((file?: Transcript) => this.readLive(tracker, file));
    const tracker: RootTracker = database
      ? new DatabaseTracker(root, database, onEvent)
      : new RootTracker(root, onEvent);
    return tracker;
  }

  private async readTable(now: number): Promise<void> {
    this.lastDone.table = now;
    const isClient = (found: ProcessInfo): boolean => this.roots.some(({ root }) => isClientProcess(found, root.agent));
    this.table = await withVariables(await listProcesses(), isClient);
  }

  private async sweep(roots: RootTracker[], now: number, isFull: boolean): Promise<void> {
    this.lastDone.sweep = now;
    if (isFull) this.lastDone.fullSweep = now;
    const began = performance.now();
    for (const root of roots) await inSlices(root.sweep(this.horizon, isFull));
    this.sweepRest = restAfter(performance.now() - began, SWEEP_REST);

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
    const began = searchClock();
    this.lastDone.owners = now;
    await this.readTable(now);
    for (const root of roots) await root.findOwners(this.table, now);
    this.ownersRest = restAfter(searchClock() - began, OWNERS_REST);
    for (const root of roots) await inSlices(root.readChanges(this.horizon, now));
  }

  /** A transcript appears with the first prompt, so a client that has been busy for a minute without one keeps none. */
  private isUnrecorded({ id, client, hasTranscript }: FoundSession, now: number): boolean {
    if (hasTranscript || client?.liveness !== 'alive') return false;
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

  private summarize({ roots, horizon, ignoredFolder }: ScanScope, now: number): TrackerScan {
    const transcripts = this.roots.flatMap((root) => [...root.transcripts.values()]);
    const clients = bySession(this.roots.flatMap((root) => [...root.clients.values()]));
    const all = assembleSessions(transcripts, clients, { horizon, now });
    const sessions = all.filter(({ cwd }) => cwd !== ignoredFolder);

    const failures = new Map(this.roots.flatMap(({ folders }) => [...folders].filter(([, cause]) => cause !== null)));
    const disabling = roots.every(({ path }) => failures.has(path));
    const problems: Problem[] = [];
    for (const [folder, cause] of failures)
      problems.push({ about: 'transcripts', text: `Transcripts in ${folder} cannot be read: ${cause}`, disabling });
    const troubles = this.roots.flatMap(({ trouble }) => trouble.problem ?? []);
    problems.push(...troubles);
    this.unrecorded = new Set(sessions.filter((session) => this.isUnrecorded(session, now)).map(({ id }) => id));
    for (const text of this.warnings(transcripts, sessions)) problems.push({ text });

    const agents = [...new Set(roots.map(({ agent }) => agent))];
    // The count only colours the words of a page for silence, and asks the system about each process.
    const isSilent = (): boolean => !all.some(({ activity }) => isAfter(activity.lastEventAt, now - MINUTE));
    if (this.lastDone.table === now || (this.lastDone.poll === now && isSilent()))
      this.liveProcesses = countClients(this.table, agents, all, ignoredFolder);
    const { liveProcesses } = this;
    const agentNames = agents.map(({ name }) => name);
    const needsRescan = this.roots.some(
      (root) => root.watch?.isExhausted || root.trouble.isInDoubt || root.needsProcesses(false),
    );
    return {
      sessions,
      isPartial: failures.size + troubles.length > 0,
      needsRescan,
      agentNames,
      liveProcesses,
      problems,
    };
  }
}

function restAfter(tookMs: number, { least, most, factor }: typeof SWEEP_REST): number {
  return Math.min(Math.max(tookMs * factor, least), most);
}

/**
 * What a search for processes costs. Where no other program runs for it, that is our CPU time: by the wall clock, a busy
 * machine would put off the next search, and so a dialog's page, for minutes.
 */
function searchClock(): number {
  const { user, system } = process.cpuUsage();
  return platform.name === 'linux' ? (user + system) / 1000 : performance.now();
}
