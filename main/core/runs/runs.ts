import { isAfter, toTheMinute } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Frozen } from '../model/frozen.ts';
import { optional, type PhaseContext } from '../model/phase.ts';
import type { Run, SavedRun } from '../model/run.ts';
import type { RunSummary, Runs } from '../model/run-state.ts';
import type { State } from '../model/state.ts';
import { emptyActivity } from '../session/activity.ts';
import { type Client, lastEvent, type ProcessRef, type SessionFacts } from '../session/facts.ts';
import { processKey } from '../session/host.ts';
import { statusOf, UNKNOWN_STATUS } from '../session/status.ts';
import { childrenToSave, descendantsOf, findChildren, withChildren } from './children.ts';
import { withCommands } from './commands.ts';
import {
  deadClient,
  headlessAsBefore,
  recall,
  recallCommand,
  remember,
  startedAsBefore,
  waitingClient,
} from './last-seen.ts';
import { brokenLinkTo } from './links.ts';
import { savedMemberOf } from './membership.ts';
import { scriptAbove, scriptAfter } from './scripts.ts';
import { joinSuccessors } from './succession.ts';
import { isInPast, pastBefore, summaryOfRun } from './summary.ts';

/** Sorts the sessions into runs. */
export function findRuns(ctx: PhaseContext): Run[] {
  const sessions = sessionsAsKnown(ctx);
  const children =
    optional(ctx, 'Finding the sessions that agents started', () => findChildren(sessions, ctx)) ??
    new Map<SessionFacts, SessionFacts[]>();
  const childIds = new Set([...children.values()].flat().map(({ id }) => id));
  const childrenById = new Map([...children.keys()].map((parent) => [parent.id, descendantsOf(parent, children)]));
  const own = sessions
    .filter(({ id }) => !childIds.has(id))
    .map((session) => withChildren(session, childrenById.get(session.id) ?? []));
  const inSight = new Map(withCommands(own, ctx).map((session) => [session.id, session]));
  const runOf = (session: SessionFacts, saved: Omit<SavedRun, 'sessionId'>): Run => ({
    ...saved,
    session: saved.seen ? startedAsBefore(session, saved.seen) : session,
    earlier: [],
    childSessions: childrenById.get(session.id) ?? [],
    script: saved.script ?? scriptAbove(session),
  });

  const known = (ctx.saved.runs as SavedRun[]).flatMap((saved) => {
    const session = inSight.get(saved.sessionId);
    inSight.delete(saved.sessionId);
    return session ? runOf(session, saved) : [];
  });

  const fresh: Run[] = [];
  const longer: Run[] = known.filter(({ past }) => past);
  const keys = new Set(known.map(({ key }) => key));
  for (const session of inSight.values()) {
    const run = longer.find((other) => isInPast(session, other));
    // A run's key is the id of its first session. If that session is resumed beside the run, it needs another key.
    const key = keys.has(session.id) ? `${session.id}+${session.startedAt}` : session.id;
    if (run) run.earlier.push(session);
    else fresh.push(runOf(session, { key, seen: null, aliveAt: null, past: null, script: null, children: null }));
  }

  const keyRank = ({ key }: Run): number => (hasFault(ctx, key) ? 2 : Number(keys.has(key)));
  return joinSuccessors([...known, ...fresh], (earlier, later) => {
    later.past = pastBefore(later.session, earlier, summaryOrBlank(ctx, earlier), ctx);
    later.script = scriptAfter(ctx, earlier, later);
    later.earlier = earlier.earlier;
    later.earlier.push(earlier.session, ...earlier.childSessions);
    later.children = childrenToSave(earlier);
    // Keep the key that has a fault or is saved, since faults and page counts are stored by key.
    if (keyRank(earlier) >= keyRank(later)) later.key = earlier.key;
  });
}

