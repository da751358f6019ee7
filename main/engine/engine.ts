import { setTimeout as sleep } from 'node:timers/promises';
import type { Problem } from '../base/problem.ts';
import { errorText } from '../base/text.ts';
import { MINUTE, SECOND } from '../base/time.ts';
import { type Decision, decide } from '../core/decide.ts';
import type { Facts, Runner } from '../core/model/context.ts';
import type { Input, Result, UserCommand } from '../core/model/inputs.ts';
import type { State } from '../core/model/state.ts';
import { processesToCheck } from '../core/runs/runs.ts';
import type { DatedUserCommand } from '../storage/inbox.ts';
import type { Claim, Role } from '../storage/lock.ts';
import type { LogLine } from '../storage/log.ts';
import { problemsOf, problemTexts } from '../views/snapshot.ts';
import { brokenPass, notifyOfBreakdown, saveBreakdown } from './breakdown.ts';
import { type EffectRunners, runEffect } from './effect-runner.ts';
import { Jobs } from './jobs.ts';
import { Journal } from './journal.ts';
import { awaitsPhones, Listeners } from './listeners.ts';
import { PagerJobs } from './pager-jobs.ts';
import { type Observation, type PassResult, withSnapshot } from './pass-result.ts';
import { SavedState } from './saved-state.ts';
import { StatusListener } from './status-listener.ts';
import type { World } from './world.ts';

/** How long a message waits for an acknowledgement that may have been given already. A shock waits for all of it. */
const WAIT_FOR_PHONES = 3 * SECOND;
/** So many failed passes in a row are a breakdown. */
const FAILED_PASSES = 3;
const ERROR_SHOWN_FOR = 30 * MINUTE;

/** What the tray or the terminal adds to an engine. */
export interface Frontend {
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
  private readonly statusListener: StatusListener;
  private readonly runners: EffectRunners;
  private readonly saved: SavedState;
  private readonly runner: Runner;
  private userCommands: DatedUserCommand[] = [];
  private results: Input[] = [];
  private failedPasses = 0;
  private observation: Observation | null = null;
  private lastPass: PassResult | null = null;
  private crash: (Problem & { at: number }) | null = null;

  constructor(
    private readonly world: World,
    private readonly frontend: Frontend,
  ) {
    const { role, hasPopup = false, forced = false } = frontend;
    this.runner = { id: '', mode: role === 'tray' ? 'watch' : role, hasPopup, forced };
    this.saved = new SavedState(world.store, () => world.lock.isHeld());
    this.journal = new Journal(world.log, role, (line) => frontend.onLogLine?.(line));
    const report = (result: Result): void => {
      this.results.push({ ...result, at: world.now() });
      frontend.wake?.();
    };
    this.jobs = new Jobs(report, (error) => this.noteCrash(error));
    this.pagerJobs = new PagerJobs(this.jobs, () => world.now());
    this.listeners = new Listeners(this.jobs, () => world.now(), report);
    this.statusListener = new StatusListener(report);
    const { jobs, pagerJobs, listeners, journal } = this;
    this.runners = {
      world,
      jobs,
      pagerJobs,
      listeners,
      journal,
      notify: (text) => frontend.notify?.(text),
      submit: (userCommand) => this.submit(userCommand),
    };
  }

  get hasNews(): boolean {
    return (
      this.userCommands.length > 0 ||
      this.results.length > 0 ||
      (this.failedPasses > 0 && this.failedPasses < FAILED_PASSES)
    );
  }

  /** A job is running, or the watchdog has a problem of its own. */
  get isBusy(): boolean {
    return this.jobs.isBusy || this.failedPasses > 0 || this.saved.problems.length > 0;
  }

  submit(userCommand: UserCommand): number {
    const at = this.world.now();
    this.userCommands.push({ ...userCommand, at });
    this.frontend.wake?.();
    return at;
  }

