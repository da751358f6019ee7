import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../base/time.ts';
import type { Decision } from '../core/decide.ts';
import { type Attempt, LONGEST_ANSWER } from '../core/model/answer.ts';
import type { UserCommand } from '../core/model/inputs.ts';
import { UNSENT } from '../core/remedies/stops.ts';
import { isNamed } from '../core/runs/membership.ts';
import type { PassResult } from './pass-result.ts';

// The two commands whose giver waits to hear what came of them. Each returns that in words, and throws if it failed.

const POLL_MS = 200;
const PATIENCE = 20 * SECOND;

export interface EngineAccess {
  give(userCommand: UserCommand): Promise<PassResult>;
  dryRun(): Promise<PassResult>;
}

export function answerAndWait(attempt: Omit<Attempt, 'id'>, engine: EngineAccess): Promise<string> {
  const id = randomUUID();
  // One letter too many is enough for it to be refused, and logged.
  const text = attempt.text.slice(0, LONGEST_ANSWER + 1);
  return giveAndWait({ ...attempt, type: 'answer', id, text }, engine, ({ state }) => {
    const record = state.answers.find((answer) => answer.id === id);
    if (record?.status === 'refused') throw new Error(`${record.outcome}.`);
    return record?.status === 'given' ? `${record.outcome}.` : null;
  });
}

export function stopAndWait(
  { sessionId, by }: { sessionId: string; by: string },
  engine: EngineAccess,
): Promise<string> {
  return giveAndWait({ type: 'stop', sessionId, by }, engine, ({ runs, state }) => {
    const run = runs.find((one) => isNamed(one, sessionId));
    if (!run) throw new Error('That run can no longer be seen.');
    const stop = state.stops.find(({ key, releasedAt }) => key === run.key && releasedAt === null);
    if (!stop || stop.obstacle === UNSENT) return null;
    if (stop.obstacle !== null) throw new Error(`${run.name} could not be stopped: ${stop.obstacle}.`);
    return `${run.name} was told to stop.`;
  });
}

/** `outcomeIn` gives null for as long as nothing has come of the command. */
async function giveAndWait(
  userCommand: UserCommand,
  engine: EngineAccess,
  outcomeIn: (decision: Decision) => string | null,
): Promise<string> {
  let pass = await engine.give(userCommand);
  for (const patience = AbortSignal.timeout(PATIENCE); !patience.aborted; pass = await engine.dryRun()) {
    const outcome = outcomeIn(pass.decision);
    if (outcome !== null) return outcome;
    await sleep(POLL_MS);
  }
  throw new Error(`The running watchdog has not said what came of the ${userCommand.type}.`);
}
