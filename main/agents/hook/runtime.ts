// What every agent's hook needs. It runs at each call of a tool, so it imports little.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { claimBriefing, stoppedText, stopReason } from '../../storage/control-files.ts';
import { claimMessages, type MessageKind } from '../../storage/hook-files.ts';
import { errorCode } from '../../system/files.ts';
import type { hasTerminal } from '../has-terminal.ts';
import type { HookUpkeep } from '../held-requests.ts';
import type { awaitRelease, Round } from '../held-rounds.ts';
import { HOLD_SECONDS } from './moments.ts';

const INPUT_LIMIT = 8 * 1024 * 1024;
/** Claude Code cuts context at 10,000 characters. */
export const CONTEXT_ROOM = 9500;

export const home = process.env.SESSION_WATCHDOG_HOME ?? path.join(os.homedir(), '.claude-watchdog');
export const tmuxSocket = process.env.TMUX?.replace(/,\d+,\d+$/, '');

/** Loads the code that the usual event does not need, which is a bundle of its own. */
export function loadUpkeep(): {
  upkeep: HookUpkeep;
  awaitRelease: typeof awaitRelease;
  hasTerminal: typeof hasTerminal;
} {
  return require('./hook-upkeep.cjs');
}

export function pause(duration: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, duration);
}

/** Reads the event from stdin, synchronously, since a stream would be a good part of the hook's whole cost. */
export function readInput(): Record<string, unknown> {
  const buffer = Buffer.allocUnsafe(INPUT_LIMIT);
  for (let size = 0; size < INPUT_LIMIT; ) {
    try {
      const read = fs.readSync(0, buffer, size, INPUT_LIMIT - size, null);
      if (read === 0) return JSON.parse(buffer.toString('utf8', 0, size).trim());
      size += read;
    } catch (error) {
      if (errorCode(error) === 'EOF') return JSON.parse(buffer.toString('utf8', 0, size).trim());
      if (errorCode(error) !== 'EAGAIN') throw error;
      pause(2);
    }
  }
  return {};
}

export function print(reply: object): void {
  fs.writeFileSync(1, JSON.stringify(reply));
}

/** Takes the texts that wait for a session's model. Empty if there is none. */
export function claimContext(sessionId: string, kinds: MessageKind[], takesBriefing: boolean): string {
  const briefing = takesBriefing ? claimBriefing(home, sessionId) : null;
  const messages = claimMessages(home, sessionId, kinds, CONTEXT_ROOM - (briefing?.length ?? 0));
  return [briefing ?? [], messages].flat().join('\n\n');
}

/** Holds a round of a stopped loop. Then gives the reason to refuse its prompt, or null if it may go on. */
export async function holdRound(round: Round, isAbandoned: () => boolean): Promise<string | null> {
  const isLate = (): boolean => performance.now() > HOLD_SECONDS * 1000;
  await loadUpkeep().awaitRelease(home, round, () => isLate() || isAbandoned());
  return isLate() ? stoppedText(round.sessionId) : stopReason(home, round.sessionId);
}
