import { notice } from './messages.ts';
import { type Pass, watchedSessions } from './pass.ts';
import { describeStatus } from './reasons.ts';
import { sessionName } from './session.ts';
import { hasEndedCleanly } from './status.ts';
import { MINUTE } from './time.ts';

/** States that are worth knowing of but are no fault: a clean stop, and a limit that will be waited out. */
export function noticeQuietStops(pass: Pass): void {
  const { policy, now } = pass;
  if (!pass.mission) return;
  for (const { facts, status, member, hasWorked, concern, progressAt } of watchedSessions(pass)) {
    if (!member || concern) continue;
    const hasStood = now >= (status.since ?? now) + policy.graceMinutes * MINUTE;
    const isStop = hasEndedCleanly(status) && hasWorked && hasStood;
    const subject = status.state === 'limited' ? `limit ${status.untilAt}` : isStop ? `stop ${progressAt}` : null;
    if (subject === null || subject === member.noticed) continue;
    member.noticed = subject;
    notice(pass, `${sessionName(facts)}: ${describeStatus(status, policy.timeZone, now)}`, facts.id);
  }
}
