import { holds } from './folders.ts';
import { ageLastSeen, noteLastSeen, withUnseen } from './last-seen.ts';
import { dismissMission } from './mission.ts';
import { type Concern, inputsOf, type Mission, type Pass, type Watched } from './pass.ts';
import { describeStatus, isInTrouble } from './reasons.ts';
import { lastEvent, lastProgress, type SessionFacts, sessionName } from './session.ts';
import { type Member, newMember } from './state.ts';
import { hasEndedCleanly, type Status, statusOf } from './status.ts';
import { findPredecessors, inOrderOfStart } from './succession.ts';
import { isAfter, latest, MINUTE, toTheMinute, utcText } from './time.ts';

/** Gives every session its status, and its part in the mission. */
export function takeRoll(pass: Pass): void {
  const { facts, policy, mission, now } = pass;
  const context = { policy, now, tonightEndsAt: mission?.paging?.end ?? mission?.expiresAt ?? Infinity };
  const predecessors = mission
    ? findPredecessors(facts.sessions, pass.state.mission?.members ?? {})
    : new Map<string, string>();
  const roll = new Map<string, Watched>();

  for (const session of inOrderOfStart(withUnseen(pass))) {
    const watched: Watched = {
      facts: session,
      status: statusOf(session, { ...context, waitedAt: pass.state.mission?.members[session.id]?.waitedAt }),
      member: null,
      role: 'outside',
      key: session.id,
      progressAt: lastProgress(session),
      hasWorked: false,
      concern: null,
    };
    ageLastSeen(pass, watched);
    if (mission) enrol(pass, mission, watched, roll.get(predecessors.get(session.id) ?? ''));
    roll.set(session.id, watched);
  }
  pass.sessions = [...roll.values()];
  for (const session of pass.sessions) {
    logChange(pass, session);
    noteLastSeen(pass, session);
  }
}

export function areAllFinished({ sessions }: Pass): boolean {
  const workers = sessions.filter(({ role, hasWorked }) => role === 'finished' || (role === 'watched' && hasWorked));
  return workers.length > 0 && workers.every(({ role }) => role === 'finished');
}

/** Background work may yet wake a session that only the judge called finished, so the mission waits for it. */
export function disarmWhenAllFinished(pass: Pass): void {
  const mayWake = ({ role, member, status }: Watched): boolean =>
    role === 'finished' && member?.triage?.verdict === 'DONE' && status.cause === 'background';
  if (areAllFinished(pass) && !pass.sessions.some(mayWake)) dismissMission(pass, 'finished');
}

export function isInScope(session: SessionFacts, { projects = [], sessions = [] }: Mission): boolean {
  if (projects.length === 0 && sessions.length === 0) return true;
  return sessions.includes(session.id) || projects.some((project) => holds(project, session.cwd));
}

function enrol(pass: Pass, mission: Mission, watched: Watched, predecessor: Watched | undefined): void {
  const { facts: session, status } = watched;
  const members = pass.state.mission?.members ?? {};
  const replaced = predecessor?.member && predecessor.role !== 'left-out' ? predecessor : undefined;
  if (!replaced && !isInScope(session, mission)) return;

  const isActive = !isAfter(mission.armedAt, latest(session.activity.promptAt, watched.progressAt));
  const isStillAlive = session.client?.liveness === 'alive' && session.client.startedAt <= mission.armedAt;
  // It may have died before the first look, but it lived to write an error.
  const wasAlive = isStillAlive || isAfter(lastEvent(session), mission.armedAt);
  const known = Object.hasOwn(members, session.id) ? members[session.id] : undefined;
  if (!known && !replaced && !isActive && !wasAlive) return;

  const member = known ?? { ...newMember(), noticed: replaced?.member?.noticed ?? '' };
  members[session.id] = member;
  obeyOrders(pass, mission, session, member);
  if (status.state === 'waiting') member.waitedAt = status.since;
  if (session.client?.liveness === 'alive') member.aliveAt = toTheMinute(pass.now);
  watched.member = member;
  watched.role = member.leftOutAt !== null ? 'left-out' : member.finishedAt !== null ? 'finished' : 'watched';
  watched.hasWorked = isActive || !(hasEndedCleanly(status) || status.cause === 'dialog');
  watched.concern ??= concernOf(pass, session, status) ?? unresumed(pass, mission, watched);
  if (replaced) takePlaceOf(replaced, watched, pass.now);
}

