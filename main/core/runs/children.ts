import { groupBy } from '../../base/lists.ts';
import { HOUR, latest, SECOND } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Frozen } from '../model/frozen.ts';
import type { Run, SavedRun } from '../model/run.ts';
import type { Interval } from '../session/activity.ts';
import { activitiesOf, isGone, isHeadless, lastEvent, repositoryOf, type SessionFacts } from '../session/facts.ts';
import { isService } from '../session/findings.ts';
import { onHost } from '../session/host.ts';
import { startOf } from './succession.ts';

// A session that another agent started and waits for is part of that agent's work, and no run of its own.

const IDS_KEPT = 256;
/** The records of two clients are not in step to the second. */
const SLACK = 30 * SECOND;

/** Each session that has children, with them. */
export function findChildren(sessions: SessionFacts[], { saved }: Context): Map<SessionFacts, SessionFacts[]> {
  const found = new Map<SessionFacts, SessionFacts[]>();
  const known = new Map(
    saved.runs.flatMap(({ sessionId, children }) => (children ? [[sessionId, children] as const] : [])),
  );
  const parents = sessions.filter((session) => known.has(session.id) || waitsOf(session).length > 0);
  if (parents.length === 0) return found;

  const byRepository = groupBy(parents, (session) => onHost(session.hostId, repositoryOf(session)));
  const byId = new Map(parents.map((session) => [session.id, session]));
  // Rounds of a loop, and sessions that were found to be nobody's while their process could be seen.
  const runIds = new Set(
    saved.runs.flatMap(({ sessionId, past, seen }) => (past || seen?.client ? [sessionId, ...(past?.ids ?? [])] : [])),
  );
  const loopsAtWork = new Map<string, number>();
  for (const session of sessions.toSorted((a, b) => startOf(a) - startOf(b))) {
    const { id, client, activity } = session;
    const place = onHost(session.hostId, repositoryOf(session));
    const loop = `${place} ${activity.firstPromptId}`;
    const isRound = runIds.has(id) || (loopsAtWork.get(loop) ?? -Infinity) > startOf(session) - HOUR;
    const mayBeChild = (client?.startedBy === undefined || activity.isServed) && isHeadless(session) && !isRound;
    const nearby = (byRepository.get(place) ?? []).filter(
      (other) => startOf(other) < startOf(session) && other.id !== id,
    );
    const named = byId.get(client?.startedBy ?? '') ?? parents.find((other) => known.get(other.id)?.ids.includes(id));
    const parent = (named ? [named] : mayBeChild ? nearby : []).findLast(
      (other) => other !== session && isAwaited(session, other, known.get(other.id)),
    );
    if (parent) found.set(parent, [...(found.get(parent) ?? []), session]);
    else if (isHeadless(session)) loopsAtWork.set(loop, lastEvent(session) ?? startOf(session));
  }
  return found;
}

/** The session with its children, and theirs, as subagents. */
export function withChildren(session: SessionFacts, children: SessionFacts[]): SessionFacts {
  // A child that has died must not look like a turn that is still under way.
  const subagents = children.flatMap((child) =>
    [child, ...child.subagents].map(({ id, activity }) => ({
      id,
      activity: isGone(child) ? { ...activity, turn: 'ended' as const } : activity,
    })),
  );
  return children.length > 0 ? { ...session, subagents: [...session.subagents, ...subagents] } : session;
}

export function descendantsOf(session: SessionFacts, children: Map<SessionFacts, SessionFacts[]>): SessionFacts[] {
  const all = new Set(children.get(session));
  for (const child of all) for (const next of children.get(child) ?? []) if (next !== session) all.add(next);
  return [...all];
}

export function childrenToSave({ children, childSessions }: Run): SavedRun['children'] {
  if (childSessions.length === 0) return children;
  const ids = [...new Set([...(children?.ids ?? []), ...childSessions.map(({ id }) => id)])];
  const dropped = childSessions.filter(({ id }) => ids.indexOf(id) < ids.length - IDS_KEPT);
  return { ids: ids.slice(-IDS_KEPT), unlistedUntil: latest(children?.unlistedUntil, ...dropped.map(lastEvent)) ?? 0 };
}

/** Whether the parent waited for it from its start to its end, in a call or as background work. */
function isAwaited(
  child: SessionFacts,
  parent: SessionFacts,
  known: Frozen<SavedRun['children']> | undefined,
): boolean {
  const [from, to] = [startOf(child), lastEvent(child) ?? startOf(child)];
  const waits = waitsOf(parent);
  // A known child that ended before the oldest wait stays a child, as the parent keeps only its latest waits.
  const isLongOver = to < Math.min(...waits.map((wait) => wait.from)) && child.activity.turn !== 'open';
  if (known && (to <= known.unlistedUntil || (isLongOver && known.ids.includes(child.id)))) return true;
  const isAtWork = child.client?.liveness === 'alive' && child.activity.turn === 'open';
  return waits.some(
    (wait) => wait.from - SLACK <= from && from <= wait.to && (isAtWork ? wait.to === Infinity : to <= wait.to + SLACK),
  );
}

function waitsOf(session: SessionFacts): Interval[] {
  const openUntil = isGone(session) ? (lastEvent(session) ?? 0) : Infinity;
  return activitiesOf(session).flatMap(({ waits, calls, tasks }) => [
    ...waits,
    ...[...calls.filter(({ asks }) => !asks), ...tasks.filter(({ command }) => !isService(command))].map(
      ({ startedAt }) => ({ from: startedAt, to: openUntil }),
    ),
  ]);
}
