import { setTimeout as sleep } from 'node:timers/promises';
import type { Problem } from '../base/problem.ts';
import { errorText } from '../base/text.ts';
import { MINUTE, SECOND } from '../base/time.ts';
import { type Decision, decide } from '../core/decide.ts';
import type { Facts, Runner } from '../core/model/context.ts';
import type { Effect } from '../core/model/effects.ts';
import type { Input, Order, Result } from '../core/model/inputs.ts';
import type { State } from '../core/model/state.ts';
import { followBreakdown, pageIdOf, standDownsOf } from '../core/paging/breakdown.ts';
import { clientsOutOfSight } from '../core/runs/runs.ts';
import type { DatedOrder } from '../storage/inbox.ts';
import type { Claim, Role } from '../storage/lock.ts';
import type { LogLine } from '../storage/log.ts';
import { snapshotOf } from '../views/snapshot.ts';
import { BOOKS_LANE, keepBooks } from './book-jobs.ts';
import { breakdownPage, brokenLook } from './breakdown.ts';
import { Jobs } from './jobs.ts';
import { Journal } from './journal.ts';
import { awaitsPhones, Listeners } from './listeners.ts';
import { PagerJobs } from './pager-jobs.ts';
import { SavedState } from './saved-state.ts';
import type { Look, Surroundings } from './surroundings.ts';
import type { World } from './world.ts';

/** How long a message waits for an acknowledgement that may have been given already. A shock waits for all of it. */
const WAIT_FOR_PHONES = 3 * SECOND;
/** So many failed passes in a row are a breakdown. */
const FAILED_PASSES = 3;
const ERROR_SHOWN_FOR = 30 * MINUTE;

/** What the tray or the terminal adds to an engine. */
export interface Host {
  role: Role;
  hasPopup?: boolean;
  forced?: boolean;
  atKeyboard?(): boolean;
  hour12?(): boolean;
  notify?(text: string): void;
  onLogLine?(line: LogLine): void;
  /** There is something new to decide on. */
  wake?(): void;
}

/** The one loop behind the tray, `watch`, `check` and the commands: gather facts, decide, save, act. */
export class Engine {
  readonly jobs: Jobs;
  readonly journal: Journal;
  private readonly pagerJobs: PagerJobs;
  private readonly listeners: Listeners;
  private readonly saved: SavedState;
  private readonly runner: Runner;
  private orders: DatedOrder[] = [];
  private results: Input[] = [];
  private failedPasses = 0;
  private surroundings: Surroundings | null = null;
  private lastLook: Look | null = null;
  private crash: (Problem & { at: number }) | null = null;

  constructor(
    private readonly world: World,
    private readonly host: Host,
  ) {
    const { role, hasPopup = false, forced = false } = host;
    this.runner = { id: '', mode: role === 'tray' ? 'watch' : role, hasPopup, forced };
    this.saved = new SavedState(world.store);
    this.journal = new Journal(world.log, role, (line) => host.onLogLine?.(line));
    const report = (result: Result): void => {
      this.results.push({ ...result, at: world.now() });
      host.wake?.();
    };
    this.jobs = new Jobs(report, (error) => this.noteCrash(error));
    this.pagerJobs = new PagerJobs(this.jobs, () => world.now());
    this.listeners = new Listeners(this.jobs, () => world.now(), report);
  }

  get hasNews(): boolean {
    return (
      this.orders.length > 0 || this.results.length > 0 || (this.failedPasses > 0 && this.failedPasses < FAILED_PASSES)
    );
  }

  submit(order: Order): number {
    const at = this.world.now();
    this.orders.push({ ...order, at });
    this.host.wake?.();
    return at;
  }

  /** Passes must not overlap. It throws only if not even the settings could ever be read. */
  async pass(): Promise<Look> {
    try {
      this.lastLook = await this.tryPass();
      this.failedPasses = 0;
      return this.lastLook;
    } catch (error) {
      if (!this.surroundings) throw error;
      this.noteCrash(error);
      this.failedPasses += 1;
      return this.afterFailedPass(this.surroundings);
    }
  }

  private async tryPass(): Promise<Look> {
    let surroundings = await this.world.gather();
    this.surroundings = surroundings;
    const claim = this.claimLock();
    if (claim === 'elsewhere') return this.standBy(surroundings);
    // An acknowledgement given while nobody was listening must be heard before the next page.
    if (
      claim === 'taken' &&
      this.runner.mode !== 'command' &&
      awaitsPhones(this.alarms) &&
      !this.world.inbox.hasMail()
    ) {
      await Promise.race([
        this.listeners.ask(this.alarms, surroundings.pagers),
        sleep(WAIT_FOR_PHONES, null, { ref: false }),
      ]);
      surroundings = await this.world.gather();
    }
    return this.act(surroundings);
  }

