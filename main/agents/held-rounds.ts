import { setTimeout as sleep } from 'node:timers/promises';
import { holds } from '../base/paths.ts';
import type { LoopIdentity } from '../core/model/effects.ts';
import type { ProcessRef } from '../core/session/facts.ts';
import { promptIdOf } from '../core/session/prompt-id.ts';
import { readStops, type StopRecord } from '../storage/control-files.ts';
import { mainCheckoutOf } from '../storage/worktrees.ts';
import { realPathOf } from '../system/files.ts';
import { linux } from '../system/platform/linux.ts';

// How a hook or an extension holds a round of a stopped loop. To refuse its prompt would only make the loop spin.
// pi's bundle holds this file, so of the platforms it imports only Linux, whose quick looks find nothing elsewhere.

const POLL_MS = 500;

/** A headless client that is about to send its prompt. The process that asks is that client, or its child. */
export interface Round {
  sessionId: string;
  cwd: string;
  prompt: string;
}

/** Returns at once unless the round's loop is stopped, and otherwise when that is over or `isAbandoned`. */
export async function awaitRelease(home: string, round: Round, isAbandoned = (): boolean => false): Promise<void> {
  for (const [name, { sessionId, loop }] of readStops(home)) {
    if (!loop || (sessionId !== round.sessionId && !isRoundOf(loop, round))) continue;
    while (isInForce(readStops(home).get(name)) && !isAbandoned()) await sleep(POLL_MS);
  }
}

/** A script that still lives stays held after the mission's end, or it would run away again unwatched. */
export function isInForce(stop: StopRecord | undefined): boolean {
  return stop !== undefined && (Date.now() < stop.until || isAlive(stop.loop?.script));
}

export function isAlive(script: ProcessRef | null | undefined): script is ProcessRef {
  if (!script || !linux.pidExists(script.pid)) return false;
  const token = linux.quickStartToken(script.pid);
  return token === null || script.startToken === null || token === script.startToken;
}

/** Its script decides where that lives and parents can be seen, since two loops may share a folder and a prompt. */
function isRoundOf({ script, repository, promptId }: LoopIdentity, { cwd, prompt }: Round): boolean {
  const ancestors: number[] = [];
  for (let pid = linux.quickParent(process.pid); pid; pid = linux.quickParent(pid)) ancestors.push(pid);
  if (isAlive(script) && ancestors.length > 0) return ancestors.includes(script.pid);
  const folders = [cwd, mainCheckoutOf(cwd) ?? cwd].map(realPathOf);
  return (
    promptId !== null &&
    promptId === promptIdOf(prompt) &&
    folders.some((folder) => holds(realPathOf(repository), folder))
  );
}
