import type { DriftScope } from './findings.ts';
import { holds } from './folders.ts';
import { inquire, mayRemedy, remark, watchedNamed } from './judging.ts';
import { notice } from './messages.ts';
import { inputsOf, type Mission, type Pass, type Watched, watchedSessions } from './pass.ts';
import { sessionName } from './session.ts';
import { isAfter, MINUTE } from './time.ts';

/** A spec applies to the mission's folders, or else to the sessions whose folder holds it. */
export function specFor({ spec, projects = [] }: Mission, cwd: string): string | null {
  return spec && (projects.length > 0 || (cwd !== '' && holds(cwd, spec))) ? spec : null;
}

/** Asks for a drift check of each session whose turn has come. */
export function checkDrift(pass: Pass): void {
  const { mission, policy, facts } = pass;
  for (const { sessionId, findings } of inputsOf(pass, 'drift-found')) {
    const session = watchedNamed(pass, sessionId);
    if (!session) continue;
    for (const { scope, kind, severity, summary } of findings) {
      remark(pass, 'drift', session, `${severity} drift (${kind}). ${summary}`);
      if (scope === 'direction' && severity === 'severe')
        notice(pass, `${sessionName(session.facts)}: has drifted far from the spec`, sessionId);
    }
  }
  if (!mission || !mayRemedy(pass) || facts.isSpecUnusable) return;

  for (const session of watchedSessions(pass)) {
    const spec = specFor(mission, session.facts.cwd);
    if (!spec && !policy.drift.enabled) continue;
    checkIfDue(pass, mission, session, 'execution', spec);
    // Only a judge can tell direction, and only against a spec.
    if (spec && policy.judge) checkIfDue(pass, mission, session, 'direction', spec);
  }
}

function checkIfDue(
  pass: Pass,
  mission: Mission,
  { member, facts }: Watched,
  scope: DriftScope,
  spec: string | null,
): void {
  const { now, policy } = pass;
  if (!member || isAfter(facts.startedAt, now - policy.drift.warmUpMinutes * MINUTE)) return;
  const lastAt = member.driftCheckedAt[scope] ?? Math.max(mission.armedAt, facts.startedAt ?? 0);
  const newTurns = facts.activity.replies.times.filter((at) => at > lastAt).length;
  const isDue =
    newTurns >= policy.drift[`${scope}EveryTurns`] || now - lastAt >= policy.drift[`${scope}EveryMinutes`] * MINUTE;
  if (newTurns > 0 && isDue && inquire(pass, { about: scope, sessionId: facts.id, spec }))
    member.driftCheckedAt[scope] = now;
}
