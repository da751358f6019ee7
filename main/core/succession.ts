import { isGone, lastEvent, type SessionFacts } from './session.ts';
import type { Member } from './state.ts';
import { latest } from './time.ts';

/**
 * Who took whose place: a session that starts in a folder after another there is gone, as in a `claude -p` loop or
 * after `/clear`. Each takes the place of one only, so that a restart cannot hide a second crash.
 * Maps a session's id to that of the one it replaced.
 */
export function findPredecessors(sessions: SessionFacts[], members: Record<string, Member>): Map<string, string> {
  const predecessors = new Map<string, string>();
  const vacated = sessions
    .filter((session) => session.cwd !== '' && isGone(session))
    .map((session) => ({
      session,
      endedAt: latest(lastEvent(session) ?? session.client?.statusAt, members[session.id]?.aliveAt) ?? 0,
    }))
    .sort((a, b) => b.endedAt - a.endedAt);

  for (const next of inOrderOfStart(sessions)) {
    const { startedAt } = next;
    if (startedAt === null) continue;
    const index = vacated.findIndex(
      ({ session, endedAt }) =>
        session.cwd === next.cwd && endedAt <= startedAt && (session.startedAt ?? 0) < startedAt,
    );
    const [place] = index < 0 ? [] : vacated.splice(index, 1);
    if (place) predecessors.set(next.id, place.session.id);
  }
  return predecessors;
}

export function inOrderOfStart(sessions: SessionFacts[]): SessionFacts[] {
  return sessions.toSorted((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0) || (a.id < b.id ? -1 : 1));
}
