import { inputsOf, type Pass } from './pass.ts';
import { backoff, MINUTE, SECOND } from './time.ts';

const USUAL_PERIOD = 5 * MINUTE;
/** ntfy.sh allows 250 messages a day, and pages need some of them. */
const BEATS_PER_SPAN = 140;
/** So that a check on a five-minute schedule never finds it just too early. */
const EARLY = 30 * SECOND;
const MISSED_BEATS = 3;

/** Keeps an alarm set off this machine for as long as a page could be owed, and takes it back afterwards. */
export function keepHeartbeat(pass: Pass): void {
  const { state, facts, mission, now } = pass;
  const beat = state.heartbeat;
  recordBeats(pass);
  if (!facts.heartbeat) return;

  const paging = mission?.paging;
  const wanted = paging ? 'beat' : 'stop';
  if (wanted === 'stop' && !beat.isSet) return;
  const purpose = `${wanted} ${mission?.startedAt} ${paging?.start} ${facts.heartbeat.identity}`;
  if (beat.purpose !== purpose) Object.assign(beat, { purpose, nextAt: now, failures: 0, error: null });
  // One at a time: a ping that overtook the stop would set the alarm again.
  if (beat.nextAt === null || now < beat.nextAt || now < (beat.busyUntil ?? 0)) return;

  beat.busyUntil = now + EARLY;
  if (!paging) {
    pass.effects.push({ type: 'heartbeat', deadlineInMs: null });
    return;
  }
  const { takesDeadline } = facts.heartbeat;
  const length = Math.min(paging.end - paging.start, 24 * 60 * MINUTE);
  const period = takesDeadline ? Math.max(USUAL_PERIOD, length / BEATS_PER_SPAN) : USUAL_PERIOD;
  // Arming sets the deadline, so a lid closed before the window opens is caught when it does.
  const deadline = Math.max(now + MISSED_BEATS * period, paging.start);
  beat.isSet = true;
  beat.nextAt = (takesDeadline ? deadline - (MISSED_BEATS - 1) * period : now + period) - EARLY;
  pass.effects.push({ type: 'heartbeat', deadlineInMs: deadline - now });
}

function recordBeats(pass: Pass): void {
  const beat = pass.state.heartbeat;
  for (const { stopped, result } of inputsOf(pass, 'heartbeat-sent')) {
    beat.busyUntil = null;
    if (stopped && (result.status === 'delivered' || result.status === 'failed')) beat.isSet = false;
    if (result.status === 'delivered') {
      Object.assign(beat, { failures: 0, error: null });
      continue;
    }
    if (beat.error !== result.detail) pass.events.push({ event: 'delivery', pager: 'heartbeat', ...result });
    beat.error = result.detail;
    beat.failures += 1;
    // An old ntfy server would turn every further beat into a false alarm, so it is left for the night.
    const retryAfter = result.status === 'retry' ? (result.retryAfterMs ?? 0) : 0;
    beat.nextAt = result.status === 'declined' ? null : pass.now + Math.max(backoff(beat.failures), retryAfter);
  }
}
