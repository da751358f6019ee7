import { isAfter, SECOND } from '../../base/time.ts';
import { type Seen, type SeenActivity, seenActivitySchema, seenSchema } from '../model/last-seen.ts';
import { type Activity, emptyActivity, isPromptedByUs, noLaterThan } from '../session/activity.ts';
import {
  activitiesOf,
  type Client,
  lastEvent,
  lastStep,
  lastToolCall,
  NO_DETAILS,
  type SessionFacts,
} from '../session/facts.ts';
import { withSignalledTurn } from '../session/headless.ts';
import { processKey, THIS_HOST } from '../session/host.ts';
import { hasEndedCleanly, type Status } from '../session/status.ts';

// A scheduled check starts with no memory, so the state keeps a few facts of each run. With those, a session whose
// transcript is away or deleted ages like any other, a crash stays proved, and a record keeps its first date.

const NO_CALL = { id: '', action: '', effect: 'other', command: null } as const;

/** What the state keeps of a session. The schema names each field, so that no transcript text can slip in. */
export function remember(session: SessionFacts, status: Status, hasRecords: boolean): Seen {
  const command = session.hostId === THIS_HOST ? undefined : session.command;
  return seenSchema.parse({ ...session, command, hasRecords, activity: activityToKeep(session, status) });
}

export function rememberActivity(session: SessionFacts, status: Status): SeenActivity {
  return seenActivitySchema.parse(activityToKeep(session, status));
}

/** The session and its subagents as one. */
function activityToKeep(session: SessionFacts, status: Status): Activity {
  const { activity } = session;
  const isAtRest = hasEndedCleanly(status) || status.state === 'sleeping' || status.state === 'looping';
  const wasEscaped = hasEndedCleanly(status) && activity.turn === 'open';
  return {
    ...activity,
    ...stampsOf(session),
    progressAt: lastStep(session),
    lastEventAt: lastEvent(session),
    calledToolAt: lastToolCall(session),
    turn: wasEscaped ? 'ended' : isAtRest ? activity.turn : activity.failure ? 'ended' : 'open',
    interrupted: activity.interrupted || (wasEscaped && !isPromptedByUs(activity)),
  };
}

export function recallActivity({ calls, wakes, lastWords, ...rest }: SeenActivity): Activity {
  return {
    ...emptyActivity(),
    ...rest,
    lastWords: lastWords && { ...lastWords, text: '' },
    calls: calls.map((call) => ({ ...NO_CALL, ...call })),
    wakes: wakes.map((wake) => ({ id: '', ...wake })),
  };
}

/** A stand-in for a session of which at most its client is in sight. */
export function recall(id: string, { activity, hasRecords, command: _, ...seen }: Seen): SessionFacts {
  const known = hasRecords ? recallActivity(activity) : emptyActivity();
  return { ...NO_DETAILS, ...seen, id, activity: known, hasTranscript: hasRecords, isOutOfReach: true };
}

/** The command that a session ran beneath when its host was last in sight. */
export function recallCommand({ command, hostId, host, cwd }: Seen): SessionFacts['command'] {
  return command && { ...command, hostId, host, cwd, sessions: [], strangers: [] };
}

/** The client of a session that no registry names any more, if it is known to have died without closing. */
export function deadClient(session: SessionFacts, { client, activity }: Seen, deadProcesses: string[]): Client | null {
  if (!client || session.activity.closed || lastEvent(session) === null) return null;
  const isUnchanged = stampsOf(session).eventStamp === activity.eventStamp;
  // A client that was dead stays so until there are new records, which are another client's.
  if (client.liveness === 'dead') return isUnchanged ? client : null;
  if (client.liveness !== 'alive' || !deadProcesses.includes(processKey(session, client))) return null;
  return { ...client, liveness: 'dead', status: isUnchanged ? client.status : null };
}

/** A session that only its process showed to be headless stays so once that has gone, until its next prompt. */
export function headlessAsBefore(session: SessionFacts, { activity: before }: Seen): SessionFacts {
  const { activity, client } = session;
  if (!before.isHeadless || activity.isHeadless || client?.liveness === 'alive') return session;
  // A record is dated no later than its file, so its time can move a little with the next write.
  if (isAfter(activity.promptAt, (before.promptAt ?? Infinity) + SECOND)) return session;
  const headless = { ...activity, isHeadless: true, personPromptAt: null };
  return { ...session, activity: withSignalledTurn({ activity: headless, client }) };
}

