import { notice } from './messages.ts';
import { inputsOf, type Pass, watchedSessions } from './pass.ts';
import { describeStatus } from './reasons.ts';
import { sessionName } from './session.ts';
import { hasEndedCleanly } from './status.ts';
import { MINUTE } from './time.ts';

/** What is worth knowing but is no fault: a clean stop, a limit that will be waited out, the sum of a night. */
export function noticeQuietStops(pass: Pass): void {
  const { policy, now } = pass;
  for (const { text } of inputsOf(pass, 'summary')) notice(pass, text);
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
