import { isAfter, latest, MINUTE } from '../../base/time.ts';
import type { Run } from '../model/run.ts';
import {
  type Client,
  isGone,
  isHeadless,
  lastEvent,
  lastToolCall,
  repositoryOf,
  type SessionFacts,
} from '../session/facts.ts';
import { onHost } from '../session/host.ts';
import { stampsOf } from './last-seen.ts';
import { scriptKeys } from './scripts.ts';

/** How many runs that ended in one place are still looked at as predecessors. */
const CANDIDATES_KEPT = 64;

/**
 * Finds each session that continues an earlier run, and hands the two to `join`, which makes the later one the whole
 * run. A run is continued once at most, so that one restart cannot hide two crashes. Returns the runs that are left.
 */
export function joinSuccessors(runs: Run[], join: (earlier: Run, later: Run) => void): Run[] {
  const left = new Set(
    runs.toSorted((a, b) => sortTimeOf(a) - sortTimeOf(b) || endOf(a) - endOf(b) || (a.key < b.key ? -1 : 1)),
  );
  const handedOver = new Map(runs.flatMap((run) => handOvers(run).map((token) => [token, run] as const)));
  const vacated = new Map<string, Run[]>();
  const vacatedIn = (place: string): Run[] => (vacated.get(place) ?? []).filter((other) => left.has(other));
  for (const run of [...left]) {
    const { session } = run;
    const places = [placeOf(session), ...(session.command ? [] : scriptKeys(run))];
    const earlier = run.past
      ? undefined
      : (linkedRun(run, handedOver, left) ?? likeliestOf(places.flatMap(vacatedIn), run));
    if (earlier) {
      join(earlier, run);
      left.delete(earlier);
    }
    // Once its command has ended, the owner may start again without one.
    if (session.command?.exit && !isHeadless(session) && isGone(session)) places.push(folderOf(session));
    if (hasLeftPlace(session))
      for (const place of places) vacated.set(place, [...vacatedIn(place), run].slice(-CANDIDATES_KEPT));
  }
  return [...left];
}

/** A key for where a session runs. Only sessions of one place can follow each other without a link. */
export function placeOf(session: SessionFacts): string {
  return session.command?.lineId ?? folderOf(session);
}

function folderOf(session: SessionFacts): string {
  return JSON.stringify([
    session.hostId,
    session.agent.id,
    isHeadless(session) ? repositoryOf(session) : session.cwd,
    isHeadless(session),
  ]);
}

/** Whether a run's session is gone. Beneath a command, it is enough that no client is known to hold it. */
function hasLeftPlace(session: SessionFacts): boolean {
  if (session.command) return session.client?.liveness !== 'alive';
  // An older client writes no closing record, but a headless one does not outlive its turn.
  const isOver =
    isHeadless(session) && !session.client && lastEvent(session) !== null && session.activity.turn !== 'open';
  return session.cwd !== '' && (isGone(session) || isOver);
}

export function startOf(session: SessionFacts): number {
  return session.startedAt ?? session.activity.firstEventAt ?? 0;
}

/**
 * The time by which sessions are put in order. One that a command resumes began before it, and still comes after it.
 */
function sortTimeOf(run: Run): number {
  const { command, id } = run.session;
  return command && command.id !== id ? Math.max(beginningOf(run), command.startedAt + 1) : beginningOf(run);
}

/** When a session began, at the latest at its end. After the clock is set back, its start may lie in the future. */
function beginningOf(run: Run): number {
  return Math.min(startOf(run.session), latest(endOf(run), run.session.client?.startedAt) ?? 0);
}

/** The time of a run's last record, as it was first dated. */
function lastEventOf({ session, seen }: Run): number | null {
  const isUnchanged = seen?.hasRecords && seen.activity.eventStamp === stampsOf(session).eventStamp;
  return isUnchanged ? seen.activity.lastEventAt : lastEvent(session);
}

/** The last moment at which its latest session was surely there. */
export function endOf(run: Run): number {
  const { session, aliveAt } = run;
  return latest(lastEventOf(run) ?? session.client?.statusAt ?? session.startedAt, aliveAt) ?? 0;
}

/** The session that its transcript points to, and the process that has left it for another, as after `/clear`. */
function handOvers({ session, seen }: Run): string[] {
  const { continuedIn } = session.activity;
  const hasLeft = seen?.client && seen.client.liveness !== 'dead' && (!session.client || session.hasVanished);
  return [...(continuedIn ? [continuedIn] : []), ...(seen?.client && hasLeft ? [processOf(session, seen.client)] : [])];
}

function processOf(
  { hostId }: SessionFacts,
  { pid, startToken, startedAt }: Pick<Client, 'pid' | 'startToken' | 'startedAt'>,
): string {
  return `process ${onHost(hostId, pid)} ${startToken ?? startedAt}`;
}

function linkedRun(run: Run, handedOver: Map<string, Run>, left: Set<Run>): Run | undefined {
  const { id, client } = run.session;
  const linked =
    handedOver.get(id) ?? (client && !client.isShared ? handedOver.get(processOf(run.session, client)) : undefined);
  return linked && linked !== run && left.has(linked) ? linked : undefined;
}

function likeliestOf(candidates: Run[], next: Run): Run | undefined {
  const ranked = candidates
    .map((run) => ({ run, strength: evidence(run, next) }))
    .filter(({ strength }) => strength > 0);
  return ranked.sort((a, b) => b.strength - a.strength || endOf(b.run) - endOf(a.run))[0]?.run;
}

/** How strongly `next` seems to continue a run that has ended in its place. Zero means not at all. */
function evidence(run: Run, nextRun: Run): number {
  const { session, seen } = run;
  const next = nextRun.session;
  const pause = (forkedAt(run, next) ?? startOf(next)) - endOf(run);
  const [before, after] = [session.command, next.command];
  // The same command line, started again, goes on with the run of the one that ended.
  if (before && after && before !== after)
    return Number(next.id === after.id && !isAfter(before.exit?.at ?? Infinity, after.startedAt));
  if (before && after) return Number(session.id === before.id || pause >= 0);
  if (forkedAt(run, next) !== null) return 8;
  if (pause < 0 || session.host !== next.host || !isAfter(startOf(next), beginningOf(run))) return 0;

  // A session that has only talked continues nothing, but for the next round of the same loop. Until it has called a
  // tool or failed, that cannot be told.
  const isWork = lastToolCall(next) !== null || next.activity.failure !== null;
  if (!isHeadless(next)) return Number(isWork);
  const promptId = session.activity.firstPromptId;
  const hasSamePrompt = promptId !== null && promptId === next.activity.firstPromptId;
  const parentPid = (session.client ?? seen?.client)?.parentPid;
  const hasSameScript = scriptKeys(run).some((key) => scriptKeys(nextRun).includes(key));
  const hasSameParent = isWork && parentPid != null && parentPid === next.client?.parentPid;
  const isClose = isWork && pause <= MINUTE && session.cwd === next.cwd;
  return 4 * Number(hasSameScript || hasSameParent) + 2 * Number(hasSamePrompt) + Number(isClose);
}

/** A fork starts with copies of another session's records, and begins at its first prompt that is none. Null for any other session. */
function forkedAt(run: Run, { activity: { firstEventAt, firstPromptId, promptAt } }: SessionFacts): number | null {
  const original = run.session.activity;
  const isCopy =
    firstEventAt !== null && firstEventAt === original.firstEventAt && firstPromptId === original.firstPromptId;
  return isCopy && isAfter(promptAt, lastEventOf(run)) ? promptAt : null;
}
