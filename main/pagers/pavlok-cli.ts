import { MINUTE } from '../base/time.ts';
import type { SendResult } from '../core/model/inputs.ts';
import type { Places } from '../storage/places.ts';
import { locateProgram } from '../storage/programs.ts';
import { listProcesses } from '../system/processes.ts';
import { endTree, run } from '../system/run.ts';
import { DELIVERED, failureOfRun, type Transport } from './pager.ts';

/** `urgent` blocks for about two minutes. */
const TIME_LIMIT = 5 * MINUTE;
const BUDGET_SPENT = 3;

export interface PavlokSettings {
  pavlokExe?: string | undefined;
  pavlokLevel: string;
  pavlokArgs: string[];
}

export function pavlokCli(
  { pavlokExe = 'pavlok', pavlokLevel, pavlokArgs }: PavlokSettings,
  places: Places,
): Transport {
  const missing = `the program ${pavlokExe} was not found`;
  return {
    shocks: true,
    takesTime: true,
    hears: null,

    verify() {
      if (!locateProgram(pavlokExe, places)) throw new Error(missing);
    },

    async send({ reason }, { signal, note }): Promise<SendResult> {
      const program = locateProgram(pavlokExe, places);
      if (!program) return { status: 'retry', detail: missing };
      const args = pavlokArgs.map((arg) =>
        arg.replace(/\{(level|reason)\}/g, (_, key) => (key === 'level' ? pavlokLevel : reason)),
      );
      const began = performance.now();
      const result = await run([program, ...args], {
        timeoutMs: TIME_LIMIT,
        env: { WATCHDOG_REASON: reason },
        signal,
        onStart: (pid) => void identify(pid).then((receipt) => receipt && note(receipt)),
      });

      if (result.ended === 'exit' && result.code === 0) return DELIVERED;
      if (result.ended === 'exit' && result.code === BUDGET_SPENT)
        return { status: 'declined', detail: 'its own budget is spent' };
      return failureOfRun(result, performance.now() - began);
    },

    /** Ends a `pavlok` that outlived the engine that started it. */
    async cancelAlert({ receipts }) {
      for (const receipt of receipts) {
        const pid = Number.parseInt(receipt, 10);
        if ((await identify(pid)) === receipt) await endTree(pid);
      }
      return DELIVERED;
    },
  };
}

/** A process's pid and start, since a pid alone may have been given to another since. */
async function identify(pid: number): Promise<string | undefined> {
  const found = (await listProcesses()).find((entry) => entry.pid === pid);
  return found && `${pid} ${found.startToken}`;
}
