import type { Options } from 'execa';
import { errorText, plainLine } from '../core/text.ts';

const OUTPUT_LIMIT = 4 * 1024 * 1024;
const KILL_AFTER_MS = 2000;

export interface RunOptions {
  timeoutMs: number;
  input?: string;
  cwd?: string;
  env?: Record<string, string | undefined>;
  signal?: AbortSignal;
  onStart?: (pid: number) => void;
}

export type RunResult =
  | { ended: 'exit'; code: number; stdout: string; stderr: string }
  | { ended: 'not-started' | 'timeout' | 'stopped'; detail: string };

export type Run = (argv: readonly string[], options: RunOptions) => Promise<RunResult>;

/** Runs a program without a shell. A time-out or an abort ends whatever it started, too. Never throws. */
export const run: Run = async ([program = '', ...args], { timeoutMs, input, cwd, env, signal, onStart }) => {
  // Loaded on demand: most checks run no program, and start-up is most of their cost.
  const { execa } = await import('execa');
  if (signal?.aborted) return { ended: 'not-started', detail: 'cancelled' };
  const options = {
    reject: false,
    detached: process.platform !== 'win32',
    maxBuffer: OUTPUT_LIMIT,
    env: { ELECTRON_RUN_AS_NODE: undefined, ...env },
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
    ...(cwd === undefined ? {} : { cwd }),
  } satisfies Options;

  let timer: NodeJS.Timeout | undefined;
  let cutShort: RunResult | undefined;
  let stop = (): void => {};
  try {
    const child = execa(program, args, options);
    const end = (result: RunResult): void => {
      cutShort ??= result;
      if (child.pid !== undefined) void endTree(child.pid);
      // A grandchild that left the group could hold the pipes, and so the result, for ever.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    stop = () => end({ ended: 'stopped', detail: 'stopped' });
    signal?.addEventListener('abort', stop);
    timer = setTimeout(() => end({ ended: 'timeout', detail: `no result in ${timeoutMs / 1000} s` }), timeoutMs);
    if (child.pid !== undefined) onStart?.(child.pid);

    const result = await child;
    if (cutShort) return cutShort;
    if (result.exitCode !== undefined) {
      return { ended: 'exit', code: result.exitCode, stdout: result.stdout, stderr: result.stderr };
    }
    if (child.pid !== undefined) return { ended: 'stopped', detail: `ended by ${result.signal ?? 'too much output'}` };
    const cause = result.code === 'ENOENT' ? 'was not found' : `could not be started (${result.code})`;
    return { ended: 'not-started', detail: `${plainLine(program)} ${cause}` };
  } catch (error) {
    return { ended: 'not-started', detail: plainLine(errorText(error)) };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
  }
};

/** Why a run did not succeed, in one line. */
export function describeFailure(result: RunResult): string {
  if (result.ended !== 'exit') return result.detail;
  const lastLine = (result.stderr.trim() || result.stdout.trim()).split('\n').at(-1);
  return `exit ${result.code}${lastLine ? `: ${plainLine(lastLine, 160)}` : ''}`;
}

export function succeeded(result: RunResult): result is Extract<RunResult, { ended: 'exit' }> {
  return result.ended === 'exit' && result.code === 0;
}

/** Ends the process group that `pid` leads (the tree, on Windows): SIGTERM, then SIGKILL. */
export async function endTree(pid: number): Promise<void> {
  if (!Number.isInteger(pid) || pid <= 1) return;
  if (process.platform === 'win32') {
    await run(['taskkill', '/PID', String(pid), '/T', '/F'], { timeoutMs: 10_000 });
    return;
  }
  const send = (signal: NodeJS.Signals | 0): boolean => {
    try {
      return process.kill(-pid, signal);
    } catch {
      return false;
    }
  };
  send('SIGTERM');
  for (let waited = 0; send(0); waited += 50) {
    if (waited >= KILL_AFTER_MS) return void send('SIGKILL');
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
