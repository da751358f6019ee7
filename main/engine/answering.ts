import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../base/time.ts';
import { type Attempt, LONGEST_ANSWER } from '../core/model/answer.ts';
import type { UserCommand } from '../core/model/inputs.ts';
import type { PassResult } from './pass-result.ts';

const POLL_MS = 200;
const PATIENCE = 20 * SECOND;

/** Gives an answer, and waits for what comes of it. Returns that in words, and throws it if the answer did nothing. */
export async function answerAndWait(
  attempt: Omit<Attempt, 'id'>,
  engine: { give(userCommand: UserCommand): Promise<PassResult>; dryRun(): Promise<PassResult> },
): Promise<string> {
  const id = randomUUID();
  // One letter too many is enough for it to be refused, and logged.
  let pass = await engine.give({ ...attempt, type: 'answer', id, text: attempt.text.slice(0, LONGEST_ANSWER + 1) });
  for (const patience = AbortSignal.timeout(PATIENCE); !patience.aborted; pass = await engine.dryRun()) {
    const record = pass.decision.state.answers.find((answer) => answer.id === id);
    if (record?.status === 'given') return `${record.outcome}.`;
    if (record?.status === 'refused') throw new Error(`${record.outcome}.`);
    await sleep(POLL_MS);
  }
  throw new Error('The running watchdog has not said what came of the answer.');
}
