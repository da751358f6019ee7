import path from 'node:path';
import { plainLine } from '../base/text.ts';

interface RunOptions {
  timeoutMs: number;
  input?: string | undefined;
  cwd?: string;
  env?: Record<string, string | undefined>;
  signal?: AbortSignal;
  onStart?: (pid: number) => void;
}

export type RunResult =
  | { ended: 'exit'; code: number; stdout: string; stderr: string }
  | { ended: 'not-started' | 'timeout' | 'stopped'; detail: string };

export type Run = (argv: readonly string[], options: RunOptions) => Promise<RunResult>;

/** For a system program whose words are parsed. */
export const IN_ENGLISH: RunOptions = { timeoutMs: 15_000, env: { LC_ALL: 'C', TZ: 'UTC' } };

/** Why a run did not succeed, in one line. */
export function describeFailure(result: RunResult): string {
  if (result.ended !== 'exit') return result.detail;
  const lastLine = (result.stderr.trim() || result.stdout.trim()).split('\n').at(-1);
  return `exit ${result.code}${lastLine ? `: ${plainLine(lastLine, 160)}` : ''}`;
}

export function succeeded(result: RunResult): result is Extract<RunResult, { ended: 'exit' }> {
  return result.ended === 'exit' && result.code === 0;
}

/** A system program's output, or null if it failed. */
export async function outputOf(run: Run, ...argv: string[]): Promise<string | null> {
  const result = await run(argv, IN_ENGLISH);
  return succeeded(result) ? result.stdout : null;
}

export async function runOrThrow(run: Run, argv: string[], input?: string): Promise<void> {
  const result = await run(argv, { ...IN_ENGLISH, input });
  if (!succeeded(result)) throw new Error(`${path.win32.parse(argv[0] ?? '').name} failed: ${describeFailure(result)}`);
}
