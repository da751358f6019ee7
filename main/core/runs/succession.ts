import { isAfter, latest, MINUTE } from '../../base/time.ts';
import type { Run } from '../model/run.ts';
import { type Client, isGone, isHeadless, lastEvent, type SessionFacts } from '../session/facts.ts';
import { onHost } from '../session/host.ts';
import { stampsOf } from './last-seen.ts';

/** How many runs that ended in one place are still looked at as predecessors. */
const CANDIDATES_KEPT = 64;

/**
 * Finds each session that continues an earlier run, and hands the two to `join`, which makes the later one the whole
 * run. A run is continued once at most, so that one restart cannot hide two crashes. Returns the runs that are left.
 */
export function joinSuccessors(runs: Run[], join: (earlier: Run, later: Run) => void): Run[] {
  const left = new Set(runs.toSorted((a, b) => userCommandOf(a) - userCommandOf(b) || (a.key < b.key ? -1 : 1)));
  const handedOver = new Map(runs.flatMap((run) => handOvers(run).map((token) => [token, run] as const)));
  const vacated = new Map<string, Run[]>();

  for (const run of [...left]) {
    const place = placeOf(run.session);
    const nearby = (vacated.get(place) ?? []).filter((other) => left.has(other));
    const earlier = run.past ? undefined : (linkedRun(run, handedOver, left) ?? likeliestOf(nearby, run.session));
    if (earlier) {
      join(earlier, run);
      left.delete(earlier);
    }
    if (hasLeftPlace(run.session)) vacated.set(place, [...nearby, run].slice(-CANDIDATES_KEPT));
    // Once its command has ended, the owner may start again without one.
    if (run.session.command?.exit && !isHeadless(run.session) && isGone(run.session)) {
      const folder = folderOf(run.session);
      vacated.set(folder, [...(vacated.get(folder) ?? []), run]);
    }
  }
  return [...left];
}

/** Only sessions of one place can follow each other without a link. */
export function placeOf(session: SessionFacts): string {
  return session.command?.lineId ?? folderOf(session);
}

function folderOf(session: SessionFacts): string {
  return JSON.stringify([session.hostId, session.agent.id, session.cwd, isHeadless(session)]);
}

/** Beneath a command, it is enough that no client is known to hold it. */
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

/** A session that a command resumes began before it, and still comes after it. */
function userCommandOf(run: Run): number {
  const { command, id } = run.session;
  return command && command.id !== id ? Math.max(beginningOf(run), command.startedAt + 1) : beginningOf(run);
}

/** After the clock is set back, a session's start may lie in the future. */
function beginningOf(run: Run): number {
  return Math.min(startOf(run.session), latest(endOf(run), run.session.client?.startedAt) ?? 0);
}

/** Its last record keeps the date that it was first given. */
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

function likeliestOf(candidates: Run[], next: SessionFacts): Run | undefined {
  const ranked = candidates
    .map((run) => ({ run, strength: evidence(run, next) }))
    .filter(({ strength }) => strength > 0);
  return ranked.sort((a, b) => b.strength - a.strength || endOf(b.run) - endOf(a.run))[0]?.run;
}

/** How strongly `next` seems to continue a run that has ended in its place. Zero means not at all. */
function evidence(run: Run, next: SessionFacts): number {
  const { session, seen } = run;
  const pause = startOf(next) - endOf(run);
  const [before, after] = [session.command, next.command];
  // The same command line, started again, goes on with the run of the one that ended.
  if (before && after && before !== after)
    return Number(next.id === after.id && !isAfter(before.exit?.at ?? Infinity, after.startedAt));
  if (before && after) return Number(session.id === before.id || pause >= 0);
  const isElsewhere = session.host !== next.host;
  if (pause < 0 || isElsewhere || !isAfter(startOf(next), beginningOf(run))) return 0;
  if (!isHeadless(next)) return 1;

  const parentPid = (session.client ?? seen?.client)?.parentPid;
  const promptId = session.activity.firstPromptId;
  const hasSameParent = parentPid != null && parentPid === next.client?.parentPid;
  const hasSamePrompt = promptId !== null && promptId === next.activity.firstPromptId;
  // Until it has its prompt, better evidence may yet come.
  const isClose = pause <= MINUTE && lastEvent(next) !== null;
  return 4 * Number(hasSameParent) + 2 * Number(hasSamePrompt) + Number(isClose);
}
