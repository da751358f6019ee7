import { randomBytes } from 'node:crypto';
import { errorText } from '../base/text.ts';
import { DAY } from '../base/time.ts';
import { type Config, ConfigFile } from '../config/loading.ts';
import type { MissionPlan } from '../core/model/mission-plan.ts';
import type { Client } from '../core/session/facts.ts';
import { History } from '../report/history.ts';
import { livenessOf } from '../sources/files/clients.ts';
import { findCommands } from '../sources/files/commands.ts';
import { HookEvents } from '../sources/files/hook-events.ts';
import { allowProblems, withRequests } from '../sources/files/requests.ts';
import { SessionTracker, type Sighting } from '../sources/files/tracker.ts';
import { CommandFiles } from '../storage/commands.ts';
import { Inbox } from '../storage/inbox.ts';
import { Lock, type Role } from '../storage/lock.ts';
import { Log } from '../storage/log.ts';
import { MarkerFile } from '../storage/marker.ts';
import { publishOutlook } from '../storage/outlook.ts';
import { judgeFolder, type Places } from '../storage/places.ts';
import { StateStore } from '../storage/state-store.ts';
import { MarkerPaths } from './marker-paths.ts';
import { outlookOf, type PagerSet, type PagerSetOptions, pagerSetOf } from './pager-set.ts';
import { RemedyJobs } from './remedy-jobs.ts';
import type { Surroundings } from './surroundings.ts';

/** The engine's only door to the clock, the disk and the network. The simulation puts its own behind it. */
export interface World {
  now(): number;
  newId(): string;
  gather(): Promise<Surroundings>;
  /** Of a client that was once seen alive on this machine, and that no registry names any more. */
  livenessOf(client: Pick<Client, 'pid' | 'startToken'>): Client['liveness'];
  /** Leaves sessions that are gone out of what is gathered, until a file of theirs changes or a client takes them up. */
  forget(sessionIds: Iterable<string>): void;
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
  private readonly hookEvents: HookEvents;
  private readonly commandFiles: CommandFiles;
  private readonly tracker: SessionTracker;
  private horizon = 0;
  private readonly markerPaths = new MarkerPaths();
  private readonly ignoredFolder: string;
  private sighting: Sighting = { sessions: [], isPartial: true, agentNames: [], liveProcesses: 0, problems: [] };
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
    this.history = new History(places.home);
    this.config = new ConfigFile(places);
    this.markers = new MarkerFile(places);
    this.remedyJobs = new RemedyJobs(places);
    this.hookEvents = new HookEvents(places.home);
    this.commandFiles = new CommandFiles(places);
    this.ignoredFolder = judgeFolder(places);
    this.tracker = new SessionTracker(options.onChange);
  }

  now(): number {
    return Date.now();
  }

  newId(): string {
    return randomBytes(9).toString('hex');
  }

  async gather(): Promise<Surroundings> {
    const sighting = await this.lookAtSessions();
    // Read after the slow part, so that a marker deleted meanwhile does not page.
    const config = this.config.read();
    const { marker, problems } = this.markers.read(config.markerPath);
    this.pagerSet = pagerSetOf(config, this.pagerSet, this.places, this.options, this.now());
    const { pagers, heartbeat } = this.pagerSet;
    const ofSpec = this.markerPaths.problems;
    const sessions = withRequests(this.hookEvents.sharpen(sighting.sessions, this.now()), this.places);
    const all = [...config.problems, ...problems, ...ofSpec, ...sighting.problems, ...this.pagerSet.problems];
    return {
      ...sighting,
      sessions,
      commands: findCommands(this.commandFiles.read(), this.horizon),
      config,
      marker: marker && this.markerPaths.withRealFolders(marker),
      pagers,
      heartbeat,
      isSpecUnusable: ofSpec.length > 0,
      problems: [...all, ...allowProblems(sessions, config.settings)],
    };
  }

  livenessOf(client: Pick<Client, 'pid' | 'startToken'>): Client['liveness'] {
    return livenessOf(client, []);
  }

  forget(sessionIds: Iterable<string>): void {
    this.tracker.forget(sessionIds);
  }

  keepConfig(config: Config): void {
    this.config.keepAsLastGood(config);
    const isResident = this.options.role === 'tray' || this.options.role === 'watch';
    if (!isResident || !this.pagerSet || this.published === this.pagerSet) return;
    this.published = this.pagerSet;
    publishOutlook(this.places.home, outlookOf(this.pagerSet));
  }

  writeMarker({ markerPath }: Config, plan: MissionPlan): void {
    this.markers.write(markerPath, plan);
  }

  removeMarker({ markerPath }: Config, modifiedAt: number): void {
    this.markers.remove(markerPath, modifiedAt);
  }

  close(): void {
    this.tracker.close();
  }

  private async lookAtSessions(): Promise<Sighting> {
    const now = this.now();
    const { roots, markerPath } = this.config.read();
    const { marker } = this.markers.read(markerPath);
    const isLive = marker !== null && (marker.expiresAt ?? Infinity) > now;
    const missionStart = isLive ? (marker.startedAt ?? marker.modifiedAt) : now;
    const horizon = Math.max(Math.min(now - DAY, missionStart), now - 30 * DAY);
    this.horizon = horizon;
    try {
      await this.markerPaths.look(marker ?? {}, now);
      const scope = { roots, horizon, ignoredFolder: this.ignoredFolder, isArmed: isLive };
      this.sighting = await this.tracker.look(scope, now);
      return this.sighting;
    } catch (error) {
      // What was last seen ages into silence, which pages.
      return {
        ...this.sighting,
        problems: [{ text: `Sessions cannot be read: ${errorText(error)}`, disabling: true }],
      };
    }
  }
}
