import { setTimeout as sleep } from 'node:timers/promises';
import type { Snapshot } from '../contract.ts';
import { type Decision, decide } from '../core/decide.ts';
import type { Input, Order } from '../core/inputs.ts';
import type { Effect, Facts, Runner } from '../core/pass.ts';
import type { Problem } from '../core/problem.ts';
import { errorText } from '../core/text.ts';
import { MINUTE, SECOND } from '../core/time.ts';
import type { DatedOrder } from '../storage/inbox.ts';
import type { Role } from '../storage/lock.ts';
import type { LogLine } from '../storage/log.ts';
import { Courier } from './courier.ts';
import { Jobs } from './jobs.ts';
import { Journal } from './journal.ts';
import { Memory } from './memory.ts';
import { snapshotOf } from './snapshot.ts';
import type { Surroundings, World } from './world.ts';

const WAIT_FOR_PHONES = 4 * SECOND;
const ERROR_SHOWN_FOR = 30 * MINUTE;

/** What the tray or the terminal adds to an engine. */
export interface Host {
  role: Role;
  hasPopup?: boolean;
  forced?: boolean;
  atKeyboard?(): boolean;
  notify?(text: string): void;
  onLogLine?(line: LogLine): void;
  /** There is something new to decide on. */
  wake?(): void;
}

export interface Look {
  decision: Decision;
  snapshot: Snapshot;
  surroundings: Surroundings;
  /** False when another engine holds the lock, and this one only looked. */
  acted: boolean;
}

/** The one loop behind the tray, `watch`, `check` and the commands: gather facts, decide, save, act. */
export class Engine {
  readonly jobs: Jobs;
  readonly journal: Journal;
  private readonly courier: Courier;
  private readonly memory: Memory;
  private readonly runner: Runner;
  private orders: DatedOrder[] = [];
  private results: Input[] = [];
  private crash: (Problem & { at: number }) | null = null;

  constructor(
    private readonly world: World,
    private readonly host: Host,
  ) {
    const { role, hasPopup = false, forced = false } = host;
    this.runner = {
      id: '',
      mayPage: role !== 'command',
      hasPopup,
      forced,
      checkPhase: role === 'check' ? 'first' : null,
      forgetful: false,
    };
    this.memory = new Memory(world.store);
    this.journal = new Journal(world.log, role, (line) => host.onLogLine?.(line));
    this.jobs = new Jobs(
      (result) => {
        this.results.push({ ...result, at: world.now() });
        host.wake?.();
      },
      (error) => this.noteCrash(error),
    );
    this.courier = new Courier(this.jobs, () => world.now());
  }

  get hasNews(): boolean {
    return this.orders.length > 0 || this.results.length > 0;
  }

  submit(order: Order): number {
    const at = this.world.now();
    this.orders.push({ ...order, at });
    this.host.wake?.();
    return at;
  }

  /** Passes must not overlap. */
  async pass(): Promise<Look> {
    let surroundings = await this.world.gather();
    const claim = this.world.lock.claim();
    if (claim === 'elsewhere') return this.standBy(surroundings);
    if (claim === 'taken') {
      this.dropPlans();
      this.memory.reload({ repair: true });
      // An acknowledgement given while nobody was listening must be heard before the next page.
      if (this.runner.mayPage && this.memory.state.alarm && !this.world.inbox.hasMail()) {
        await Promise.race([
          this.courier.poll(this.memory.state.alarm, surroundings.pagers),
          sleep(WAIT_FOR_PHONES, null, { ref: false }),
        ]);
        surroundings = await this.world.gather();
      }
    }
    return this.act(surroundings);
  }

  /** Changes and sends nothing. */
  async look(): Promise<Look> {
    return this.observe(await this.world.gather());
  }

  /** Ends what is running, and lets another engine take over at once. */
  stop(): void {
    this.jobs.abandon();
    this.world.lock.release();
  }

