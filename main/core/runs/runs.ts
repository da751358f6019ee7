import { errorText } from '../../base/text.ts';
import { isAfter, toTheMinute } from '../../base/time.ts';
import type { Facts } from '../model/context.ts';
import type { Looked, RunState, RunSummary, Traced } from '../model/phases.ts';
import type { Run, SavedRun } from '../model/run.ts';
import type { Draft, State } from '../model/state.ts';
import { emptyActivity } from '../session/activity.ts';
import { type Client, lastEvent, type SessionFacts, sessionName } from '../session/facts.ts';
import { statusOf, UNKNOWN_STATUS } from '../session/status.ts';
import { withCommands } from './commands.ts';
import { deadClient, recall, remember, startedAsBefore, waitingClient } from './last-seen.ts';
import { withinLimit } from './limit.ts';
import { joinSuccessors } from './succession.ts';
import { isInPast, pastBefore, summaryOfRun } from './summary.ts';

/** Sorts the sessions into runs, and gives each run its status. */
export function findRuns(draft: Draft, looked: Looked): Traced {
  const inSight = new Map(
    withCommands(sessionsAsKnown(draft, looked.facts), looked).map((session) => [session.id, session]),
  );
  const known = (draft.runs as SavedRun[]).flatMap((saved) => {
    const session = inSight.get(saved.sessionId);
    inSight.delete(saved.sessionId);
    const { key, seen, aliveAt, past } = saved;
    return session
      ? [{ key, session: seen ? startedAsBefore(session, seen) : session, earlier: [], seen, aliveAt, past }]
      : [];
  });

  const fresh: Run[] = [];
  const longer: Run[] = known.filter(({ past }) => past);
  const keys = new Set(known.map(({ key }) => key));
  for (const session of inSight.values()) {
    const run = longer.find((other) => isInPast(session, other));
    // The first session of a run may be taken up again beside it.
    const key = keys.has(session.id) ? `${session.id}+${session.startedAt}` : session.id;
    if (run) run.earlier.push(session);
    else fresh.push({ key, session, earlier: [], seen: null, aliveAt: null, past: null });
  }

  const standing = ({ key }: Run): number => (hasFault(draft, key) ? 2 : Number(keys.has(key)));
  const runs = joinSuccessors([...known, ...fresh], (earlier, later) => {
    later.past = pastBefore(later.session, earlier, trace(draft, looked, earlier), looked);
    later.earlier = earlier.earlier;
    later.earlier.push(earlier.session);
    // Faults and counts hang on the key.
    if (standing(earlier) >= standing(later)) later.key = earlier.key;
  });
  return {
    traced: withinLimit(
      runs.map((run) => ({ run, ...trace(draft, looked, run) })),
      looked,
    ),
    ...looked,
  };
}

/** Saves what could not be worked out again from the files: the mission's runs, successions, and clients. */
export function keepRuns(draft: Draft<'runs'>, { now }: Looked, runs: RunState[]): void {
  const saved = new Map(draft.runs.map((run) => [run.key, run]));
  draft.runs = runs
    .filter(({ member, run }) => member || run.past || run.seen || run.session.client)
    .map(({ facts, status, error, run: { key, session, past, aliveAt, seen } }) => ({
      key,
      sessionId: session.id,
      past,
      aliveAt: session.client?.liveness === 'alive' ? toTheMinute(now) : aliveAt,
      seen: error
        ? seen
        : remember(
            { ...facts, client: facts.client ?? leftClient(saved.get(key), session) },
            status,
            lastEvent(session) !== null,
          ),
    }));
}

export type LostClient = Pick<Client, 'pid' | 'startToken'> & { sessionId: string; source: string };

/** The clients that lived when they were last seen, and that no registry names any more. */
export function clientsOutOfSight({ runs }: State, sessions: SessionFacts[]): LostClient[] {
  const registered = new Set(sessions.filter(({ client }) => client).map(({ id }) => id));
  return runs.flatMap(({ sessionId, seen }) =>
    seen?.client?.liveness === 'alive' && !registered.has(sessionId)
      ? [{ sessionId, source: seen.source, pid: seen.client.pid, startToken: seen.client.startToken }]
      : [],
  );
}

/** A client that has left is still evidence of who comes next. */
function leftClient(saved: SavedRun | undefined, session: SessionFacts): Client | null {
  return saved?.sessionId === session.id && saved.seen?.client?.liveness === 'alive' ? saved.seen.client : null;
}

/** An error costs only its own run, which then has that as its fault. */
function trace(draft: Draft, looked: Looked, run: Run): RunSummary {
  try {
    return courseAndStatus(draft, looked, run);
  } catch (caught) {
    const error = errorText(caught);
    const facts = { ...run.session, activity: emptyActivity(), subagents: [], client: null };
    looked.problems.push({
      text: `${sessionName(facts)} cannot be watched, through an error of the watchdog's own: ${error}`,
    });
    const blank = { sessions: 1, workers: 0, longestPauseMs: 0, workAt: null, calledToolAt: null, cutOffAt: null };
    return { facts, status: UNKNOWN_STATUS, error, ...blank };
  }
}

function courseAndStatus(draft: Draft, looked: Looked, run: Run): RunSummary {
  const { mission, policy, now } = looked;
  const inherits = hasFault(draft, run.key) || (mission !== null && !isAfter(mission.armedAt, run.past?.endedAt));
  const course = summaryOfRun(run, inherits, looked);
  const tonightEndsAt = mission?.paging?.end ?? mission?.expiresAt ?? Infinity;
  const waitedAt = mission && draft.mission?.members[run.key]?.waitedAt;
  return { status: statusOf(course.facts, { policy, now, tonightEndsAt, waitedAt }), ...course };
}

function hasFault(draft: Draft, key: string): boolean {
  return draft.faults.some((fault) => fault.key === key && fault.endedAt === null);
}

/** The sessions that were found, with what is remembered of them and of those that were not. */
function sessionsAsKnown(draft: Draft, facts: Facts): SessionFacts[] {
  const sessions = new Map(facts.sessions.map((session) => [session.id, session]));
  for (const saved of draft.runs as SavedRun[]) {
    const session = latestSession(draft, facts, saved, sessions.get(saved.sessionId));
    if (session) sessions.set(session.id, session);
  }
  return [...sessions.values()];
}

/** A run's latest session, or a stand-in where it is away, or has vanished and that must end nothing. */
function latestSession(
  draft: Draft,
  { partialSources, deadClients }: Facts,
  { key, sessionId, seen, past }: SavedRun,
  inSight: SessionFacts | undefined,
): SessionFacts | undefined {
  if (!seen) return inSight;
  if (inSight && (lastEvent(inSight) !== null || !seen.hasRecords))
    return inSight.client
      ? inSight
      : { ...inSight, client: deadClient(inSight, seen, deadClients) ?? waitingClient(inSight, seen) };

  const standIn = recall(sessionId, seen);
  if (inSight) return { ...standIn, host: inSight.host, client: inSight.client };
  const isMember = draft.mission?.endedAt === null && Object.hasOwn(draft.mission.members, key);
  if (isMember && partialSources.includes(seen.source)) return standIn;
  if (hasFault(draft, key)) return { ...standIn, client: deadClient(standIn, seen, deadClients), hasVanished: true };
  const isAtRest = seen.hasRecords && seen.activity.turn === 'ended';
  if (!isMember || !(past || isAtRest)) return undefined;
  // An ending that was seen stands. A turn that was under way was well, and how it ended cannot be known.
  return { ...standIn, activity: { ...standIn.activity, turn: 'ended', calls: [] }, client: null, hasVanished: true };
}