  /** Passes must not overlap. It throws only if not even the settings could ever be read. */
  async pass(): Promise<PassResult> {
    try {
      this.lastPass = await this.tryPass();
      this.failedPasses = 0;
      return this.lastPass;
    } catch (error) {
      if (!this.observation) throw error;
      this.noteCrash(error);
      this.failedPasses += 1;
      return this.afterFailedPass(this.observation);
    }
  }

  private async tryPass(): Promise<PassResult> {
    let observation = await this.world.gather();
    this.observation = observation;
    const claim = this.claimLock();
    if (claim === 'elsewhere') return this.standBy(observation);
    // An acknowledgement given while nobody was listening must be heard before the next page.
    if (
      claim === 'taken' &&
      this.runner.mode !== 'command' &&
      awaitsPhones(this.alarms) &&
      !this.world.inbox.hasMail()
    ) {
      await Promise.race([
        this.listeners.ask(this.alarms, observation.pagers),
        sleep(WAIT_FOR_PHONES, null, { ref: false }),
      ]);
      observation = await this.world.gather();
    }
    return this.act(observation, await this.deadProcesses(observation));
  }

  /** Changes and sends nothing. */
  async dryRun(): Promise<PassResult> {
    const observation = await this.world.gather();
    try {
      return await this.observe(observation);
    } catch (error) {
      this.noteCrash(error);
      return this.brokenPass(observation, false);
    }
  }

  /** Ends what is running, and lets another engine take over at once. */
  stop(): void {
    this.endWork();
    this.saved.flush(this.world.now());
    this.world.lock.release();
  }

  noteCrash(error: unknown): Problem {
    this.crash = { text: `The watchdog hit an error of its own: ${errorText(error)}`, at: this.world.now() };
    return this.crash;
  }

  private claimLock(): Claim {
    const claim = this.world.lock.claim();
    if (claim === 'taken') {
      this.dropPlans();
      this.saved.reload({ repair: true });
    }
    return claim;
  }

  private act(observation: Observation, deadProcesses: string[]): PassResult | Promise<PassResult> {
    const { world, saved, runner } = this;
    const mail = world.inbox.collect();
    const inputs = [...this.results, ...mail.userCommands, ...this.userCommands];
    const before = saved.state;
    let decision = this.decideOn(observation, { runner, inputs, deadProcesses });
    const { mission, now } = decision;
    if (!mission && before.watchedAt !== null) saved.clearLoadProblems();
    // Whatever acts is saved first, and an input is saved before it is discarded.
    const mustSave = decision.effects.length > 0 || inputs.length > 0;
    const plan = mission && [mission.startedAt, mission.expiresAt, mission.name, decision.state.mission?.quiet.isQuiet];
    // Only an engine that keeps running lets the rest of the mission wait.
    const urgent = [plan, runner.mode === 'watch' ? null : decision.state.mission];
    const savedIn = saved.commit(decision.state, now, { mustSave, urgent });
    if (savedIn === null) return this.standBy(observation);
    if (savedIn === 'nowhere' && runner.mode === 'check') {
      runner.mode = 'unsaved-check';
      saved.state = before;
      decision = this.decideOn(observation, { runner, inputs, deadProcesses });
      saved.state = decision.state;
    }
    if (runner.mode === 'check') runner.mode = 'follow-up';
    this.results = [];
    this.userCommands = [];
    mail.discard();
    world.keepConfig(observation.config);
    // The state has all that matters of a run's earlier sessions, so a long loop costs no more than a short one.
    if (runner.mode === 'watch') world.sources.forget(decision.runs.flatMap(({ run }) => run.earlier));

    const { role } = this.frontend;
    const problems = this.problems(observation);
    const logged = this.optional(() => problemTexts(problemsOf(decision, problems)));
    this.optional(() => this.journal.note(decision, logged ?? this.problems(observation).map(({ text }) => text)));

    for (const effect of decision.effects) {
      if (!world.lock.isHeld()) return this.standBy(observation);
      this.optional(() => runEffect(this.runners, effect, { decision, observation, isSaved: savedIn === 'home' }));
    }
    // A check listens only while it is sending, or it would never end.
    const listens = runner.mode === 'watch' || (runner.mode !== 'command' && this.pagerJobs.isSending);
    this.listeners.update(decision.state, observation.pagers, listens);
    if (runner.mode === 'watch') this.statusListener.update(observation.pagers, mission !== null);
    return withSnapshot({ decision, observation, acted: true }, problems, role, (error) => this.noteCrash(error));
  }

