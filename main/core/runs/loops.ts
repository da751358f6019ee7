import { groupBy } from '../../base/lists.ts';
import { MINUTE } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Run } from '../model/run.ts';
import type { RunState, RunSummary } from '../model/run-state.ts';
import { isHeadless, lastEvent, repositoryOf } from '../session/facts.ts';
import { onHost } from '../session/host.ts';
import { isWorking } from '../session/status.ts';
import { scriptKeys } from './scripts.ts';

const SHORTEST_LOOP = 3;
const PAUSES_WAITED = 3;

type Summarized = RunSummary & { run: Run };

export function isLoop({ loop }: Pick<RunState, 'loop'>): boolean {
  return loop !== null;
}

/**
 * For each headless run, its loop and the time by which another round must start. A loop is its script, or else its
 * repository and its prompt. Workers that go side by side are runs of their own, and have stopped only when all have.
 */
export function findLoops(runs: Summarized[], ctx: Context): Map<Run, Pick<RunState, 'loop' | 'mayGoOnUntil'>> {
  const groups = groupBy(
    runs.filter(({ facts }) => isHeadless(facts)),
    loopKeyOf,
  );
  return new Map(
    [...groups.values()].flatMap((workers) => {
      const rounds = workers.reduce((sum, worker) => sum + worker.workers, 0);
      const activeAt = (worker: Summarized): number =>
        isWorking(worker.status) ? ctx.now : (lastEvent(worker.facts) ?? worker.facts.startedAt ?? 0);
      const last = workers.reduce((a, b) => (activeAt(b) >= activeAt(a) ? b : a));
      const wait = Math.max(
        ctx.policy.stallMinutes * MINUTE,
        PAUSES_WAITED * median(workers.flatMap(({ pausesMs }) => pausesMs)),
      );
      // Sessions that went side by side once, and never had another round, are separate jobs.
      const isOneLoop = rounds >= SHORTEST_LOOP && workers.some((worker) => worker.workers > 1 || worker.sessions > 1);
      return workers.map((worker) => {
        const loop = isOneLoop ? { rounds, isOutlived: worker !== last } : null;
        const mayGoOnUntil = worker.script === 'exited' ? null : activeAt(isOneLoop ? last : worker) + wait;
        return [worker.run, { loop, mayGoOnUntil }] as const;
      });
    }),
  );
}

function loopKeyOf({ run, facts }: Summarized): string {
  const [script] = run.script?.isShared ? scriptKeys(run) : [];
  const { firstPromptId } = run.session.activity;
  return (
    facts.command?.lineId ??
    script ??
    (firstPromptId ? `${onHost(facts.hostId, repositoryOf(facts))} ${firstPromptId}` : run.key)
  );
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[Math.floor((sorted.length - 1) / 2)] ?? 0) + (sorted[Math.floor(sorted.length / 2)] ?? 0)) / 2;
}
