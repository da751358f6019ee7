import path from 'node:path';
import { errorText, plainLine } from '../base/text.ts';
import { findProgram } from './command-line.ts';
import { platform } from './platform/current.ts';
import type { Run } from './runner.ts';

export { describeFailure, type RunResult, succeeded } from './runner.ts';

const OUTPUT_LIMIT = 4 * 1024 * 1024;

/** Runs a program without a shell. A time-out or an abort ends whatever it started, too. Never throws. */
export const run: Run = async ([program = '', ...args], { timeoutMs, input, cwd, env, signal, onStart }) => {
  // Loaded on demand: most checks run no program, and start-up is most of their cost.
  const { execa } = await import('execa');
  if (signal?.aborted) return { ended: 'not-started', detail: 'cancelled' };
  const found = path.isAbsolute(program) ? program : findProgram(program);
  if (!found) return { ended: 'not-started', detail: `${plainLine(program)} was not found` };
  try {
    const child = execa(found, args, {
      reject: false,
      detached: platform.hasProcessGroups,
      timeout: timeoutMs,
      maxBuffer: OUTPUT_LIMIT,
      env: { ELECTRON_RUN_AS_NODE: undefined, ...platform.childVariables, ...env },
      ...(input === undefined ? { stdin: 'ignore' } : { input }),
      ...(cwd === undefined ? {} : { cwd }),
      ...(signal === undefined ? {} : { cancelSignal: signal }),
    });
    const killChild = child.kill;
    // execa calls this, and by itself would end the child alone. Its `killDescendants` needs Node 22.
    child.kill = () => {
      if (child.pid !== undefined) endTree(child.pid).catch(() => killChild());
      // A grandchild that left the group could hold the pipes, and so the result, for ever.
      for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
      return true;
    };
    if (child.pid !== undefined) onStart?.(child.pid);

    const { timedOut, isCanceled, exitCode, stdout, stderr, signal: endedBy, code } = await child;
    if (timedOut) return { ended: 'timeout', detail: `no result in ${timeoutMs / 1000} s` };
    if (isCanceled) return { ended: 'stopped', detail: 'stopped' };
    if (exitCode !== undefined) return { ended: 'exit', code: exitCode, stdout, stderr };
    if (child.pid !== undefined) return { ended: 'stopped', detail: `ended by ${endedBy ?? 'too much output'}` };
    const cause = code === 'ENOENT' ? 'was not found' : `could not be started (${code})`;
    return { ended: 'not-started', detail: `${plainLine(program)} ${cause}` };
  } catch (error) {
    return { ended: 'not-started', detail: plainLine(errorText(error)) };
  }
};

/** Ends `pid` and whatever it started. Throws if the system refuses. */
export async function endTree(pid: number): Promise<void> {
  if (Number.isInteger(pid) && pid > 1) await platform.endTree(pid, run);
}
