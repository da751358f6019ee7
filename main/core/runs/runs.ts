import { isAfter, toTheMinute } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Frozen } from '../model/frozen.ts';
import type { Run, SavedRun } from '../model/run.ts';
import type { RunSummary, Runs } from '../model/run-state.ts';
import type { State } from '../model/state.ts';
import { emptyActivity } from '../session/activity.ts';
import { type Client, lastEvent, type SessionFacts } from '../session/facts.ts';
import { statusOf, UNKNOWN_STATUS } from '../session/status.ts';
import { withCommands } from './commands.ts';
import { deadClient, recall, remember, startedAsBefore, waitingClient } from './last-seen.ts';
import { savedMemberOf } from './membership.ts';
import { joinSuccessors } from './succession.ts';
import { isInPast, pastBefore, summaryOfRun } from './summary.ts';

/** Sorts the sessions into runs. */
export function findRuns(ctx: Context): Run[] {
  const inSight = new Map(withCommands(sessionsAsKnown(ctx), ctx).map((session) => [session.id, session]));
  const known = (ctx.saved.runs as SavedRun[]).flatMap((saved) => {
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

  const standing = ({ key }: Run): number => (hasFault(ctx, key) ? 2 : Number(keys.has(key)));
  return joinSuccessors([...known, ...fresh], (earlier, later) => {
    later.past = pastBefore(later.session, earlier, summaryOrBlank(ctx, earlier), ctx);
    later.earlier = earlier.earlier;
    later.earlier.push(earlier.session);
    // Faults and counts hang on the key.
    if (standing(earlier) >= standing(later)) later.key = earlier.key;
  });
}

/** Saves what could not be worked out again from the files: the mission's runs, successions, and clients. */
export function runsToSave({ saved: state, now }: Context, runs: Runs): SavedRun[] {
  const saved = new Map((state.runs as SavedRun[]).map((run) => [run.key, run]));
  return runs
    .filter(({ member, run }) => member || run.past || run.seen || run.session.client)
    .map(({ facts, status, hasError, run: { key, session, past, aliveAt, seen } }) => ({
      key,
      sessionId: session.id,
      past,
      aliveAt: session.client?.liveness === 'alive' ? toTheMinute(now) : aliveAt,
      seen: hasError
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
export function clientsOutOfSight({ runs }: Frozen<State>, sessions: SessionFacts[]): LostClient[] {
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

export function summarize(ctx: Context, run: Run): RunSummary {
  const { saved, mission, policy, now } = ctx;
  const inherits = hasFault(ctx, run.key) || (mission !== null && !isAfter(mission.armedAt, run.past?.endedAt));
  const summary = summaryOfRun(run, inherits, ctx);
  const tonightEndsAt = mission?.paging?.end ?? mission?.expiresAt ?? Infinity;
  const waitedAt = mission && saved.mission?.members[run.key]?.waitedAt;
  return { status: statusOf(summary.facts, { policy, now, tonightEndsAt, waitedAt }), ...summary };
}

/** For a run that the rules throw for. */
export function blankSummary({ session }: Run): RunSummary {
  const facts = { ...session, activity: emptyActivity(), subagents: [], client: null };
  return {
    facts,
    status: UNKNOWN_STATUS,
    sessions: 1,
    workers: 0,
    longestPauseMs: 0,
    workAt: null,
    calledToolAt: null,
    cutOffAt: null,
  };
}

/** An error in a session that is over costs nothing but what it would have handed on. */
function summaryOrBlank(ctx: Context, run: Run): RunSummary {
  try {
    return summarize(ctx, run);
  } catch {
    return blankSummary(run);
  }
}

function hasFault({ saved }: Context, key: string): boolean {
  return saved.faults.some((fault) => fault.key === key && fault.endedAt === null);
}

/** The sessions that were found, with what is remembered of them and of those that were not. */
function sessionsAsKnown(ctx: Context): SessionFacts[] {
  const sessions = new Map(ctx.facts.sessions.map((session) => [session.id, session]));
  for (const saved of ctx.saved.runs as SavedRun[]) {
    const session = latestSession(ctx, saved, sessions.get(saved.sessionId));
    if (session) sessions.set(session.id, session);
  }
  return [...sessions.values()];
}

/** A run's latest session, or a stand-in where it is away, or has vanished and that must end nothing. */
function latestSession(
  ctx: Context,
  { key, sessionId, seen, past }: SavedRun,
  inSight: SessionFacts | undefined,
): SessionFacts | undefined {
  const { partialSources, deadClients } = ctx.facts;
  if (!seen) return inSight;
  if (inSight && (lastEvent(inSight) !== null || !seen.hasRecords))
    return inSight.client
      ? inSight
      : { ...inSight, client: deadClient(inSight, seen, deadClients) ?? waitingClient(inSight, seen) };

  const standIn = recall(sessionId, seen);
  if (inSight) return { ...standIn, host: inSight.host, client: inSight.client };
  const isMember = ctx.mission !== null && savedMemberOf(ctx, key) !== undefined;
  if (isMember && partialSources.includes(seen.source)) return standIn;
  if (hasFault(ctx, key)) return { ...standIn, client: deadClient(standIn, seen, deadClients), hasVanished: true };
  const isAtRest = seen.hasRecords && seen.activity.turn === 'ended';
  if (!isMember || !(past || isAtRest)) return undefined;
  // An ending that was seen stands. A turn that was under way was well, and how it ended cannot be known.
  return { ...standIn, activity: { ...standIn.activity, turn: 'ended', calls: [] }, client: null, hasVanished: true };
}
