import { MINUTE, utcText } from '../../base/time.ts';
import { noticeOfRun, noticeOfStop } from '../faults/run-notices.ts';
import { causeOfEnding, causeOfStatus } from '../model/fault-cause.ts';
import type { RunSources } from '../model/log-events.ts';
import type { PhaseContext } from '../model/phase.ts';
import { accountOf, type RunState, type Runs } from '../model/run-state.ts';
import type { Member } from '../model/state.ts';
import { hasKnownEnding } from '../session/ending.ts';
import { hasEndedCleanly } from '../session/status.ts';
import { savedMemberOf } from './membership.ts';
import { isBetweenRounds } from './standing.ts';

/** A share's clock may be this far behind ours. */
const CLOCK_SKEW = 15 * MINUTE;

/** Tells the log and the owner what has changed for each run of the mission. Each member then remembers what was told. */
export function logRuns(ctx: PhaseContext, runs: Runs): { runs: Runs; hasNewFiles: boolean } {
  let hasNewFiles = false;
  const told = runs.map((run) => {
    const before = savedMemberOf(ctx, run.key);
    // The pass that ends a mission is the last to see its runs.
    const known = run.member ?? (ctx.hasMissionJustEnded ? before : undefined);
    if (!known) return run;
    const member = { ...known };
    if (run.member) logChanges(ctx, run, member, before);
    hasNewFiles = logFiles(ctx, run, member) || hasNewFiles;
    if (run.role === 'watched') noticeQuietStop(ctx, run, member);
    return run.member ? { ...run, member } : run;
  });
  return { runs: told, hasNewFiles };
}

/** A run's transcripts that were written to since then. `withLatest` adds all those of its latest session. */
export function sourcesOf({ key, run }: RunState, since: number, withLatest = false): RunSources {
  const files = [...run.earlier, ...run.childSessions, run.session].flatMap((session) =>
    (session.files ?? [])
      .filter(({ modifiedAt }) => modifiedAt >= since - CLOCK_SKEW || (withLatest && session === run.session))
      .map(({ path }) => [path, session.agent.id]),
  );
  return { lane: key, files: Object.fromEntries(files) };
}

function logChanges(ctx: PhaseContext, run: RunState, member: Member, before: Member | undefined): void {
  const { id, agent } = run.facts;
  const { state, cause, since } = run.status;
  const hasChanged = (key: 'finishedAt' | 'leftOutAt' | 'snoozedUntil'): boolean =>
    member[key] !== (before?.[key] ?? null);
  if (member.logged !== `${state}/${cause}`)
    ctx.events.push({
      event: 'session',
      id,
      lane: run.key,
      folder: run.name,
      agent,
      state,
      cause,
      sinceUtc: utcText(since),
    });
  member.logged = `${state}/${cause}`;
  if (hasChanged('leftOutAt')) ctx.events.push({ event: member.leftOutAt ? 'left-out' : 'taken-back', id });
  if (hasChanged('snoozedUntil') && member.snoozedUntil) ctx.events.push({ event: 'run-snoozed', id });
  if (!hasChanged('finishedAt')) return;
  ctx.events.push({ event: member.finishedAt ? 'finished' : 'taken-back', id });
  const isNews = member.finishedAt && (member.finishedBy === 'ending' || member.finishedBy === 'judge');
  if (isNews && run.mayGoOnUntil === null) noticeOfRun(ctx, run, 'finished its work');
}

/** Logs what the morning's report needs: how the run ended, and where its transcripts are. True if that is new. */
function logFiles({ events, saved, now }: PhaseContext, run: RunState, member: Member): boolean {
  const { id, agent, cwd, files = [] } = run.facts;
  const isPause = member.finishedAt === null && hasOnlyEndedRound(run, now);
  const ending = member.finishedAt !== null ? 'finished' : isPause ? null : (run.ended?.ending ?? null);
  const recorded = `${id}/${isPause ? 'between-rounds' : ending}/${files.length}`;
  if (recorded === member.recorded) return false;
  const sources = sourcesOf(run, member.recordedAt ?? saved.mission?.armedAt ?? now, member.recordedAt === null);
  events.push({
    event: 'run',
    ...sources,
    id,
    name: run.name,
    agent,
    cwd,
    ending,
    ...(isPause && { isBetweenRounds: true }),
  });
  Object.assign(member, { recorded, recordedAt: now });
  return true;
}

/** Whether a run's last words speak only for one round, as its script lives or its loop's next round is due. */
function hasOnlyEndedRound(run: RunState, now: number): boolean {
  const isWell = run.ended?.ending === 'finished' || run.ended?.ending === 'unclear';
  return isWell && !run.stop && (run.script === 'alive' || isBetweenRounds(run, now));
}

/** Tells of what is worth knowing but is no fault: a clean stop, or a limit that will be waited out. */
function noticeQuietStop(ctx: PhaseContext, run: RunState, member: Member): void {
  const { policy, now } = ctx;
  const { status, ended, hasWorked, pendingFault, progressAt, mayGoOnUntil } = run;
  const hasStood = now >= Math.max((status.since ?? now) + policy.graceMinutes * MINUTE, mayGoOnUntil ?? 0);
  const isStop = (hasEndedCleanly(status) || ended !== null) && hasWorked && hasStood;
  const subject = status.state === 'limited' ? `limit ${status.untilAt}` : isStop ? `stop ${progressAt}` : null;
  if (pendingFault || subject === null || subject === member.noticed) return;
  member.noticed = subject;
  const why = hasKnownEnding(ended) ? causeOfEnding(ended) : causeOfStatus(status);
  noticeOfStop(ctx, run, accountOf(run, why));
}