  /** Changes and sends nothing. */
  async look(): Promise<Look> {
    const surroundings = await this.world.gather();
    try {
      return this.observe(surroundings);
    } catch (error) {
      this.noteCrash(error);
      return this.brokenLook(surroundings, false);
    }
  }

  /** Ends what is running, and lets another engine take over at once. */
  stop(): void {
    this.jobs.abandon();
    this.listeners.stop();
    this.world.lock.release();
  }

  noteCrash(error: unknown): void {
    this.crash = { text: `The watchdog hit an error of its own: ${errorText(error)}`, at: this.world.now() };
  }

  private claimLock(): Claim {
    const claim = this.world.lock.claim();
    if (claim === 'taken') {
      this.dropPlans();
      this.saved.reload({ repair: true });
    }
    return claim;
  }

  private act(surroundings: Surroundings): Look {
    const { world, saved, runner } = this;
    const mail = world.inbox.collect();
    const inputs = [...this.results, ...mail.orders, ...this.orders];
    const before = saved.state;
    let decision = this.decideOn(surroundings, runner, inputs);
    const savedIn = saved.commit(decision.state, decision.now, () => world.lock.isHeld());
    if (savedIn === null) return this.standBy(surroundings);
    if (savedIn === 'nowhere' && runner.mode === 'check') {
      runner.mode = 'unsaved-check';
      saved.state = before;
      decision = this.decideOn(surroundings, runner, inputs);
      saved.state = decision.state;
    }
    if (runner.mode === 'check') runner.mode = 'follow-up';
    this.results = [];
    this.orders = [];
    mail.discard();
    world.keepConfig(surroundings.config);
    // The state has all that matters of a run's earlier sessions, so a long loop costs no more than a short one.
    if (runner.mode === 'watch') world.forget(decision.runs.flatMap(({ run }) => run.earlier.map(({ id }) => id)));

    const snapshot = snapshotOf(decision, this.problems(surroundings), this.host.role);
    this.journal.note(decision, snapshot.problems);

    for (const effect of decision.effects) {
      if (!world.lock.isHeld()) return this.standBy(surroundings);
      this.carryOut(effect, decision, surroundings, savedIn === 'home');
    }
    // A check listens only while it is sending, or it would never end.
    const listens = runner.mode === 'watch' || (runner.mode !== 'command' && this.pagerJobs.isSending);
    this.listeners.keepUp(decision.state, surroundings.pagers, listens);
    return { decision, snapshot, surroundings, acted: true };
  }

  /** Once passes keep failing, it says so in the log and, while armed, by a page that does not shock. */
  private afterFailedPass(surroundings: Surroundings): Look {
    const { world, saved, runner } = this;
    const look = this.brokenLook(surroundings, this.claimLock() !== 'elsewhere');
    const { decision } = look;
    if (!look.acted) return look;
    if (this.failedPasses < FAILED_PASSES) return this.lastLook ?? look;

    // Whatever came in may be what the rules throw on, so it is used up here.
    const mail = world.inbox.collect();
    const inputs = [...this.results.splice(0), ...mail.orders, ...this.orders.splice(0)];
    const before = saved.state.breakdown;
    const mayPage = decision.inPagingHours && runner.mode !== 'command';
    const facts = { id: world.newId(), inputs, mayPage, policy: decision.policy, now: decision.now };
    const { breakdown = null, pages } = decision.mission ? followBreakdown(before, facts) : {};
    saved.commit({ ...saved.state, breakdown }, decision.now, () => true);
    mail.discard();
    // Sends whose results were used up count as cut short, once the rules work again.
    runner.id = world.newId();

    const { pagers } = surroundings;
    if (before && !before.isAcknowledged && (breakdown?.isAcknowledged ?? true))
      for (const job of standDownsOf(before, pagers)) this.pagerJobs.runQueued({ id: '', ...job }, pagers);
    if (breakdown && pages) {
      const send = { pageId: pageIdOf(breakdown), message: breakdownPage(breakdown, decision) };
      for (const { name } of pagers.filter(({ shocks, hasGentleSteps }) => !shocks || hasGentleSteps))
        this.pagerJobs.send({ pager: name, ...send }, pagers, breakdown, false);
    }
    if (breakdown && !before) this.host.notify?.(decision.reason);
    this.listeners.keepUp(this.alarms, pagers, runner.mode === 'watch');
    const latest = this.brokenLook(surroundings, true);
    this.journal.note(latest.decision, latest.snapshot.problems);
    return latest;
  }

