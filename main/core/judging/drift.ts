import { isAfter, MINUTE } from '../../base/time.ts';
import { noticeOfRun } from '../faults/run-notices.ts';
import { inputsOf, type Mission } from '../model/context.ts';
import { appliesTo } from '../model/mission-plan.ts';
import { remark } from '../model/phase.ts';
import { type RunState, watchedRunOf, watchedRuns } from '../model/run-state.ts';
import { locationOf } from '../session/facts.ts';
import type { DriftScope } from '../session/findings.ts';
import { inquire, inquiriesOf, type JudgingContext } from './inquiries.ts';

export function specFor(mission: Mission, cwd: string): string | null {
  return mission.spec && appliesTo(mission, mission.spec, cwd) ? mission.spec : null;
}

/** Tells what drift checks have found, and asks for one of each session whose turn has come. */
export function checkDrift(ctx: JudgingContext): void {
  const { mission, policy, runs } = ctx;
  for (const { sessionId, findings } of inputsOf(ctx, 'drift-found')) {
    const run = watchedRunOf(runs, sessionId);
    if (!run) continue;
    for (const { scope, kind, severity, summary } of findings) {
      remark(ctx, 'drift', run, `${severity} drift (${kind}). ${summary}`);
      if (scope === 'direction' && severity === 'severe') noticeOfRun(ctx, run, 'has drifted far from the spec');
    }
  }
  if (!mission || !ctx.mode.mayRemedy || ctx.facts.isSpecUnusable) return;
  for (const run of watchedRuns(runs)) {
    const spec = specFor(mission, locationOf(run.facts));
    if (!spec && !policy.drift.enabled) continue;
    checkIfDue(ctx, run, 'execution', spec);
    // Only a judge can tell direction, and only against a spec.
    if (spec && policy.judge) checkIfDue(ctx, run, 'direction', spec);
  }
}

function checkIfDue(ctx: JudgingContext, run: RunState, scope: DriftScope, spec: string | null): void {
  const { mission, policy, now } = ctx;
  const { facts } = run;
  if (isAfter(facts.startedAt, now - policy.drift.warmUpMinutes * MINUTE)) return;
  const { driftCheckedAt } = inquiriesOf(ctx, run);
  const lastAt = driftCheckedAt[scope] ?? Math.max(mission?.armedAt ?? 0, facts.startedAt ?? 0);
  const newTurns = facts.activity.replies.times.filter((at) => at > lastAt).length;
  const isDue =
    newTurns >= policy.drift[`${scope}EveryTurns`] || now - lastAt >= policy.drift[`${scope}EveryMinutes`] * MINUTE;
  if (newTurns > 0 && isDue && inquire(ctx, { about: scope, sessionId: facts.id, spec })) driftCheckedAt[scope] = now;
}
