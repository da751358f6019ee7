import { MINUTE } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import { causeOfEnding, causeOfStatus } from '../model/fault-cause.ts';
import { notice, noticeWithDetails } from '../model/notices.ts';
import { accountOf, type Roll, watchedRuns } from '../model/phases.ts';
import { hasKnownEnding } from '../session/ending.ts';
import { hasEndedCleanly } from '../session/status.ts';
import { reasonOf } from './describe.ts';

/** What is worth knowing but is no fault: a clean stop, a limit that will be waited out, the sum of a night. */
export function noticeQuietStops(night: Roll): void {
  const { policy, now } = night;
  for (const { text, details } of inputsOf(night, 'summary')) noticeWithDetails(night, text, details);
  if (!night.mission) return;
  for (const run of watchedRuns(night)) {
    const { facts, status, ended, member, hasWorked, pendingFault, progressAt, mayGoOnUntil } = run;
    if (!member || pendingFault) continue;
    const hasStood = now >= Math.max((status.since ?? now) + policy.graceMinutes * MINUTE, mayGoOnUntil ?? 0);
    const isStop = (hasEndedCleanly(status) || ended !== null) && hasWorked && hasStood;
    const subject = status.state === 'limited' ? `limit ${status.untilAt}` : isStop ? `stop ${progressAt}` : null;
    if (subject === null || subject === member.noticed) continue;
    member.noticed = subject;
    const why = hasKnownEnding(ended) ? causeOfEnding(ended) : causeOfStatus(status);
    notice(night, (clock) => reasonOf([accountOf(run, why)], clock), facts.id);
  }
}