/** Saves what could not be worked out again from the files: the mission's runs, successions, and clients. */
export function runsToSave({ saved: state, now }: Context, runs: Runs): SavedRun[] {
  const saved = new Map((state.runs as SavedRun[]).map((run) => [run.key, run]));
  return runs
    .filter(({ member, run }) => member || run.past || run.seen || run.session.client || run.childSessions.length > 0)
    .map(({ facts, status, hasError, run, run: { key, session, past, aliveAt, seen, script } }) => ({
      key,
      sessionId: session.id,
      past,
      script,
      children: childrenToSave(run),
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

/** A process whose life only its host can check. */
export interface ProcessToCheck extends ProcessRef {
  /** As `processKey` gives it, with its host. */
  key: string;
}

/** The clients that lived when they were last seen and that no registry names any more, and the runs' scripts. */
export function processesToCheck({ runs }: Frozen<State>, sessions: SessionFacts[]): ProcessToCheck[] {
  const registered = new Set(sessions.filter(({ client }) => client).map(({ id }) => id));
  return runs.flatMap(({ sessionId, seen, script }) => {
    const isLost = seen?.client?.liveness === 'alive' && !registered.has(sessionId);
    const processes = [...(isLost ? [seen.client] : []), ...(script?.candidates ?? [])];
    return processes.flatMap((one) =>
      seen && one ? { key: processKey(seen, one), pid: one.pid, startToken: one.startToken } : [],
    );
  });
}

/** The client that has left a session, which is evidence of who comes next. */
function leftClient(saved: SavedRun | undefined, session: SessionFacts): Client | null {
  return saved?.sessionId === session.id && saved.seen?.client?.liveness === 'alive' ? saved.seen.client : null;
}

/** A run's summary. `resultAt` is the last result that its records do not show. */
export function summarize(ctx: Context, run: Run, resultAt: number | null = null): RunSummary {
  const { saved, mission, policy, now } = ctx;
  const inherits = hasFault(ctx, run.key) || (mission !== null && !isAfter(mission.armedAt, run.past?.endedAt));
  const summary = summaryOfRun(run, inherits, resultAt, ctx);
  const tonightEndsAt = mission?.paging?.end ?? mission?.expiresAt ?? Infinity;
  const waitedAt = mission && saved.mission?.members[run.key]?.waitedAt;
  return { status: statusOf(summary.facts, { policy, now, tonightEndsAt, waitedAt }), ...summary };
}

/** The summary of a run that the rules throw for. */
export function blankSummary({ session }: Run): RunSummary {
  const facts = { ...session, activity: emptyActivity(), subagents: [], client: null };
  return {
    facts,
    status: UNKNOWN_STATUS,
    sessions: 1,
    workers: 0,
    pausesMs: [],
    script: null,
    workAt: null,
    calledToolAt: null,
    cutOffAt: null,
  };
}

/** A session's summary, or a blank one if the rules throw. It is over, so only what it would have handed on is lost. */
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
    // Fall back on the saved repository, as the session's worktree may have been removed.
    if (session) sessions.set(session.id, { ...session, repository: session.repository ?? saved.seen?.repository });
  }
  return [...sessions.values()];
}

/** A run's latest session, or a stand-in where it is away, or has vanished and that must end nothing. */
function latestSession(
  ctx: Context,
  { key, sessionId, seen, past }: SavedRun,
  inSight: SessionFacts | undefined,
): SessionFacts | undefined {
  const { partialHosts, deadProcesses } = ctx.facts;
  if (!seen) return inSight;
  if (inSight && (lastEvent(inSight) !== null || !seen.hasRecords)) {
    const client = inSight.client ?? deadClient(inSight, seen, deadProcesses) ?? waitingClient(inSight, seen);
    return headlessAsBefore({ ...inSight, client }, seen);
  }

  const standIn = recall(sessionId, seen);
  if (inSight) return { ...standIn, host: inSight.host, client: inSight.client };
  const isMember = ctx.mission !== null && savedMemberOf(ctx, key) !== undefined;
  if (isMember && brokenLinkTo(ctx, seen.hostId)) return { ...standIn, command: recallCommand(seen) };
  if (isMember && partialHosts.includes(seen.hostId)) return standIn;
  if (hasFault(ctx, key)) return { ...standIn, client: deadClient(standIn, seen, deadProcesses), hasVanished: true };
  // It counts as at rest only if its records were understood, which `eventStamp` shows.
  const isAtRest = seen.hasRecords && seen.activity.eventStamp > 0 && seen.activity.turn === 'ended';
  if (!isMember || !(past || isAtRest)) return undefined;
  // Keep the ending that was seen. An open turn is closed without a fault, as it was well and its end cannot be known.
  return { ...standIn, activity: { ...standIn.activity, turn: 'ended', calls: [] }, client: null, hasVanished: true };
}