/** The client of a session that was left at a dialog. To lose its registry entry answers nothing. */
export function waitingClient(session: SessionFacts, { client, activity }: Seen): Client | null {
  const isUnchanged = stampsOf(session).eventStamp === activity.eventStamp && !session.activity.closed;
  return client?.status === 'waiting' && isUnchanged && session.activity.calls.length > 0 ? client : null;
}

/**
 * Gives a record from the future the date that it first got. It would otherwise be new at every pass, and put off every
 * page.
 */
export function datedAsBefore(session: SessionFacts, seen: Seen): SessionFacts {
  const { eventStamp, progressStamp } = stampsOf(session);
  const { progressAt, lastEventAt, failure } = seen.activity;
  if (progressStamp !== seen.activity.progressStamp || lastEventAt === null) return session;
  const limit = eventStamp === seen.activity.eventStamp ? lastEventAt : Infinity;
  const dated = (activity: Activity): Activity => ({
    ...noLaterThan(activity, limit),
    progressAt: activity.progressAt && Math.min(activity.progressAt, progressAt ?? limit),
  });

  const activity = dated(session.activity);
  // An old prompt must not seem to have come after `done`, or after an acknowledgement.
  const isAhead = isAfter(lastEvent(session), limit);
  const promptLimit = isAhead ? (seen.activity.promptAt ?? limit) : Infinity;
  for (const key of ['firstEventAt', 'promptAt', 'workPromptAt', 'turnBeganAt', 'personPromptAt'] as const)
    activity[key] &&= Math.min(activity[key], promptLimit);
  // With no progress since, the first error is the same one.
  if (activity.failure && failure && !failure.limit)
    activity.failure = { ...activity.failure, at: Math.min(activity.failure.at, failure.at) };
  const { client } = session;
  const wasAhead = isAhead && client && client.pid === seen.client?.pid;
  return {
    ...session,
    activity,
    subagents: session.subagents.map((subagent) => ({ ...subagent, activity: dated(subagent.activity) })),
    client:
      wasAhead && seen.client?.status === client.status
        ? { ...client, startedAt: seen.client.startedAt, statusAt: seen.client.statusAt }
        : client,
  };
}

/** Keeps a session's start before its records, also when the clock has been set back. */
export function startedAsBefore(session: SessionFacts, seen: Seen): SessionFacts {
  const { client, startedAt } = session;
  const isRevived = seen.client?.liveness === 'dead' && client?.liveness !== 'dead';
  const isSameProcess =
    !client || (!isRevived && client.pid === seen.client?.pid && client.startToken === seen.client.startToken);
  const clientAt = seen.client?.startedAt ?? Infinity;
  const sessionAt = seen.startedAt ?? Infinity;
  if (!isSameProcess || !(isAfter(startedAt, sessionAt) || isAfter(client?.startedAt, clientAt))) return session;
  return {
    ...session,
    startedAt: startedAt && Math.min(startedAt, sessionAt),
    client: client && { ...client, startedAt: Math.min(client.startedAt, clientAt) },
  };
}

/**
 * Keeps the saved result and clock where a new reading dates a result among steps that an earlier pass saw fail to be
 * one. Only the end of a long transcript is read, so its first steps all seem new.
 */
export function clockAsBefore(session: SessionFacts, { activity: { progress: before } }: Seen): SessionFacts {
  const { activity } = session;
  const { resultAt, last, clockMs } = activity.progress;
  if (
    !last ||
    !before.last ||
    !isAfter(resultAt, before.resultAt) ||
    isAfter(resultAt, before.last.at) ||
    activity.interrupted
  )
    return session;
  const since = Math.min(clockMs, Math.max(0, last.at - before.last.at));
  return {
    ...session,
    activity: {
      ...activity,
      progress: { ...activity.progress, resultAt: before.resultAt, clockMs: before.clockMs + since },
    },
  };
}

export function stampsOf(session: SessionFacts): Pick<Activity, 'eventStamp' | 'progressStamp'> {
  const sum = (key: 'eventStamp' | 'progressStamp'): number =>
    activitiesOf(session).reduce((total, activity) => total + activity[key], 0);
  return { eventStamp: sum('eventStamp'), progressStamp: sum('progressStamp') };
}