  /** Runs a step whose error must not cost the pages after it, or fail the pass. */
  private optional<Value>(step: () => Value): Value | undefined {
    try {
      return step();
    } catch (error) {
      this.noteCrash(error);
      return undefined;
    }
  }

  private afterFailedPass(observation: Observation): PassResult {
    const { saved, runner } = this;
    const pass = this.brokenPass(observation, this.claimLock() !== 'elsewhere');
    if (!pass.acted) return pass;
    if (this.failedPasses < FAILED_PASSES) return this.lastPass ?? pass;

    // Whatever came in may be what the rules throw on, so it is used up here.
    const mail = this.world.inbox.collect();
    const inputs = [...this.results.splice(0), ...mail.userCommands, ...this.userCommands.splice(0)];
    const change = saveBreakdown(saved, pass.decision, { id: this.world.newId(), inputs, mode: runner.mode });
    mail.discard();
    // Sends whose results were used up count as cut short, once the rules work again.
    runner.id = this.world.newId();
    notifyOfBreakdown(this.runners, change, pass);
    this.listeners.update(this.alarms, observation.pagers, runner.mode === 'watch');
    const latest = this.brokenPass(observation, true);
    this.journal.note(latest.decision, latest.snapshot.problems);
    return latest;
  }

  private brokenPass(observation: Observation, acted: boolean): PassResult {
    return {
      acted,
      ...brokenPass(observation, this.saved.state, this.problems(observation), this.frontend.role, this.world.now()),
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

  /** Another engine is in charge: it gets our commands, and we show what it has saved. */
  private standBy(observation: Observation): Promise<PassResult> {
    this.dropPlans();
    try {
      for (const userCommand of [...this.userCommands]) {
        this.world.inbox.post(userCommand);
        this.userCommands.shift();
      }
    } catch (error) {
      this.noteCrash(error);
    }
    return this.observe(observation);
  }

  private async observe(observation: Observation): Promise<PassResult> {
    this.saved.reload({ repair: false });
    const deadProcesses = await this.deadProcesses(observation);
    const decision = this.decideOn(observation, {
      runner: { ...this.runner, mode: 'command' },
      inputs: [],
      deadProcesses,
    });
    const watcher = this.world.lock.holder()?.role ?? null;
    const pass = { decision, observation, acted: false };
    return withSnapshot(pass, this.problems(observation), watcher, (error) => this.noteCrash(error));
  }

  /** Under a new name, sends that we began earlier count as cut short, like any other engine's. */
  private dropPlans(): void {
    this.endWork();
    this.results = [];
    this.runner.id = this.world.newId();
  }

  private endWork(): void {
    this.jobs.abandon();
    this.listeners.stop();
    this.statusListener.update([], false);
  }

  private deadProcesses({ sessions }: Observation): Promise<string[]> {
    return this.world.sources.deadProcesses(processesToCheck(this.saved.state, sessions));
  }

  private decideOn(observation: Observation, own: Pick<Facts, 'runner' | 'inputs' | 'deadProcesses'>): Decision {
    const { frontend } = this;
    const facts: Facts = {
      atKeyboard: frontend.atKeyboard?.() ?? false,
      hour12: frontend.hour12?.() ?? false,
      ...own,
      ...observation,
    };
    return decide(this.saved.state, facts, observation.config.settings, this.world.now());
  }

  private problems({ problems }: Observation): Problem[] {
    if (this.crash && this.world.now() - this.crash.at > ERROR_SHOWN_FOR) this.crash = null;
    const own = [this.crash, this.journal.problem].filter((problem) => problem !== null);
    return [...problems, ...this.saved.problems, ...this.pagerJobs.problems(), ...this.listeners.problems(), ...own];
  }
}
