// A scheduled check starts with no memory. When a root hangs or is away, the mission's sessions there must neither
// drop out of it nor seem never to have worked, so they age from what the state says was last seen of them.
// So does one in trouble whose transcript is deleted, since that mends nothing.
import { emptyActivity } from './activity.ts';
import type { Pass, Watched } from './pass.ts';
import { lastEvent, lastProgress, type SessionFacts } from './session.ts';
import { isAfter, toTheMinute } from './time.ts';

const NO_FACTS = { title: null, startedAt: null, subagents: [], client: null, dialog: null, outputAt: null };

/** The sessions in sight, and a stand-in for each watched one whose transcript has gone from it. */
export function withUnseen({ facts, mission, state }: Pass): SessionFacts[] {
  if (!mission) return facts.sessions;
  const sessions = new Map(facts.sessions.map((session) => [session.id, session]));
  for (const [id, member] of Object.entries(state.mission?.members ?? {})) {
    const { lastSeen } = member;
    if (!lastSeen || hasRecords(sessions.get(id))) continue;
    const mayBeThere = facts.isPartial || sessions.get(id)?.client?.liveness === 'alive';
    if (!mayBeThere && facts.sessions.some((session) => worksInPlaceOf(session, lastSeen))) member.lastSeen = null;
    else if (facts.isPartial || lastSeen.concern)
      sessions.set(id, { ...NO_FACTS, id, cwd: lastSeen.cwd, activity: emptyActivity(), isOutOfReach: true });
  }
  return [...sessions.values()];
}

export function ageLastSeen({ state, now }: Pass, watched: Watched): void {
  const lastSeen = state.mission?.members[watched.facts.id]?.lastSeen;
  if (!lastSeen || !isStandIn(watched.facts)) return;
  const { key, progressAt, status, concern } = lastSeen;
  const isMidTurn = status.state === 'working' || status.state === 'retrying';
  const hasStalled = isMidTurn && !isAfter(status.trouble?.dueAt ?? Infinity, now);
  watched.key = key;
  watched.progressAt = progressAt;
  watched.status = hasStalled ? { ...status, state: 'stalled', cause: 'unknown' } : { ...status };
  watched.concern = concern && { ...concern };
}

export function noteLastSeen({ facts: { runner }, now }: Pass, watched: Watched): void {
  const { facts, member, role, key, progressAt, status, concern } = watched;
  if (!member) return;
  if (role !== 'watched' && !isStandIn(facts)) member.lastSeen = null;
  // A running engine would otherwise save at every record.
  const isFresh =
    runner.checkPhase === null &&
    member.lastSeen?.at === toTheMinute(now) &&
    member.lastSeen.status.state === status.state;
  if (role !== 'watched' || isFresh || !hasRecords(facts)) return;
  member.lastSeen = structuredClone({ at: toTheMinute(now), cwd: facts.cwd, key, progressAt, status, concern });
}

function worksInPlaceOf(session: SessionFacts, lastSeen: { cwd: string; at: number }): boolean {
  return session.cwd === lastSeen.cwd && isAfter(session.startedAt, lastSeen.at) && lastProgress(session) !== null;
}

function hasRecords(session: SessionFacts | undefined): boolean {
  return session !== undefined && lastEvent(session) !== null;
}

function isStandIn(session: SessionFacts): boolean {
  return session.isOutOfReach === true && !hasRecords(session);
}
