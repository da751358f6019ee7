import { isAfter, MINUTE, zoneName } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import { remark } from '../model/phase.ts';
import { watchedRunOf, watchedRuns } from '../model/run-state.ts';
import { isGone, isHeadless } from '../session/facts.ts';
import { splitHost } from '../session/host.ts';
import { BRIEFING_MARK, briefingText } from '../session/nudge-text.ts';
import { type RemedyContext, remediesOf } from './remedies.ts';

/**
 * Tells each interactive session that its owner may be away, and how to say that it has finished. It is told once for
 * each mission, and again after compaction. A headless one is not, as a script may read its output.
 */
export function briefSessions(ctx: RemedyContext): void {
  const { mission, policy, now } = ctx;
  for (const { sessionId, obstacle } of inputsOf(ctx, 'briefed')) {
    const run = watchedRunOf(ctx.runs, sessionId);
    const briefing = run && remediesOf(ctx, run).briefing;
    if (!briefing) continue;
    // It is tried all night, and one obstacle is worth one line.
    if (!obstacle || !briefing.hasFailed)
      remark(ctx, 'briefing', run, obstacle ? `could not be briefed: ${obstacle}` : 'briefed');
    briefing.hasFailed = obstacle !== null;
  }
  if (!mission || !ctx.mode.mayRemedy || !policy.nudge.enabled) return;
  for (const run of watchedRuns(ctx.runs)) {
    const { facts } = run;
    if (isHeadless(facts) || isGone(facts) || facts.isOutOfReach || !facts.hasTranscript) continue;
    const tried = remediesOf(ctx, run);
    const { at, hasFailed = false } = tried.briefing ?? {};
    const isDue =
      at === undefined ||
      (hasFailed ? now >= at + policy.graceMinutes * MINUTE : isAfter(facts.activity.compactedAt, at));
    if (!isDue) continue;
    tried.briefing = { at: Math.max(now, facts.activity.compactedAt ?? 0), hasFailed };
    const text = briefingText(
      `${ctx.clock(mission.expiresAt)} (${zoneName(policy.timeZone)})`,
      run.plan && mission.plan ? splitHost(mission.plan).own : undefined,
    );
    ctx.effects.push({
      type: 'brief',
      sessionId: facts.id,
      text: `${BRIEFING_MARK} ${text}`,
      until: mission.expiresAt,
    });
  }
}
