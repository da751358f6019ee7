import { existsSync } from 'node:fs';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../base/time.ts';
import { pagingDecision } from '../core/faults/paging-decision.ts';
import type { Fault } from '../core/model/fault.ts';
import type { UserCommand } from '../core/model/inputs.ts';
import type { LogEvent } from '../core/model/log-events.ts';
import type { Outcome } from '../core/paging/outcome.ts';
import { splitHost } from '../core/session/host.ts';
import { PATIENCE, type Patience } from '../sources/remote/patience.ts';
import type { Places } from '../storage/places.ts';
import type { EngineAccess } from './answer-or-stop.ts';
import { Engine } from './engine.ts';
import type { PassResult } from './pass-result.ts';
import { RealWorld, type World } from './world.ts';

const POLL_MS = 50;
const PASS_EVERY = SECOND;
/** A command cannot page, so it keeps the lock no longer than this. What it has not sent stays queued. */
const COMMAND_WORKS_FOR = 8 * SECOND;
const WAIT_FOR_COMMAND = 20 * SECOND;
const WAIT_FOR_ENGINE = 5 * SECOND;
/** These act on what the state already holds, and their owner may be standing by a ringing phone. */
const HASTY: UserCommand['type'][] = ['ack', 'snooze', 'snooze-run', 'cancel-snooze', 'disarm'];

/** One pass for a scheduler. It waits for what it sends, and meanwhile still obeys `ack`. */
export async function check(
  places: Places,
  forced: boolean,
  stop: AbortSignal,
): Promise<Outcome & { problems: string[] }> {
  const world = new RealWorld(places, { role: 'check', hasPopup: false, patience: PATIENCE.check });
  const engine = new Engine(world, { role: 'check', forced });
  try {
    if (world.config.read({ checksRoots: false }).settings.hosts.length > 0) await awaitHosts(engine, stop);
    const first = await passAfterCommands(engine, world, stop);
    const { decision, snapshot, acted } = await finishWork(engine, world, first, stop, isConnecting);
    const outcome: Outcome = acted
      ? outcomeOfRun(decision, engine.journal.events)
      : {
          outcome: 'engine-running',
          reason: `a running ${snapshot.watcher ?? 'engine'} is watching; ${decision.reason}`,
        };
    engine.journal.write(outcome, decision, snapshot.problems);
    return { ...outcome, problems: snapshot.problems };
  } finally {
    engine.stop();
    world.close();
  }
}

/**
 * Only a check's first pass repeats pages and inspects runs, so that one should see every host. It waits for them,
 * unless a page is due for something that is in sight already.
 */
async function awaitHosts(engine: Engine, stop: AbortSignal): Promise<void> {
  for (;;) {
    const pass = await engine.dryRun();
    if (!isConnecting(pass) || isPageInSight(pass) || stop.aborted) return;
    await sleep(PASS_EVERY);
  }
}

function isConnecting({ observation: { links } }: PassResult): boolean {
  return links.some(({ state }) => state === 'connecting');
}

function isPageInSight({ decision, observation: { links } }: PassResult): boolean {
  const awaited = links.filter(({ state }) => state === 'connecting').map(({ hostId }) => hostId);
  // Work on any host would end a silence.
  const isInSight = ({ why, who, sessionId }: Fault): boolean =>
    why.kind !== 'silence' && !awaited.includes(why.kind === 'link' ? who : splitHost(sessionId ?? '').hostId);
  const context = { ...decision, snoozedUntil: decision.state.snoozedUntil };
  return decision.faults.some((fault) => isInSight(fault) && pagingDecision(fault, context).page);
}

