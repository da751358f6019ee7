import { compose, notice, tellPagers } from './messages.ts';
import { type Concern, type Mission, type Pass, type Watched, watchedSessions } from './pass.ts';
import { findSilence, missionProgress, SILENCE } from './silence.ts';
import { type Fault, newFault, type State } from './state.ts';
import { isAfter, latest, MINUTE } from './time.ts';

export function openFaults(state: State): Fault[] {
  return state.faults.filter(({ endedAt }) => endedAt === null);
}

/** The faults among `keys` that nobody has answered. */
export function ringingFaults(state: State, keys: string[]): Fault[] {
  return openFaults(state).filter((fault) => keys.includes(fault.key) && fault.acknowledgedAt === null);
}

/** When its grace is over. The window, snoozes and re-page times come on top. */
export function dueTime(fault: Fault): number {
  return Math.max(fault.dueAt, fault.notBefore ?? 0);
}

/** Opens, updates and ends faults to match what the sessions show. `previousPassAt` dates an end that we did not see. */
export function trackFaults(pass: Pass, previousPassAt: number | null): void {
  const { state, mission, policy, now } = pass;
  const concerns = mission ? gatherConcerns(pass, mission) : new Map<string, Concern>();

  for (const fault of openFaults(state)) {
    const concern = concerns.get(fault.key);
    const hasNewRecord = stampOf(pass, fault) !== fault.progressStamp;
    const hasProgressed =
      hasNewRecord && isAfter(concern ? concern.progressAt : progressFor(pass, fault), fault.progressAt);
    // With the clock set back, a stall or a missed reset only seems not to have happened yet.
    if (mission && !hasNewRecord && fault.acknowledgedAt !== null && isAfter(state.clockInDoubtUntil, now)) continue;
    if (hasProgressed || !concern) endFault(pass, fault, hasProgressed, concern ? (previousPassAt ?? now) : now);
  }
  state.faults = state.faults.filter(({ endedAt, relapsesUntil }) => endedAt === null || isAfter(relapsesUntil, now));
  if (!mission) return;

  for (const [key, concern] of concerns) {
    const known = state.faults.find((fault) => fault.key === key);
    const fault = known ?? newFault({ ...concern, key });
    if (!known) state.faults.push(fault);
    if (known?.endedAt !== null) beginFault(pass, fault, concern, previousPassAt);
    const { sessionId, kind, reason, progressAt } = concern;
    // Whoever has just armed is awake: they get the notice, and time to act on it.
    const dueAt = Math.max(concern.dueAt, mission.armedAt + (kind === SILENCE ? 0 : policy.graceMinutes * MINUTE));
    Object.assign(fault, { sessionId, kind, reason, progressAt, dueAt });
    fault.progressStamp = stampOf(pass, fault);

    if (!fault.hadGapGrace && isAfter(state.gapGraceUntil, now)) {
      fault.hadGapGrace = true;
      fault.notBefore = latest(fault.notBefore, state.gapGraceUntil);
    }
  }
}

function gatherConcerns(pass: Pass, mission: Mission): Map<string, Concern> {
  const concerns = new Map<string, Concern>();
  for (const { key, concern } of watchedSessions(pass)) {
    if (concern) concerns.set(key, concern);
  }
  const silence = findSilence(pass, mission);
  if (silence) concerns.set(silence.key, silence.concern);
  return concerns;
}

function progressFor(pass: Pass, fault: Fault): number | null {
  if (!pass.mission) return null;
  return fault.kind === SILENCE
    ? missionProgress(pass)
    : latest(...sessionsOf(pass, fault).map(({ progressAt }) => progressAt));
}

function stampOf(pass: Pass, fault: Fault): number {
  const activities = sessionsOf(pass, fault).flatMap(({ facts }) => [facts, ...facts.subagents]);
  return activities.reduce((sum, { activity }) => sum + activity.progressStamp, 0);
}

function sessionsOf({ sessions }: Pass, fault: Fault): Watched[] {
  return sessions.filter(({ key, role }) => (fault.kind === SILENCE ? role !== 'outside' : key === fault.key));
}

/** Opens a new fault, or an ended one again with its count and its next page time. */
function beginFault(pass: Pass, fault: Fault, concern: Concern, previousPassAt: number | null): void {
  const grace = pass.policy.graceMinutes * MINUTE;
  // One prompt for permission after another, each answered in time, is not news each time.
  const isOldNews =
    fault.endedAt !== null && fault.kind === concern.kind && (fault.pagesSent === 0 || fault.acknowledgedAt !== null);
  // A crash leaves no time of its own, but the process was still there at the last look.
  const notBefore = concern.kind === 'crashed' && previousPassAt !== null ? previousPassAt + grace : null;
  // Nudges that bought a good spell of work were not in vain.
  if (pass.now - (fault.endedAt ?? pass.now) >= pass.policy.stallMinutes * MINUTE)
    Object.assign(fault.nudges, { tries: 0, delivered: 0 });
  Object.assign(fault, concern, { endedAt: null, hadGapGrace: false, notBefore });
  pass.events.push({ event: 'fault', id: concern.sessionId, reason: concern.reason });

  const isPastGrace = dueTime(fault) <= pass.now && !isAfter(pass.state.gapGraceUntil, pass.now);
  const isJustArmed = pass.now - (pass.mission?.armedAt ?? 0) < grace;
  const pagesAtOnce = isPastGrace && !isJustArmed && pass.inWindow && pass.state.snoozedUntil === null;
  if (!pagesAtOnce && !isOldNews) notice(pass, concern.reason, concern.sessionId);
}

function endFault(pass: Pass, fault: Fault, hasProgressed: boolean, endedAt: number): void {
  fault.endedAt = endedAt;
  fault.owedPage = false;
  const page = pass.state.pages.findLast(({ faultKeys, at }) => faultKeys.includes(fault.key) && at >= fault.since);
  // A hiccup that never came due must not keep a used-up count alive all night.
  if (page || fault.pagesSent === 0 || dueTime(fault) <= pass.now)
    fault.relapsesUntil = endedAt + pass.policy.repageMinutes * MINUTE;
  // An editor that saves the marker by replacing it must not undo an acknowledgement.
  if (pass.mission) fault.acknowledgedAt = null;

  const kind = hasProgressed ? 'recovered' : 'unresolved';
  pass.events.push({ event: kind, id: fault.sessionId, reason: fault.reason });
  fault.nudges.obstacle = null;
  if (!page) return;

  const reason = hasProgressed ? `Working again. It was: ${fault.reason}` : `No longer paging for: ${fault.reason}`;
  if (hasProgressed) pass.effects.push({ type: 'notify', text: reason });
  tellPagers(pass, { ...compose(pass, kind, reason, [fault.sessionId]), incidentId: page.alarmId });
}
