import { holds } from '../../base/paths.ts';
import { isAfter, MINUTE } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import { isInProjects } from '../model/mission-plan.ts';
import { notice } from '../model/notices.ts';
import type { Mission, Roll, RunState } from '../model/phases.ts';
import { watchedRunOf, watchedRuns } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import type { DriftScope } from '../session/findings.ts';
import { inquire, mayRemedy, remark } from './inquiries.ts';

/** A spec applies to the mission's folders, or else to the sessions whose folder holds it. */
export function specFor(mission: Mission, cwd: string): string | null {
  const { spec, projects = [], everyFolder } = mission;
  const isForProject = everyFolder ? isInProjects(mission, cwd) : projects.length > 0;
  return spec && (isForProject || (cwd !== '' && holds(cwd, spec))) ? spec : null;
}

/** Asks for a drift check of each session whose turn has come. */
export function checkDrift(draft: Draft<'mission'>, night: Roll): void {
  const { mission, policy, facts } = night;
  for (const { sessionId, findings } of inputsOf(night, 'drift-found')) {
    const session = watchedRunOf(night, sessionId);
    if (!session) continue;
    for (const { scope, kind, severity, summary } of findings) {
      remark(draft, night, 'drift', session, `${severity} drift (${kind}). ${summary}`);
      if (scope === 'direction' && severity === 'severe')
        notice(night, `${session.name}: has drifted far from the spec`, sessionId);
    }
  }
  if (!mission || !mayRemedy(night) || facts.isSpecUnusable) return;

  for (const session of watchedRuns(night)) {
    const spec = specFor(mission, session.facts.cwd);
    if (!spec && !policy.drift.enabled) continue;
    checkIfDue(draft, night, mission, session, 'execution', spec);
    // Only a judge can tell direction, and only against a spec.
    if (spec && policy.judge) checkIfDue(draft, night, mission, session, 'direction', spec);
  }
}

function checkIfDue(
  draft: Draft<'mission'>,
  night: Roll,
  mission: Mission,
  { member, facts }: RunState,
  scope: DriftScope,
  spec: string | null,
): void {
  const { now, policy } = night;
  if (!member || isAfter(facts.startedAt, now - policy.drift.warmUpMinutes * MINUTE)) return;
  const lastAt = member.driftCheckedAt[scope] ?? Math.max(mission.armedAt, facts.startedAt ?? 0);
  const newTurns = facts.activity.replies.times.filter((at) => at > lastAt).length;
  const isDue =
    newTurns >= policy.drift[`${scope}EveryTurns`] || now - lastAt >= policy.drift[`${scope}EveryMinutes`] * MINUTE;
  if (newTurns > 0 && isDue && inquire(draft, night, { about: scope, sessionId: facts.id, spec }))
    member.driftCheckedAt[scope] = now;
}