  private brokenLook(surroundings: Surroundings, acted: boolean): Look {
    return {
      acted,
      ...brokenLook(surroundings, this.saved.state, this.problems(surroundings), this.host.role, this.world.now()),
    };
  }

  /** What a phone may answer. */
  private get alarms(): Pick<State, 'alarm' | 'offers'> {
    const { breakdown, alarm, offers } = this.saved.state;
    return breakdown
      ? {
          alarm: breakdown.isAcknowledged ? null : { faultKeys: [], namedAt: {}, isHushed: false, ...breakdown },
          offers: [],
        }
      : { alarm, offers };
  }

  private carryOut(effect: Effect, decision: Decision, surroundings: Surroundings, isSaved: boolean): void {
    const { pagers, heartbeat, config } = surroundings;
    try {
      switch (effect.type) {
        case 'send':
          this.pagerJobs.send(effect, pagers, decision.state.alarm, isSaved);
          break;
        case 'ask-phones':
          void this.listeners.ask(decision.state, pagers);
          break;
        case 'abort':
          this.pagerJobs.abort(effect.pageId);
          break;
        case 'queued-job':
          this.pagerJobs.runQueued(effect.queued, pagers);
          break;
        case 'heartbeat':
          this.pagerJobs.beat(effect, heartbeat);
          break;
        case 'inquire':
        case 'nudge':
        case 'answer':
        case 'restart':
        case 'stop-item':
          void this.jobs.start(async (report, abandoned) => {
            for (const result of await this.world.remedyJobs.do(effect, surroundings, abandoned)) report(result);
          });
          break;
        case 'sum-up':
        case 'count-spending': {
          const unwritten = this.journal.events.length > 0 ? [this.journal.draft(decision, decision)] : [];
          const reading = { now: decision.now, prices: config.settings.prices, unwritten };
          void this.jobs.start(async (report) => {
            const result = await keepBooks(this.world, effect, reading);
            if (result) report(result);
          }, BOOKS_LANE);
          break;
        }
        case 'order':
          this.submit(effect.order);
          break;
        case 'notify':
          this.host.notify?.(effect.text);
          break;
        case 'write-marker':
          this.world.writeMarker(config, effect.plan);
          break;
        case 'remove-marker':
          this.world.removeMarker(config, effect.modifiedAt);
          break;
        default:
          effect satisfies never;
      }
    } catch (error) {
      // A notification that fails must not take the page after it down too.
      this.noteCrash(error);
    }
  }

  /** Another engine is in charge: it gets our orders, and we show what it has saved. */
  private standBy(surroundings: Surroundings): Look {
    this.dropPlans();
    try {
      for (const order of [...this.orders]) {
        this.world.inbox.post(order);
        this.orders.shift();
      }
    } catch (error) {
      this.noteCrash(error);
    }
    return this.observe(surroundings);
  }

  private observe(surroundings: Surroundings): Look {
    this.saved.reload({ repair: false });
    const decision = this.decideOn(surroundings, { ...this.runner, mode: 'command' }, []);
    const snapshot = snapshotOf(decision, this.problems(surroundings), this.world.lock.holder()?.role ?? null);
    return { decision, snapshot, surroundings, acted: false };
  }

  /** Under a new name, sends that we began earlier count as cut short, like any other engine's. */
  private dropPlans(): void {
    this.jobs.abandon();
    this.listeners.stop();
    this.results = [];
    this.runner.id = this.world.newId();
  }

  private decideOn(surroundings: Surroundings, runner: Runner, inputs: Input[]): Decision {
    const desktop = { atKeyboard: this.host.atKeyboard?.() ?? false, hour12: this.host.hour12?.() ?? false };
    const unregistered = clientsOutOfSight(this.saved.state, surroundings.sessions);
    const deadClients = unregistered
      .filter((client) => this.world.livenessOf(client) === 'dead')
      .map(({ sessionId }) => sessionId);
    const partialSources = surroundings.isPartial ? ['files'] : [];
    const facts: Facts = { deadClients, partialSources, runner, inputs, ...desktop, ...surroundings };
    return decide(this.saved.state, facts, surroundings.config.settings, this.world.now());
  }

  private problems({ problems }: Surroundings): Problem[] {
    if (this.crash && this.world.now() - this.crash.at > ERROR_SHOWN_FOR) this.crash = null;
    const own = [this.crash, this.journal.problem].filter((problem) => problem !== null);
    return [...problems, ...this.saved.problems, ...this.pagerJobs.problems(), ...this.listeners.problems(), ...own];
  }
}
