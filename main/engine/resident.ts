import { EventEmitter } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type FSWatcher, watch } from 'chokidar';
import { SECOND } from '../base/time.ts';
import type { Order } from '../core/model/inputs.ts';
import type { Pager } from '../pagers/chain.ts';
import type { Places } from '../storage/places.ts';
import { followSystemZone } from '../system/time-zone.ts';
import { Engine, type Host } from './engine.ts';
import type { Look } from './surroundings.ts';
import { RealWorld } from './world.ts';

/** Deadlines are compared with the wall clock at each tick, so sleep and clock changes need no timers of their own. */
const TICK = 2 * SECOND;
/** Polled, not watched: an acknowledgement must arrive even when the system has no file watches left. */
const INBOX_POLL = 600;
/** Changes come in bursts, and one pass serves them all. */
const SETTLE = 30;
const LEAST_REST = 250;

/** An engine that keeps running, for the tray and `watch`. */
export class Resident extends EventEmitter<{ look: [Look] }> {
  readonly world: RealWorld;
  latest: Look | null = null;
  private readonly engine: Engine;
  private timer: NodeJS.Timeout | undefined;
  private inboxTimer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private passedAt = -Infinity;
  private passing: Promise<void> = Promise.resolve();
  private settingsWatch: { files: string; watcher: FSWatcher } | null = null;
  private isStopped = false;

  constructor(places: Places, host: Omit<Host, 'wake'>, pagers?: Pager[]) {
    super();
    const onChange = (): void => this.passIn(Math.max(SETTLE, this.passedAt + LEAST_REST - performance.now()));
    this.world = new RealWorld(places, {
      role: host.role,
      hasPopup: host.hasPopup ?? false,
      onChange,
      pagers,
    });
    this.engine = new Engine(this.world, { ...host, wake: () => this.passIn(0) });
  }

  start(): Promise<Look> {
    this.inboxTimer = setInterval(() => {
      if (this.latest?.acted && this.world.inbox.hasMail()) this.passIn(0);
    }, INBOX_POLL);
    return this.refresh();
  }

  /** Resolves with the first look taken after this call. */
  async refresh(): Promise<Look> {
    await this.pass();
    if (!this.latest) throw new Error('The watchdog could not take a first look');
    return this.latest;
  }

  async submit(order: Order): Promise<Look & { at: number }> {
    const at = this.engine.submit(order);
    return { ...(await this.refresh()), at };
  }

  noteCrash(error: unknown): void {
    this.engine.noteCrash(error);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    clearInterval(this.inboxTimer);
    await this.passing;
    // Lets a push be cancelled, or a heartbeat be taken back, when the user disarms and quits in one go.
    if (!this.latest?.snapshot.incident?.ringing)
      await Promise.race([this.engine.jobs.settled(), sleep(3 * SECOND, null, { ref: false })]);
    this.engine.stop();
    this.world.close();
    await this.settingsWatch?.watcher.close();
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
      try {
        followSystemZone();
        this.latest = await this.engine.pass();
        this.watchSettings(this.world.places.config, this.latest.surroundings.config.markerPath);
        this.emit('look', this.latest);
      } catch (error) {
        this.engine.noteCrash(error);
      }
      this.passedAt = performance.now();
      this.passIn(TICK);
    });
    return this.passing;
  }

  /** Makes an edit take effect at once. Without it, the next tick finds the edit. */
  private watchSettings(...files: string[]): void {
    if (this.settingsWatch?.files === files.join()) return;
    void this.settingsWatch?.watcher.close();
    const folders = files.map((file) => path.dirname(file));
    const isWanted = (seen: string): boolean => [...files, ...folders].includes(path.resolve(seen));
    const watcher = watch(folders, { depth: 0, ignoreInitial: true, ignored: (seen) => !isWanted(seen) });
    watcher.on('all', () => this.passIn(SETTLE)).on('error', () => {});
    this.settingsWatch = { files: files.join(), watcher };
  }
}
