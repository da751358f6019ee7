import { EventEmitter } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type FSWatcher, watch } from 'chokidar';
import { SECOND } from '../base/time.ts';
import type { UserCommand } from '../core/model/inputs.ts';
import type { Pager } from '../pagers/chain.ts';
import type { Places } from '../storage/places.ts';
import { followSystemZone } from '../system/time-zone.ts';
import { Engine, type Frontend } from './engine.ts';
import { isUnsettled, settledTick, TICK } from './pace.ts';
import type { PassResult } from './pass-result.ts';
import { RealWorld } from './world.ts';

/** While anything is open the inbox is polled too: an acknowledgement must arrive even without file watches. */
const INBOX_POLL = 600;
/** Waking up at all is much of what a settled engine costs. */
const CLOCK_POLL = 10 * SECOND;
/** Changes come in bursts, and one pass serves them all. */
const SETTLE = 30;
const LEAST_REST = 200;

/**
 * An engine that keeps running, for the tray and `watch`. It runs a pass at each change of state, and at each tick.
 * A pass compares the deadlines with the wall clock, so a sleep or a change of the clock only needs another.
 */
export class EngineLoop extends EventEmitter<{ pass: [PassResult] }> {
  readonly world: RealWorld;
  latest: PassResult | null = null;
  private readonly engine: Engine;
  private timer: NodeJS.Timeout | undefined;
  private pollTimer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private passedAt = -Infinity;
  private passing: Promise<void> = Promise.resolve();
  private fileWatch: { markerPath: string; watcher: FSWatcher } | null = null;
  private hasWatchFailed = false;
  private isStopped = false;

  constructor(places: Places, frontend: Omit<Frontend, 'wake'>, pagers?: Pager[]) {
    super();
    const onChange = (): void => this.passIn(Math.max(SETTLE, this.passedAt + LEAST_REST - performance.now()));
    this.world = new RealWorld(places, {
      role: frontend.role,
      hasPopup: frontend.hasPopup ?? false,
      onChange,
      pagers,
    });
    this.engine = new Engine(this.world, { ...frontend, wake: () => this.passIn(0) });
  }

  start(): Promise<PassResult> {
    return this.refresh();
  }

  /** Resolves with the first pass taken after this call. */
  async refresh(): Promise<PassResult> {
    await this.pass();
    if (!this.latest) throw new Error('The watchdog could not make its first pass');
    return this.latest;
  }

  async submit(userCommand: UserCommand): Promise<PassResult & { at: number }> {
    const at = this.engine.submit(userCommand);
    return { ...(await this.refresh()), at };
  }

  noteCrash(error: unknown): void {
    this.engine.noteCrash(error);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    await this.passing;
    clearInterval(this.pollTimer);
    // Lets a push be cancelled, or a heartbeat be taken back, when the user disarms and quits in one go.
    if (!this.latest?.snapshot.incident?.ringing)
      await Promise.race([this.engine.jobs.settled(), sleep(3 * SECOND, null, { ref: false })]);
    this.engine.stop();
    this.world.close();
    await this.fileWatch?.watcher.close();
  }

  private passIn(delay: number): void {
    const dueAt = performance.now() + delay;
    if (this.isStopped || dueAt >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => void this.pass(), delay);
  }

  private pass(): Promise<void> {
    this.passing = this.passing.then(async () => {
      if (this.isStopped) return;
      clearTimeout(this.timer);
      this.dueAt = Infinity;
      let tick = TICK.quick;
      try {
        followSystemZone();
        this.latest = await this.engine.pass();
        this.watchOwnFiles(this.latest.observation.config.markerPath);
        if (!this.engine.isBusy && !this.hasWatchFailed && !isUnsettled(this.latest)) tick = settledTick(this.latest);
        this.emit('pass', this.latest);
      } catch (error) {
        this.engine.noteCrash(error);
      }
      this.passedAt = performance.now();
      this.passIn(tick);
      this.pollBetweenPasses(tick === TICK.quick);
    });
    return this.passing;
  }

  /** Between quick passes it polls the inbox. Between slow ones it only notices a sleep, or a change of the clock. */
  private pollBetweenPasses(isQuick: boolean): void {
    const clockOffset = (): number => Date.now() - performance.now();
    const offset = clockOffset();
    const checkClock = (): void => {
      if (Math.abs(clockOffset() - offset) > TICK.quick) this.passIn(0);
    };
    clearInterval(this.pollTimer);
    this.pollTimer = isQuick ? setInterval(() => this.readInbox(), INBOX_POLL) : setInterval(checkClock, CLOCK_POLL);
  }

  private readInbox(): void {
    if (this.latest?.acted && this.world.inbox.hasMail()) this.passIn(0);
  }

  /** Makes a user command, or an edit of the config or the marker, take effect at once. Without it, the next tick does. */
  private watchOwnFiles(markerPath: string): void {
    if (this.fileWatch?.markerPath === markerPath) return;
    void this.fileWatch?.watcher.close();
    const { folder: inbox } = this.world.inbox;
    const files = [this.world.places.config, markerPath];
    const folders = [inbox, ...files.map((file) => path.dirname(file))];
    const isUserCommand = (seen: string): boolean => path.dirname(seen) === inbox;
    const isWanted = (seen: string): boolean => isUserCommand(seen) || [...files, ...folders].includes(seen);
    const watcher = watch(folders, { depth: 0, ignoreInitial: true, ignored: (seen) => !isWanted(path.resolve(seen)) })
      .on('all', (_, seen) => (isUserCommand(seen) ? this.readInbox() : this.passIn(SETTLE)))
      // Whatever changed while the watches were being placed.
      .on('ready', () => this.passIn(SETTLE))
      .on('error', () => {
        this.hasWatchFailed = true;
      });
    this.fileWatch = { markerPath, watcher };
  }
}