function obeyOrders(pass: Pass, mission: Mission, session: SessionFacts, member: Member): void {
  const isForIt = ({ sessionId, at }: { sessionId: string | null; at: number }): boolean =>
    sessionId === session.id && at >= mission.armedAt;
  for (const { at } of inputsOf(pass, 'done').filter(isForIt)) {
    member.finishedAt = at;
    member.triage = null;
    pass.events.push({ event: 'finished', id: session.id });
  }
  for (const { at, leftOut } of inputsOf(pass, 'leave-out').filter(isForIt)) {
    member.leftOutAt = leftOut ? at : null;
    pass.events.push({ event: leftOut ? 'left-out' : 'taken-back', id: session.id });
  }
  // An agent that runs `done` still has its turn to end. A judge's word holds only for the stop that it saw.
  const { promptAt, lastEventAt } = session.activity;
  const resumedAt = member.triage?.verdict === 'DONE' ? lastEventAt : promptAt;
  if (member.finishedAt === null || !isAfter(resumedAt, member.finishedAt)) return;
  member.finishedAt = null;
  pass.events.push({ event: 'taken-back', id: session.id });
}

function concernOf({ policy, now }: Pass, session: SessionFacts, status: Status): Concern | null {
  if (!status.trouble || !isInTrouble(status, now)) return null;
  const reason = `${sessionName(session)}: ${describeStatus(status, policy.timeZone, now)}`;
  return { ...status.trouble, sessionId: session.id, kind: status.state, reason };
}

/** `--resume` after a crash gives a live, idle process, but the work that was cut off stays undone. */
function unresumed({ policy }: Pass, mission: Mission, { facts: session, progressAt }: Watched): Concern | null {
  const { turn, lastEventAt: since } = session.activity;
  if (turn !== 'open' || since === null || since < mission.armedAt || !isAfter(session.client?.startedAt, since)) {
    return null;
  }
  const reason = `${sessionName(session)}: restarted mid-turn and not continued`;
  const dueAt = since + policy.graceMinutes * MINUTE;
  return { since, dueAt, progressAt, sessionId: session.id, kind: 'crashed', reason };
}

function takePlaceOf(replaced: Watched, successor: Watched, now: number): void {
  const inherited = replaced.role === 'watched' && successor.progressAt === null ? replaced.concern : null;
  const own = successor.concern;
  if (inherited) {
    // Restarting is not progress: the earliest deadline stands. A limit's successor may know of a reset, though.
    const waitsForReset = isAfter(successor.status.expectedBackAt, now);
    const dueAt = Math.min(inherited.dueAt, own?.dueAt ?? Infinity);
    const joined = { ...(own ?? inherited), since: inherited.since, dueAt, sessionId: successor.facts.id };
    successor.concern = waitsForReset ? own : joined;
  }
  if (successor.progressAt === null && !own) successor.status.expectedBackAt ??= replaced.status.expectedBackAt;
  successor.key = replaced.key;
  successor.progressAt = latest(successor.progressAt, replaced.progressAt);
  successor.hasWorked ||= replaced.role === 'watched' && replaced.hasWorked;
  if (successor.concern) successor.concern.progressAt = latest(successor.concern.progressAt, replaced.progressAt);
  if (replaced.role === 'watched') replaced.role = 'superseded';
}

function logChange({ events }: Pass, { facts: session, status, member, role, key }: Watched): void {
  const summary = role === 'superseded' ? role : `${status.state}/${status.cause}`;
  if (!member || member.logged === summary) return;
  member.logged = summary;
  const { id } = session;
  const { state, cause } = status;
  events.push(
    role === 'superseded'
      ? { event: role, id }
      : {
          event: 'session',
          id,
          lane: key,
          folder: sessionName(session),
          state,
          cause,
          sinceUtc: utcText(status.since),
        },
  );
}
