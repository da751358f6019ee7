import { isAfter, latest, MINUTE } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Past, Run } from '../model/run.ts';
import type { RunSummary } from '../model/run-state.ts';
import type { Activity, Pause } from '../session/activity.ts';
import { isHeadless, lastEvent, lastProgress, lastStep, lastToolCall, type SessionFacts } from '../session/facts.ts';
import { failedAgain } from '../session/failure.ts';
import { repeatsAfter } from '../session/repeats.ts';
import { calledOff } from './commands.ts';
import { datedAsBefore, loopingAsBefore, recallActivity, rememberActivity } from './last-seen.ts';
import { endOf, placeOf, startOf } from './succession.ts';

const IDS_KEPT = 32;

/** `inherits` says whether the trouble that its earlier sessions left is still anyone's concern. */
export function summaryOfRun(
  { session, past, seen }: Run,
  inherits: boolean,
  ctx: Context,
): Omit<RunSummary, 'status'> {
  const joined = past ? { ...session, activity: continued(past, session, inherits) } : session;
  const dated = seen ? loopingAsBefore(datedAsBefore(joined, seen), seen) : joined;
  const isCalledOff = session.command?.exit?.isByCtrlC === true;
  const facts = isCalledOff ? calledOff(dated) : dated;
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
    longestPauseMs: Math.max(past?.longestPauseMs ?? 0, ...pauses.map(({ from, to }) => to - from)),
    workAt: isWork ? lastProgress(facts) : (before?.workAt ?? null),
    calledToolAt: latest(calledToolAt, before?.calledToolAt),
    cutOffAt: lastStep(session) === null && !isCalledOff ? (before?.cutOffAt ?? null) : null,
  };
}

/** The past of a run, once `next` has taken it over. */
export function pastBefore(
  next: SessionFacts,
  run: Run,
  { facts, status, ...summary }: RunSummary,
  ctx: Context,
): Past {
  const { past, session } = run;
  const endedAt = lastEvent(session) ?? endOf(run);
  const pause = { from: endOf(run), to: startOf(next) };
  const startsAfresh = isBreak(pause, ctx);
  // The wait for a limit's reset says nothing of a loop's pace.
  const pauseMs = status.state === 'limited' ? 0 : pause.to - pause.from;
  const ids = [...(past?.ids ?? []), session.id];
  return {
    ...summary,
    ids: ids.slice(-IDS_KEPT),
    startedAt: past?.startedAt ?? startOf(session),
    unlistedUntil: ids.length > IDS_KEPT ? (past?.endedAt ?? 0) : 0,
    endedAt: Math.max(endedAt, past?.endedAt ?? 0),
    workers: startsAfresh ? 0 : summary.workers,
    longestPauseMs: startsAfresh ? 0 : Math.max(pauseMs, summary.longestPauseMs),
    cutOffAt: summary.cutOffAt ?? (status.state === 'crashed' ? status.since : null),
    activity: rememberActivity(facts, status),
  };
}

/** The day between two nights' loops says nothing of their pace. */
function isBreak({ from, to }: Pause, { mission, policy, now }: Context): boolean {
  return from <= (mission?.armedAt ?? now) && to - from > policy.inactivityThresholdMinutes * MINUTE;
}

/** A session that has been taken up again is no longer past. */
export function isInPast(session: SessionFacts, { past, session: latest }: Run): boolean {
  const endedAt = lastEvent(session) ?? 0;
  if (!past || endedAt > past.endedAt) return false;
  if (past.ids.includes(session.id)) return !isAfter(session.client?.startedAt, past.endedAt);
  const isInTime = past.startedAt <= startOf(session) && endedAt <= past.unlistedUntil;
  // A command lists only its latest sessions, and they work in any folder.
  const isInPlace =
    placeOf(session) === placeOf(latest) || (!!latest.command && !session.command && isHeadless(session));
  return isInTime && isInPlace && session.client?.liveness !== 'alive';
}

/** Starting again is no progress, so what the last session left stands until the new one makes some. */
function continued(past: Past, session: SessionFacts, inherits: boolean): Activity {
  const before = recallActivity(past.activity);
  const own = { ...session.activity, workPromptAt: session.activity.workPromptAt ?? before.workPromptAt };
  const repeats = isHeadless(session) ? repeatsAfter(before.repeats, own.repeats, own.opening) : own.repeats;
  if (!inherits) return { ...own, repeats };
  const personPromptAt = own.personPromptAt ?? before.personPromptAt;
  if (lastStep(session) !== null) return { ...own, repeats, personPromptAt };
  if (own.lastEventAt === null) {
    const { closed, isHeadless: byProgram } = own;
    const interrupted = !isHeadless(session);
    return { ...before, repeats, closed, interrupted, isHeadless: byProgram, turn: 'ended', calls: [], wakes: [] };
  }
  const failure = before.failure && {
    ...before.failure,
    firstRetryAt: before.failure.firstRetryAt ?? own.firstEventAt,
  };
  return {
    ...own,
    repeats,
    personPromptAt,
    progressAt: before.progressAt,
    progressStamp: before.progressStamp,
    firstPromptSinceProgress: before.firstPromptSinceProgress ?? own.firstPromptSinceProgress,
    failure: failure && own.failure ? failedAgain(failure, own.failure, own.failure.at) : (own.failure ?? failure),
  };
}