  noteCrash(error: unknown): void {
    this.crash = { text: `The watchdog hit an error of its own: ${errorText(error)}`, at: this.world.now() };
  }

  private act(surroundings: Surroundings): Look {
    const { world, memory, runner } = this;
    const mail = world.inbox.collect();
    const inputs = [...this.results, ...mail.orders, ...this.orders];
    const before = memory.state;
    let decision = this.decideOn(surroundings, runner, inputs);
    const savedIn = memory.commit(decision.state, decision.now, () => world.lock.isHeld());
    if (savedIn === null) return this.standBy(surroundings);
    if (savedIn === 'nowhere' && runner.checkPhase === 'first') {
      runner.forgetful = true;
      memory.state = before;
      decision = this.decideOn(surroundings, runner, inputs);
      memory.state = decision.state;
    }
    runner.checkPhase &&= 'finishing';
    this.results = [];
    this.orders = [];
    mail.discard();
    world.keepConfig(surroundings.config);

    const snapshot = snapshotOf(decision, this.problems(surroundings), this.host.role);
    this.journal.note(decision, snapshot.problems);

    for (const effect of decision.effects) {
      if (!world.lock.isHeld()) return this.standBy(surroundings);
      this.carryOut(effect, decision, surroundings, savedIn === 'home');
    }
    // A check listens only while it is sending, or it would never end.
    const listens = runner.mayPage && (this.host.role !== 'check' || this.courier.isSending);
    if (listens) void this.courier.poll(decision.state.alarm, surroundings.pagers);
    return { decision, snapshot, surroundings, acted: true };
  }

  private carryOut(effect: Effect, decision: Decision, surroundings: Surroundings, isSaved: boolean): void {
    const { pagers, heartbeat, config } = surroundings;
    try {
      switch (effect.type) {
        case 'send':
          this.courier.send(effect, pagers, isSaved);
          break;
        case 'abort':
          this.courier.abort(effect.pageId);
          break;
        case 'errand':
          this.courier.runErrand(effect.errand, pagers);
          break;
        case 'heartbeat':
          this.courier.beat(effect.deadlineInMs, heartbeat);
          break;
        case 'inquire':
        case 'nudge':
        case 'stop-item':
          void this.jobs.start(async (report, abandoned) => {
            for (const result of await this.world.foreman.do(effect, surroundings, abandoned)) report(result);
          });
          break;
        case 'sum-up':
          void this.jobs.start(async (report) => {
            const totals = await this.world.lastNightsTotals(this.journal.draft(decision, decision));
            report({ type: 'summary', text: `${effect.headline} ${totals}`.trim() });
          });
          break;
        case 'notify':
          this.host.notify?.(effect.text);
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
    this.memory.reload({ repair: false });
    const decision = this.decideOn(surroundings, { ...this.runner, mayPage: false }, []);
    const snapshot = snapshotOf(decision, this.problems(surroundings), this.world.lock.holder()?.role ?? null);
    return { decision, snapshot, surroundings, acted: false };
  }

  /** Under a new name, sends that we began earlier count as cut short, like any other engine's. */
  private dropPlans(): void {
    this.jobs.abandon();
    this.courier.forgetPolls();
    this.results = [];
    this.runner.id = this.world.newId();
  }

  private decideOn(surroundings: Surroundings, runner: Runner, inputs: Input[]): Decision {
    const facts: Facts = { ...surroundings, runner, inputs, atKeyboard: this.host.atKeyboard?.() ?? false };
    return decide(this.memory.state, facts, surroundings.config.settings, this.world.now());
  }

  private problems({ problems }: Surroundings): Problem[] {
    if (this.crash && this.world.now() - this.crash.at > ERROR_SHOWN_FOR) this.crash = null;
    const own = [this.crash, this.journal.problem].filter((problem) => problem !== null);
    return [...problems, ...this.memory.problems, ...this.courier.problems(), ...own];
  }
}
