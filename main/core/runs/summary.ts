import { isAfter, latest, MINUTE } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Past, Run } from '../model/run.ts';
import type { RunSummary } from '../model/run-state.ts';
import type { Activity, Interval } from '../session/activity.ts';
import { isHeadless, lastEvent, lastResult, lastStep, lastToolCall, type SessionFacts } from '../session/facts.ts';
import { failedAgain } from '../session/failure.ts';
import { progressAfter, withResultAt } from '../session/results.ts';
import { afterCtrlC } from './commands.ts';
import { clockAsBefore, datedAsBefore, recallActivity, rememberActivity } from './last-seen.ts';
import { stateOfScript } from './scripts.ts';
import { endOf, placeOf, startOf } from './succession.ts';

const IDS_KEPT = 32;
const PAUSES_KEPT = 9;

/** Sums a run up. `inherits` says whether the trouble that its earlier sessions left is still anyone's concern. */
export function summaryOfRun(
  run: Run,
  inherits: boolean,
  resultAt: number | null,
  ctx: Context,
): Omit<RunSummary, 'status'> {
  const { session, past, seen } = run;
  const joined = past ? { ...session, activity: continued(past, session, inherits) } : session;
  const known = seen ? clockAsBefore(datedAsBefore(joined, seen), seen) : joined;
  const dated =
    resultAt === null
      ? known
      : { ...known, activity: { ...known.activity, progress: withResultAt(known.activity.progress, resultAt) } };
  const isByCtrlC = session.command?.exit?.isByCtrlC === true;
  const facts = isByCtrlC ? afterCtrlC(dated) : dated;
  const before = inherits ? past : null;
  const calledToolAt = lastToolCall(session);
  // A person's chat is part of the work that it follows, but a loop's session without a call is only talk.
  const isWork = calledToolAt !== null || (!isHeadless(session) && before?.workAt != null);
  const { pauses: all } = session.activity;
  const pauses = all.slice(all.findLastIndex((pause) => isBreak(pause, ctx)) + 1);
  return {
    facts,
    sessions: (past?.sessions ?? 0) + 1,
    workers: (past?.workers ?? 0) + pauses.length + Number(calledToolAt !== null),
    pausesMs: [...(past?.pausesMs ?? []), ...pauses.map(({ from, to }) => to - from)].slice(-PAUSES_KEPT),
    script: stateOfScript(ctx, run),
    workAt: isWork ? lastResult(facts) : (before?.workAt ?? null),
    calledToolAt: latest(calledToolAt, before?.calledToolAt),
    cutOffAt: lastStep(session) === null && !isByCtrlC ? (before?.cutOffAt ?? null) : null,
  };
}

/** The past of a run, once `next` has taken it over. */
export function pastBefore(
  next: SessionFacts,
  run: Run,
  { facts, status, script: _, ...summary }: RunSummary,
  ctx: Context,
): Past {
  const { past, session } = run;
  const endedAt = lastEvent(session) ?? endOf(run);
  const pause = { from: endOf(run), to: startOf(next) };
  const startsAfresh = isBreak(pause, ctx);
  // The wait for a limit's reset says nothing of a loop's pace.
  const isPace = status.state !== 'limited' && session.id !== session.command?.id;
  const pausesMs = isPace ? [...summary.pausesMs, Math.max(0, pause.to - pause.from)] : summary.pausesMs;
  const ids = [...(past?.ids ?? []), session.id];
  return {
    ...summary,
    ids: ids.slice(-IDS_KEPT),
    startedAt: past?.startedAt ?? startOf(session),
    unlistedUntil: ids.length > IDS_KEPT ? (past?.endedAt ?? 0) : 0,
    endedAt: Math.max(endedAt, past?.endedAt ?? 0),
    workers: startsAfresh ? 0 : summary.workers,
    pausesMs: startsAfresh ? [] : pausesMs.slice(-PAUSES_KEPT),
    cutOffAt: summary.cutOffAt ?? (status.state === 'crashed' ? status.since : null),
    activity: rememberActivity(facts, status),
  };
}

/** Whether a pause lies between two nights' loops, and so says nothing of their pace. */
function isBreak({ from, to }: Interval, { mission, policy, now }: Context): boolean {
  return from <= (mission?.armedAt ?? now) && to - from > policy.inactivityThresholdMinutes * MINUTE;
}

/** Whether a session is one of the run's earlier ones, and has not been taken up again. */
export function isInPast(session: SessionFacts, { past, session: latest }: Run): boolean {
  const endedAt = lastEvent(session) ?? 0;
  if (!past) return false;
  // Allow for records up to the next session's start, as its last ones may be read only after that has taken over.
  const isOver = endedAt <= Math.max(past.endedAt, startOf(latest));
  if (past.ids.includes(session.id)) return isOver && !isAfter(session.client?.startedAt, past.endedAt);
  const isInTime = past.startedAt <= startOf(session) && endedAt <= past.unlistedUntil;
  // Beneath a command, a headless session of any folder counts, as the command lists only its latest sessions.
  const isInPlace =
    placeOf(session) === placeOf(latest) || (!!latest.command && !session.command && isHeadless(session));
  return isInTime && isInPlace && session.client?.liveness !== 'alive';
}

/** A session's activity, with the failure that the last one left. That stands until there is progress. */
function continued(past: Past, session: SessionFacts, inherits: boolean): Activity {
  const before = recallActivity(past.activity);
  const own = { ...session.activity, workPromptAt: session.activity.workPromptAt ?? before.workPromptAt };
  const progress = isHeadless(session) ? progressAfter(before.progress, own.progress, own.opening) : own.progress;
  if (!inherits) return own;
  const personPromptAt = own.personPromptAt ?? before.personPromptAt;
  if (lastStep(session) !== null) return { ...own, progress, personPromptAt };
  if (own.lastEventAt === null) {
    const { closed, isHeadless: byProgram } = own;
    const interrupted = !isHeadless(session);
    return { ...before, progress, closed, interrupted, isHeadless: byProgram, turn: 'ended', calls: [], wakes: [] };
  }
  const failure = before.failure && {
    ...before.failure,
    firstRetryAt: before.failure.firstRetryAt ?? own.firstEventAt,
  };
  return {
    ...own,
    progress,
    personPromptAt,
    progressAt: before.progressAt,
    progressStamp: before.progressStamp,
    firstPromptSinceProgress: before.firstPromptSinceProgress ?? own.firstPromptSinceProgress,
    failure: failure && own.failure ? failedAgain(failure, own.failure, own.failure.at) : (own.failure ?? failure),
  };
}