async function passAfterCommands(engine: Engine, world: World, stop: AbortSignal): Promise<PassResult> {
  const patience = AbortSignal.timeout(WAIT_FOR_COMMAND);
  const mayWait = (): boolean => !patience.aborted && !stop.aborted;
  for (;;) {
    while (world.lock.holder()?.role === 'command' && mayWait()) await sleep(POLL_MS);
    const pass = await engine.pass();
    // A command may have taken the lock during the pass, and may even have let go again.
    if (pass.acted || (pass.snapshot.watcher ?? 'command') !== 'command' || !mayWait()) return pass;
    await sleep(POLL_MS);
  }
}

/**
 * What a whole check reports. A page that it delivered counts, though its last pass was already waiting for the next.
 */
function outcomeOfRun({ outcome, reason }: Outcome, events: LogEvent[]): Outcome {
  const hasDelivered = events.some((event) => event.event === 'delivery' && event.status === 'delivered');
  const isWaiting = outcome === 'awaiting-repage' || outcome === 'page-cap-reached';
  return { outcome: hasDelivered && isWaiting ? 'paged' : outcome, reason };
}

async function finishWork(
  engine: Engine,
  world: World,
  first: PassResult,
  stop: AbortSignal,
  awaitsMore = (_: PassResult): boolean => false,
): Promise<PassResult> {
  let pass = first;
  // Counted from a pass's end, so that the jobs get their turn however long a pass takes.
  let passedAt = performance.now();
  while (pass.acted && (engine.jobs.isBusy || engine.hasNews || awaitsMore(pass)) && !stop.aborted) {
    if (!engine.hasNews && !world.inbox.hasMail() && performance.now() - passedAt < PASS_EVERY) {
      await sleep(POLL_MS);
      continue;
    }
    pass = await engine.pass();
    passedAt = performance.now();
    await setImmediate();
  }
  return pass;
}

/** A pass that changes and sends nothing, to show how things stand. */
export function dryRun(places: Places): Promise<PassResult> {
  return new Engine(commandWorld(places), { role: 'command' }).dryRun();
}

/** The same for a command that stops pages. A host that is slow to answer is shown as it was last seen. */
export async function hastyDryRun(places: Places): Promise<PassResult> {
  const world = commandWorld(places, PATIENCE.hasty);
  return new Engine(world, { role: 'command' }).dryRun().finally(() => world.close());
}

export interface CommandResult extends PassResult {
  /** When the command was given. */
  at: number;
  /** A running engine has not picked the command up yet. It stays in the inbox for whichever engine acts next. */
  isPending: boolean;
}

/** Gives a user command to the engine that holds the lock or, when there is none, takes the lock and carries it out. */
export async function command(places: Places, userCommand: UserCommand | null): Promise<CommandResult> {
  const isHasty = userCommand !== null && HASTY.includes(userCommand.type);
  const world = commandWorld(places, isHasty ? PATIENCE.hasty : undefined);
  const engine = new Engine(world, { role: 'command' });
  const at = world.now();
  const commandFile = userCommand && world.inbox.post({ ...userCommand, at });
  const isPending = (): boolean => commandFile !== null && existsSync(commandFile);
  try {
    do {
      const first = world.lock.holder() ? null : await engine.pass();
      const passed = first && (await finishWork(engine, world, first, AbortSignal.timeout(COMMAND_WORKS_FOR)));
      if (passed?.acted) return { ...passed, snapshot: { ...passed.snapshot, watcher: null }, at, isPending: false };
      await sleep(POLL_MS);
    } while (isPending() && world.now() - at < WAIT_FOR_ENGINE);
    return { ...(await engine.dryRun()), at, isPending: isPending() };
  } finally {
    engine.stop();
    if (isHasty) world.close();
  }
}

/** For a command that waits to hear what came of it. */
export function engineAccess(places: Places): EngineAccess {
  return { give: (userCommand) => command(places, userCommand), dryRun: () => dryRun(places) };
}

/** The world for a command, which has a popup if the running engine is the tray's. */
function commandWorld(places: Places, patience?: Patience): RealWorld {
  return new RealWorld(places, { role: 'command', hasPopup: true, patience });
}
