import { randomBytes } from 'node:crypto';
import { foundRoots } from '../agents/kinds.ts';
import type { Problem } from '../base/problem.ts';
import { DAY } from '../base/time.ts';
import { type Config, ConfigFile } from '../config/loading.ts';
import { HOW_TO_GRANT } from '../core/answers/refusals.ts';
import { expiryOf, type Marker, type MissionPlan } from '../core/model/mission-plan.ts';
import type { SessionFacts } from '../core/session/facts.ts';
import { History } from '../report/history.ts';
import { sourcesFor } from '../sources/kinds.ts';
import type { Patience } from '../sources/remote/patience.ts';
import { type MergedScan, SourceSet } from '../sources/source-set.ts';
import { publishEngineEnvironment } from '../storage/engine-environment.ts';
import { Inbox } from '../storage/inbox.ts';
import { Lock, type Role } from '../storage/lock.ts';
import { Log } from '../storage/log.ts';
import { MarkerFile } from '../storage/marker.ts';
import type { Places } from '../storage/places.ts';
import { StateStore } from '../storage/state-store.ts';
import { MarkerPaths } from './marker-paths.ts';
import { environmentOf, type PagerSet, type PagerSetOptions, pagerSetOf } from './pager-set.ts';
import type { Observation } from './pass-result.ts';
import { RemedyJobs } from './remedy-jobs.ts';

/** The engine's only door to the clock, the disk and the network. The simulation puts its own behind it. */
export interface World {
  now(): number;
  newId(): string;
  gather(): Promise<Observation>;
  sources: Pick<SourceSet, 'deadProcesses' | 'forget'>;
  lock: Pick<Lock, 'claim' | 'isHeld' | 'release' | 'holder'>;
  store: Pick<StateStore, 'load' | 'save'>;
  inbox: Pick<Inbox, 'post' | 'collect' | 'hasMail'>;
  log: Pick<Log, 'append'>;
  remedyJobs: Pick<RemedyJobs, 'do'>;
  history: Pick<History, 'sumUp' | 'spending'>;
  /** Leaves what later processes need to know of the settings in force. */
  keepConfig(config: Config): void;
  writeMarker(config: Config, plan: MissionPlan): void;
  removeMarker(config: Config, modifiedAt: number): void;
}

export interface WorldOptions extends PagerSetOptions {
  role: Role;
  /** Given, sessions are followed live. */
  onChange?: () => void;
  /** How long it waits for other hosts, if not as is usual. */
  patience?: Patience | undefined;
}

export class RealWorld implements World {
  readonly lock: Lock;
  readonly store: StateStore;
  readonly inbox: Inbox;
  readonly log: Log;
  readonly history: History;
  readonly config: ConfigFile;
  readonly markers: MarkerFile;
  readonly remedyJobs: RemedyJobs;
  readonly sources = new SourceSet();
  private readonly markerPaths: MarkerPaths;
  private pagerSet: PagerSet | null = null;
  private published: PagerSet | null = null;

  constructor(
    readonly places: Places,
    private readonly options: WorldOptions,
  ) {
    this.lock = new Lock(places, options.role);
    this.store = new StateStore(places);
    this.inbox = new Inbox(places);
    this.log = new Log(places.home);
    this.history = new History(places.home, this.sources);
    this.config = new ConfigFile(places);
    this.markers = new MarkerFile(places);
    this.markerPaths = new MarkerPaths(places, this.sources);
    this.remedyJobs = new RemedyJobs(places);
  }

  now(): number {
    return Date.now();
  }

  newId(): string {
    return randomBytes(9).toString('hex');
  }

  async gather(): Promise<Observation> {
    const scan = await this.scanSessions();
    // Read again after the slow part, so that a marker deleted meanwhile does not page.
    const config = this.config.read({ checksRoots: false });
    const { marker, problems } = this.markers.read(config.markerPath);
    this.pagerSet = pagerSetOf(config, this.pagerSet, this.places, this.options, this.now());
    const { pagers, heartbeat } = this.pagerSet;
    const { problems: ofPaths, planCopies, specText } = this.markerPaths;
    const isArmed = endOfMission(marker, config, this.now()) !== null;
    const ofScan = scan.problems.map((problem) =>
      problem.about === 'transcripts' && awaitsFirstAgent(config, this.places) ? noAgentYet(isArmed) : problem,
    );
    const all = [...config.problems, ...problems, ...ofPaths, ...ofScan, ...this.pagerSet.problems];
    return {
      sources: this.sources,
      config,
      marker: marker && this.markerPaths.withRealFolders(marker),
      pagers,
      heartbeat,
      isSpecUnusable: ofPaths.some(({ about }) => about === 'spec'),
      specText,
      planCopies,
      ...scan,
      problems: [...all, ...allowProblems(scan.sessions, config)],
    };
  }

  keepConfig(config: Config): void {
    this.config.keepAsLastGood(config);
    const keepsRunning = this.options.role === 'tray' || this.options.role === 'watch';
    if (!keepsRunning || !this.pagerSet || this.published === this.pagerSet) return;
    this.published = this.pagerSet;
    publishEngineEnvironment(this.places.home, environmentOf(this.pagerSet));
  }

  writeMarker({ markerPath }: Config, plan: MissionPlan): void {
    this.markers.write(markerPath, plan);
  }

  removeMarker({ markerPath }: Config, modifiedAt: number): void {
    this.markers.remove(markerPath, modifiedAt);
  }

  close(): void {
    this.sources.configure({});
  }

  private async scanSessions(): Promise<MergedScan> {
    const now = this.now();
    const current = this.config.read();
    const { marker } = this.markers.read(current.markerPath);
    const missionEndsAt = endOfMission(marker, current, now);
    const missionStart = marker && missionEndsAt ? (marker.startedAt ?? marker.modifiedAt) : now;
    const horizon = Math.max(Math.min(now - DAY, missionStart), now - 30 * DAY);
    const config = (): Config => this.config.read({ checksRoots: false });
    this.sources.configure(await sourcesFor(this.places, config, this.options.onChange, this.options.patience));
    const [scan] = await Promise.all([
      this.sources.scan({ now, horizon, missionEndsAt }),
      this.markerPaths.refresh(marker ?? {}, now),
    ]);
    return scan;
  }
}

/** When the marker's mission ends. Null if none is armed. */
function endOfMission(marker: Marker | null, { settings }: Config, now: number): number | null {
  return marker && expiryOf(marker, settings) > now ? expiryOf(marker, settings) : null;
}

/** Whether the only folder that is watched is one that an agent will make when it first runs. */
function awaitsFirstAgent({ roots, settings }: Config, places: Places): boolean {
  return roots.length > 0 && foundRoots(settings, places).length === 0;
}

/** That is how every new machine begins, so it is broken only once a night depends on it. */
function noAgentYet(isArmed: boolean): Problem {
  return {
    about: 'transcripts',
    text: 'No coding agent was found on this computer',
    cure: 'Run your agent once, or name its folder under Settings.',
    disabling: isArmed,
  };
}

/** Says why Allow is missing at a dialog although `mayAllow` is on. */
function allowProblems(sessions: SessionFacts[], { settings: { mayAllow } }: Config): Problem[] {
  const isRefused = mayAllow && sessions.some(({ requests }) => requests?.some(({ refusesAllow }) => refusesAllow));
  return isRefused ? [{ text: `mayAllow is on, but the hook has no right to allow. ${HOW_TO_GRANT}.` }] : [];
}
