import { randomBytes } from 'node:crypto';
import type { Marker } from '../core/marker.ts';
import { errorText } from '../core/text.ts';
import { DAY } from '../core/time.ts';
import type { Pager } from '../pagers/chain.ts';
import type { Heartbeat } from '../pagers/heartbeat.ts';
import { readNights } from '../report/history.ts';
import { describeTotals } from '../report/words.ts';
import { HookEvents } from '../sessions/hook-events.ts';
import { readerFor } from '../sessions/readers.ts';
import { SessionTracker, type Sighting } from '../sessions/tracker.ts';
import { type Config, ConfigFile } from '../storage/config.ts';
import { Inbox } from '../storage/inbox.ts';
import { Lock, type Role } from '../storage/lock.ts';
import { Log, type LogLine } from '../storage/log.ts';
import { MarkerFile } from '../storage/marker.ts';
import { publishOutlook } from '../storage/outlook.ts';
import { judgeFolder, type Places } from '../storage/places.ts';
import { StateStore } from '../storage/state-store.ts';
import { Foreman } from './foreman.ts';
import { MarkerPaths } from './marker-paths.ts';
import { outlookOf, type Reach, type ReachOptions, reachOf } from './reach.ts';

/** Everything outside the engine's own state, as of one moment. */
export interface Surroundings extends Sighting {
  config: Config;
  marker: Marker | null;
  isSpecUnusable: boolean;
  pagers: Pager[];
  heartbeat: Heartbeat | null;
}

/** The engine's only door to the clock, the disk and the network. The simulation puts its own behind it. */
export interface World {
  now(): number;
  newId(): string;
  gather(): Promise<Surroundings>;
  lock: Pick<Lock, 'claim' | 'isHeld' | 'release' | 'holder'>;
  store: Pick<StateStore, 'load' | 'save'>;
  inbox: Pick<Inbox, 'post' | 'collect' | 'hasMail'>;
  log: Pick<Log, 'append'>;
  foreman: Pick<Foreman, 'do'>;
  lastNightsTotals(unwritten: LogLine): Promise<string>;
  /** Leaves what later processes need to know of the settings in force. */
  keepConfig(config: Config): void;
  removeMarker(config: Config, modifiedAt: number): void;
}

export interface WorldOptions extends ReachOptions {
  role: Role;
  /** Given, sessions are followed live. */
  onChange?: () => void;
}

export class RealWorld implements World {
  readonly lock: Lock;
  readonly store: StateStore;
  readonly inbox: Inbox;
  readonly log: Log;
  readonly config: ConfigFile;
  readonly markers: MarkerFile;
  readonly foreman: Foreman;
  private readonly hookEvents: HookEvents;
  private readonly tracker: SessionTracker;
  private readonly markerPaths = new MarkerPaths();
  private readonly ignoredFolder: string;
  private sighting: Sighting = { sessions: [], isPartial: true, liveProcesses: 0, problems: [] };
  private reach: Reach | null = null;
  private published: Reach | null = null;

  constructor(
    readonly places: Places,
    private readonly options: WorldOptions,
  ) {
    this.lock = new Lock(places, options.role);
    this.store = new StateStore(places);
    this.inbox = new Inbox(places);
    this.log = new Log(places.home);
    this.config = new ConfigFile(places);
    this.markers = new MarkerFile(places);
    this.foreman = new Foreman(places);
    this.hookEvents = new HookEvents(places.home);
    this.ignoredFolder = judgeFolder(places);
    this.tracker = new SessionTracker(readerFor, options.onChange);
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
    this.reach = reachOf(config, this.reach, this.places, this.options, this.now());
    const { pagers, heartbeat } = this.reach;
    const ofSpec = this.markerPaths.problems;
    const sessions = this.hookEvents.sharpen(sighting.sessions, this.now());
    const all = [...config.problems, ...problems, ...ofSpec, ...sighting.problems, ...this.reach.problems];
    return {
      ...sighting,
      sessions,
      config,
      marker: marker && this.markerPaths.withRealFolders(marker),
      pagers,
      heartbeat,
      isSpecUnusable: ofSpec.length > 0,
      problems: all,
    };
  }

  async lastNightsTotals(unwritten: LogLine): Promise<string> {
    const [night] = await readNights(this.places.home, this.now(), [unwritten]);
    return night ? describeTotals(night) : '';
  }

  keepConfig(config: Config): void {
    this.config.keepAsLastGood(config);
    const isResident = this.options.role === 'tray' || this.options.role === 'watch';
    if (!isResident || !this.reach || this.published === this.reach) return;
    this.published = this.reach;
    publishOutlook(this.places.home, outlookOf(this.reach));
  }

  removeMarker({ markerPath }: Config, modifiedAt: number): void {
    this.markers.remove(markerPath, modifiedAt);
  }

  close(): void {
    this.tracker.close();
  }

  private async lookAtSessions(): Promise<Sighting> {
    const now = this.now();
    const { roots, markerPath, settings } = this.config.read();
    const { marker } = this.markers.read(markerPath);
    const isLive = marker !== null && (marker.expiresAt ?? Infinity) > now;
    const missionStart = isLive ? (marker.startedAt ?? marker.modifiedAt) : now;
    const horizon = Math.max(Math.min(now - DAY, missionStart), now - 30 * DAY);
    try {
      await this.markerPaths.look(marker ?? {}, now);
      const mayHang = settings.projectsPath !== undefined;
      const scope = { roots, mayHang, horizon, ignoredFolder: this.ignoredFolder, countsProcesses: isLive };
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
