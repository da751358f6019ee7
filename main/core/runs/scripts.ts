import type { Context } from '../model/context.ts';
import type { Run } from '../model/run.ts';
import type { RunSummary } from '../model/run-state.ts';
import { isGone, isHeadless, type ProcessRef, type SessionFacts } from '../session/facts.ts';
import { processKey } from '../session/host.ts';

// A script is a wrapped command, or the nearest process above a headless client that has outlived a round.

export function scriptAbove(session: SessionFacts): Run['script'] {
  const candidates = session.client?.ancestors ?? [];
  return isHeadless(session) && candidates.length > 0 ? { candidates, isShared: false } : null;
}

/** The script of a run that `later` has taken over. A round whose process was never seen is taken to be the same script's. */
export function scriptAfter(ctx: Context, earlier: Run, later: Run): Run['script'] {
  const living = livingCandidates(ctx, earlier);
  if (!later.script)
    return living.length > 0 && !later.session.client
      ? { candidates: living, isShared: earlier.script?.isShared ?? false }
      : null;
  const keys = scriptKeys(earlier);
  const shared = later.script.candidates.filter((one) => keys.includes(processKey(later.session, one)));
  return shared.length > 0 ? { candidates: shared, isShared: true } : later.script;
}

export function scriptKeys({ session, script }: Run): string[] {
  return script?.candidates.map((one) => processKey(session, one)) ?? [];
}

/**
 * Whether a run's script lives or has exited. A process that ran only one round may be a scheduler's shell, and says
 * nothing.
 */
export function stateOfScript(ctx: Context, run: Run): RunSummary['script'] {
  const { session, script } = run;
  if (!isHeadless(session)) return null;
  if (session.command) return session.command.exit ? 'exited' : 'alive';
  const living = livingCandidates(ctx, run);
  if (script?.isShared) return living.some((one) => one === script.candidates[0]) ? 'alive' : 'exited';
  // It needs `seen`, since only the candidates that the last pass saved have been checked for life.
  return living.length > 0 && run.seen && isGone(session) ? 'alive' : null;
}

/** The process that starts its rounds, if that is known. */
export function scriptProcessOf(ctx: Context, run: Run): ProcessRef | null {
  const { command } = run.session;
  if (!command) return livingCandidates(ctx, run)[0] ?? null;
  // Once it has exited, its pid may be another process's.
  return command.exit ? null : { pid: command.pid, startToken: null };
}

function livingCandidates({ facts }: Context, { session, script }: Run): ProcessRef[] {
  return script?.candidates.filter((one) => !facts.deadProcesses.includes(processKey(session, one))) ?? [];
}
