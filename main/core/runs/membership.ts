import { isAfter, latest, MINUTE } from '../../base/time.ts';
import type { Context, Mission } from '../model/context.ts';
import type { Frozen } from '../model/frozen.ts';
import { isInProjects, watchesEverything } from '../model/mission-plan.ts';
import type { RunState, RunSummary, Runs } from '../model/run-state.ts';
import { type Member, newMember, type SavedMission } from '../model/state.ts';
import type { Activity } from '../session/activity.ts';
import { isGone, isHeadless, lastEvent, locationOf, type SessionFacts } from '../session/facts.ts';
import { hasEndedCleanly } from '../session/status.ts';
import { MOST_RUNS } from './limit.ts';
import { brokenLinkOf } from './links.ts';
import { isLoop } from './loops.ts';

type Candidate = RunSummary & Pick<RunState, 'run' | 'key' | 'progressAt' | 'loop' | 'mayGoOnUntil' | 'hasError'>;

export function isInScope(session: SessionFacts, mission: Mission): boolean {
  return (
    watchesEverything(mission) || mission.sessions?.includes(session.id) || isInProjects(mission, locationOf(session))
  );
}

export function savedMemberOf({ saved: { mission } }: Context, key: string): Readonly<Member> | undefined {
  return mission && Object.hasOwn(mission.members, key) ? mission.members[key] : undefined;
}

/** The run's part in the mission, after what has been said of it and its new prompts. Null if it has none. */
export function memberOf(ctx: Context, mission: Mission, run: Candidate): Member | null {
  const { facts, status } = run;
  const known = savedMemberOf(ctx, run.key);
  if (!belongs(ctx, mission, run, known !== undefined)) return null;
  const member = known?.sessionId === facts.id ? { ...known } : memberForNewSession(facts, known);
  applyUserCommands(ctx, mission, run, member);
  applyDoneReports(ctx, mission, run, member);
  reopenIfPrompted(member, facts.activity);
  if (status.state === 'waiting') member.waitedAt = status.since;
  member.errorSince = run.hasError ? (member.errorSince ?? ctx.now) : null;
  return member;
}

/** Whether a run has worked in this mission. A client that has only stood open has not. */
export function hasWorked(run: Candidate, mission: Mission): boolean {
  const isAtRest = hasEndedCleanly(run.status) || run.status.cause === 'dialog';
  return isActive(run, mission) || run.facts.command !== undefined || isLoop(run) || !isAtRest;
}

/** The members to save. What was said of a run that is out of sight is kept, in case its files come back. */
export function membersToSave(ctx: Context, runs: Runs): Frozen<SavedMission['members']> {
  const saved = ctx.saved.mission?.members ?? {};
  if (!ctx.mission) return saved;
  const present = new Map(runs.flatMap(({ key, member }) => (member ? [[key, member] as const] : [])));
  const saidAt = ({ finishedAt, leftOutAt }: Member): number => latest(finishedAt, leftOutAt) ?? 0;
  const lost = Object.entries(saved)
    .filter(([key, member]) => !present.has(key) && saidAt(member) > 0)
    .sort(([, a], [, b]) => saidAt(b) - saidAt(a));
  return Object.fromEntries([...present, ...lost.slice(0, MOST_RUNS)]);
}

export function isNamed({ key, facts, run }: Candidate, sessionId: string | null): boolean {
  return (
    sessionId !== null && (sessionId === key || sessionId === facts.id || (run.past?.ids.includes(sessionId) ?? false))
  );
}

function isActive({ facts, progressAt }: Candidate, mission: Mission): boolean {
  return !isAfter(mission.armedAt, latest(facts.activity.promptAt, facts.activity.progressAt, progressAt));
}

function belongs(ctx: Context, mission: Mission, run: Candidate, isKnown: boolean): boolean {
  const { facts, status } = run;
  const { armedAt } = mission;
  if (facts.command && !isAfter(armedAt, facts.command.exit?.at ?? Infinity)) return true;
  // A member stays one while its link is down, as only its host can say whether it lies in the mission's projects.
  if (isKnown && brokenLinkOf(ctx, run)) return true;
  const isAskedFor = mission.sessions?.some((id) => isNamed(run, id) || (isKnown && run.sessions > 1));
  if (!isAskedFor && !isInScope(facts, mission)) return false;
  if (isKnown) return true;
  if (run.hasError) return facts.files?.some(({ modifiedAt }) => modifiedAt > armedAt) ?? false;

  const isStillAlive = facts.client?.liveness === 'alive' && facts.client.startedAt <= armedAt;
  // Any record since arming counts, also the error of a client that died before the first pass.
  const hasWritten = isAfter(lastEvent(facts), armedAt);
  const isRecent = isAfter(lastEvent(facts), armedAt - ctx.policy.stallMinutes * MINUTE);
  const wasMidTurn = isRecent && facts.activity.turn === 'open' && facts.client?.liveness !== 'alive' && !isGone(facts);
  const wasBetweenSessions = isLoop(run) && hasEndedCleanly(status) && isAfter(run.mayGoOnUntil, armedAt);
  return isActive(run, mission) || isStillAlive || hasWritten || wasMidTurn || wasBetweenSessions;
}

/**
 * A run's part in the mission once a new session takes it over. A loop stays left out, and one started by hand is
 * watched again.
 */
function memberForNewSession(session: SessionFacts, known: Member | undefined): Member {
  const { noticed, finishedAt, wasFinishedAt, leftOutAt, snoozedUntil } = known ?? {};
  return newMember({
    sessionId: session.id,
    noticed,
    finishedAt,
    wasFinishedAt,
    snoozedUntil,
    leftOutAt: isHeadless(session) ? leftOutAt : null,
  });
}

function applyUserCommands({ facts }: Context, mission: Mission, run: Candidate, member: Member): void {
  for (const input of facts.inputs) {
    if (!('sessionId' in input) || !isNamed(run, input.sessionId) || input.at < mission.armedAt) continue;
    if (input.type === 'done') Object.assign(member, { finishedAt: input.at, finishedBy: 'done' });
    if (input.type === 'leave-out') member.leftOutAt = input.leftOut ? input.at : null;
    if (input.type === 'snooze-run') member.snoozedUntil = input.minutes > 0 ? input.at + input.minutes * MINUTE : null;
  }
}

/** `done` on another host is a fact that stays in sight, so it counts only for the turn in which it was run. */
function applyDoneReports({ facts }: Context, mission: Mission, run: Candidate, member: Member): void {
  for (const { id, at } of facts.doneReports) {
    const isOwn = isNamed(run, id) || run.facts.command?.id === id;
    const isCurrent = at >= mission.armedAt && !isAfter(turnBeginning(run.facts.activity), at);
    if (isOwn && isCurrent) Object.assign(member, { finishedAt: at, finishedBy: 'done' });
  }
}

function turnBeginning({ promptAt, turnBeganAt, firstEventAt }: Activity): number | null {
  return latest(promptAt, turnBeganAt, firstEventAt);
}

/** A new turn reopens a finished run. An agent that runs `done` still has its turn to end, but a verdict holds only for the stop that it saw. */
function reopenIfPrompted(member: Member, activity: Activity): void {
  const { promptAt, lastEventAt } = activity;
  const isJudged = member.finishedBy === 'judge';
  const resumedAt = isJudged ? lastEventAt : turnBeginning(activity);
  if (member.finishedAt === null || !isAfter(resumedAt, member.finishedAt)) return;
  member.wasFinishedAt = isJudged && !isAfter(promptAt, member.finishedAt) ? null : member.finishedAt;
  member.finishedAt = null;
}
