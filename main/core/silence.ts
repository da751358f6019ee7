import { type Concern, type Mission, type Pass, type Watched, watchedSessions } from './pass.ts';
import { describeStatus } from './reasons.ts';
import { areAllFinished, isInScope } from './roster.ts';
import { isGone, sessionName } from './session.ts';
import { hasEndedCleanly } from './status.ts';
import { countText } from './text.ts';
import { clockText, isAfter, latest, MINUTE, toTheMinute } from './time.ts';

const MISSION_KEY = 'mission';
export const SILENCE = 'silence';

/** The last progress that counts for the mission, or in any session when nothing is armed. */
export function missionProgress({ mission, sessions }: Pick<Pass, 'mission' | 'sessions'>): number | null {
  if (!mission) return latest(...sessions.map(({ progressAt }) => progressAt));
  const members = sessions.filter(({ role }) => role !== 'outside');
  // An older client has no registry, so one that was quiet at arming may well be alive.
  const counted =
    members.length > 0
      ? members.filter(({ role }) => role !== 'left-out')
      : sessions.filter(({ facts }) => isInScope(facts, mission) && !isGone(facts));
  return latest(...counted.map(({ progressAt }) => progressAt));
}

/**
 * The floor under every other rule. The silence is laid at the door of the session that worked last, so that an
 * outage which is also that session's fault stays one fault, with one count and one acknowledgement.
 */
export function findSilence(pass: Pass, mission: Mission): { key: string; concern: Concern } | null {
  const { now } = pass;
  const watched = watchedSessions(pass);
  const progressAt = missionProgress(pass);
  const dueAt = silenceDueAt(pass, mission, progressAt);
  const expected = watched.find(({ status }) => isAfter(status.expectedBackAt, now));
  if (expected) pass.state.expectingAt = toTheMinute(now);
  if (now < dueAt) return null;

  const last = whoseSilence(watched, mission, now);
  if (last?.concern && last.concern.dueAt <= now) return null;
  pass.silenceHold = holdOn(pass, mission, expected, last);
  if (pass.silenceHold) return null;

  const what = describeSilence(pass, mission, progressAt);
  const processes = countText(pass.facts.liveProcesses, 'live Claude process', 'live Claude processes');
  const reason = `${watched.length === 1 && last ? sessionName(last.facts) : 'Claude'}: ${what} (${processes})`;
  const sessionId = last?.facts.id ?? null;
  return {
    key: last?.key ?? MISSION_KEY,
    concern: { since: dueAt, dueAt, progressAt, sessionId, kind: SILENCE, reason },
  };
}

function describeSilence(pass: Pass, mission: Mission, progressAt: number | null): string {
  const clock = (time: number): string => clockText(time, pass.now, pass.policy.timeZone);
  if (progressAt !== null) return `no progress since ${clock(progressAt)}`;
  const isAllLeftOut = watchedSessions(pass).length === 0 && pass.sessions.some(({ role }) => role === 'left-out');
  return isAllLeftOut
    ? 'every session has been left out'
    : `no session activity since arming at ${clock(mission.armedAt)}`;
}

function silenceDueAt({ sessions, policy }: Pass, mission: Mission, progressAt: number | null): number {
  // Arming, leaving a session out and the very first prompt each show that someone is there.
  const attendedAt = latest(
    ...sessions.map(({ member }) => member?.leftOutAt),
    ...sessions.map(({ role, facts }) =>
      progressAt === null && role === 'watched' && !isGone(facts) ? facts.activity.firstPromptSinceProgress?.at : null,
    ),
  );
  const earliest = Math.max(mission.armedAt, attendedAt ?? 0) + policy.stallMinutes * MINUTE;
  return Math.max(earliest, progressAt === null ? 0 : progressAt + policy.inactivityThresholdMinutes * MINUTE);
}

function whoseSilence(watched: Watched[], mission: Mission, now: number): Watched | undefined {
  const latestOf = (sessions: Watched[]): Watched | undefined =>
    sessions.reduce<Watched | undefined>((best, next) => (outranks(next, best) ? next : best), undefined);
  const last = latestOf(watched);
  if (!last?.concern || last.concern.dueAt > now) return last;
  // Another session's fault does not explain why one that was waiting for something never woke.
  const sleepers = watched.filter(
    ({ status, concern, progressAt }) =>
      status.state === 'sleeping' && !concern && isAfter(progressAt, mission.armedAt),
  );
  return latestOf(sleepers) ?? last;
}

function outranks(session: Watched, other: Watched | undefined): boolean {
  if (!other || isAfter(session.progressAt, other.progressAt)) return true;
  return session.progressAt === other.progressAt && session.concern !== null && other.concern === null;
}

function holdOn(pass: Pass, mission: Mission, expected: Watched | undefined, last: Watched | undefined): string | null {
  const { policy, state, now } = pass;
  if (expected) return `${sessionName(expected.facts)}: ${describeStatus(expected.status, policy.timeZone, now)}`;
  // Its files do not all change in the same instant as it wakes.
  if (state.expectingAt !== null && now < state.expectingAt + policy.graceMinutes * MINUTE)
    return 'a session was just due back';

  if (areAllFinished(pass)) return 'the work is finished, but for what runs in the background';

  const mayRest = (mission.whenIdle ?? policy.whenIdle) === 'notify' && last !== undefined && last.progressAt !== null;
  const allEnded = watchedSessions(pass).every(({ status, concern }) => hasEndedCleanly(status) || concern !== null);
  return mayRest && allEnded ? 'the sessions ended cleanly, and whenIdle is "notify"' : null;
}
