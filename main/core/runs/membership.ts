import { isAfter, latest, MINUTE, utcText } from '../../base/time.ts';
import { type Context, inputsOf } from '../model/context.ts';
import { causeOfStatus } from '../model/fault-cause.ts';
import { isInProjects, watchesEverything } from '../model/mission-plan.ts';
import { type Mission, notePendingFault, type Roll, type RunState, type Traced } from '../model/phases.ts';
import { type Draft, type Member, newMember } from '../model/state.ts';
import { isGone, isHeadless, lastEvent, lastProgress, type SessionFacts } from '../session/facts.ts';
import { hasEndedCleanly } from '../session/status.ts';
import { MOST_RUNS } from './limit.ts';
import { isLoop, nextSessionDue } from './loops.ts';
import { nameRuns } from './names.ts';
import { keepRuns } from './runs.ts';

type Members = Record<string, Member>;

/** Gives every run its name, its part in the mission, and the concern that its state calls for. */
export function findMembers(draft: Draft<'mission' | 'runs'>, { traced, ...looked }: Traced): Roll {
  const { mission } = looked;
  const members = (mission && draft.mission?.members) ?? {};
  const runs = traced.map((course): RunState => {
    const unjudged = { member: null, hasWorked: false, ended: null, pendingFault: null, upcomingFault: null };
    const progressAt = lastProgress(course.facts);
    const mayGoOnUntil = nextSessionDue(course, looked.policy);
    return { key: course.run.key, name: '', role: 'outside', progressAt, mayGoOnUntil, ...unjudged, ...course };
  });
  if (mission) for (const run of runs) if (belongs(run, members, mission, looked)) enrol(run, members, mission, looked);
  dropLostMembers(members, runs);

  // Yesterday's runs must not lengthen the names on tonight's pages.
  const names = new Map([...nameRuns(runs), ...nameRuns(runs.filter(({ member }) => member))]);
  for (const run of runs) {
    run.name = names.get(run.key) ?? '';
    if (mission && run.member) findConcern(run, mission, looked);
    logChanges(looked, run);
  }
  keepRuns(draft, looked, runs);
  return { runs, ...looked };
}

export function isInScope(session: SessionFacts, mission: Mission): boolean {
  return watchesEverything(mission) || mission.sessions?.includes(session.id) || isInProjects(mission, session.cwd);
}

function isNamed({ key, facts, run }: RunState, sessionId: string | null): boolean {
  return (
    sessionId !== null && (sessionId === key || sessionId === facts.id || (run.past?.ids.includes(sessionId) ?? false))
  );
}

function isActive({ facts, progressAt }: RunState, mission: Mission): boolean {
  return !isAfter(mission.armedAt, latest(facts.activity.promptAt, facts.activity.progressAt, progressAt));
}

function belongs(run: RunState, members: Members, mission: Mission, { policy }: Context): boolean {
  const { facts, status } = run;
  const isKnown = Object.hasOwn(members, run.key);
  const isAskedFor = mission.sessions?.some((id) => isNamed(run, id) || (isKnown && run.sessions > 1));
  if (facts.command && !isAfter(mission.armedAt, facts.command.exit?.at ?? Infinity)) return true;
  if (!isAskedFor && !isInScope(facts, mission)) return false;

  if (run.error)
    return isKnown || isAfter(latest(...(facts.files ?? []).map((file) => file.modifiedAt)), mission.armedAt);
  const isStillAlive = facts.client?.liveness === 'alive' && facts.client.startedAt <= mission.armedAt;
  // It may have died before the first look, but it lived to write an error.
  const hasWritten = isAfter(lastEvent(facts), mission.armedAt);
  const isRecent = isAfter(lastEvent(facts), mission.armedAt - policy.stallMinutes * MINUTE);
  const wasMidTurn = isRecent && facts.activity.turn === 'open' && facts.client?.liveness !== 'alive' && !isGone(facts);
  const wasBetweenSessions = isLoop(run) && hasEndedCleanly(status) && isAfter(run.mayGoOnUntil, mission.armedAt);
  return isKnown || isActive(run, mission) || isStillAlive || hasWritten || wasMidTurn || wasBetweenSessions;
}

function enrol(run: RunState, members: Members, mission: Mission, context: Context): void {
  const { facts, status, key } = run;
  const member = memberFor(facts, Object.hasOwn(members, key) ? members[key] : undefined);
  members[key] = member;
  obeyOrders(run, member, mission, context);
  if (status.state === 'waiting') member.waitedAt = status.since;
  run.member = member;
  run.role = member.leftOutAt !== null ? 'left-out' : member.finishedAt !== null ? 'finished' : 'watched';
  member.errorSince = run.error ? (member.errorSince ?? context.now) : null;
  run.hasWorked =
    isActive(run, mission) ||
    facts.command !== undefined ||
    isLoop(run) ||
    !(hasEndedCleanly(status) || status.cause === 'dialog');
}

/** A loop that was left out stays so. Whoever starts again by hand expects to be watched. */
function memberFor(session: SessionFacts, known: Member | undefined): Member {
  if (known?.sessionId === session.id) return known;
  const { noticed, finishedAt, wasFinishedAt, leftOutAt, snoozedUntil, restarts } = known ?? {};
  return newMember({
    sessionId: session.id,
    noticed,
    finishedAt,
    wasFinishedAt,
    snoozedUntil,
    restarts,
    leftOutAt: isHeadless(session) ? leftOutAt : null,
  });
}

/** What was said of a run is kept for the latest of them, in case its files come back. */
function dropLostMembers(members: Members, runs: RunState[]): void {
  const keys = new Set(runs.map(({ key }) => key));
  const lost = Object.entries(members)
    .filter(([key]) => !keys.has(key))
    .map(([key, { finishedAt, leftOutAt }]) => ({ key, saidAt: latest(finishedAt, leftOutAt) }))
    .sort((a, b) => (b.saidAt ?? 0) - (a.saidAt ?? 0));
  for (const [index, { key, saidAt }] of lost.entries()) if (saidAt === null || index >= MOST_RUNS) delete members[key];
}

function obeyOrders(run: RunState, member: Member, mission: Mission, context: Context): void {
  const { id, activity } = run.facts;
  const isForIt = ({ sessionId, at }: { sessionId: string | null; at: number }): boolean =>
    isNamed(run, sessionId) && at >= mission.armedAt;
  for (const { at } of inputsOf(context, 'done').filter(isForIt)) {
    member.finishedAt = at;
    member.triage = null;
    context.events.push({ event: 'finished', id });
  }
  for (const { at, leftOut } of inputsOf(context, 'leave-out').filter(isForIt)) {
    member.leftOutAt = leftOut ? at : null;
    context.events.push({ event: leftOut ? 'left-out' : 'taken-back', id });
  }
  for (const { at, minutes } of inputsOf(context, 'snooze-run').filter(isForIt)) {
    member.snoozedUntil = minutes > 0 ? at + minutes * MINUTE : null;
    if (member.snoozedUntil) context.events.push({ event: 'run-snoozed', id });
  }
  // An agent that runs `done` still has its turn to end. A judge's word holds only for the stop that it saw.
  const isJudged = member.triage?.verdict === 'DONE';
  const resumedAt = isJudged
    ? activity.lastEventAt
    : latest(activity.promptAt, activity.turnBeganAt, activity.firstEventAt);
  if (member.finishedAt === null || !isAfter(resumedAt, member.finishedAt)) return;
  member.wasFinishedAt = isJudged && !isAfter(activity.promptAt, member.finishedAt) ? null : member.finishedAt;
  member.finishedAt = null;
  context.events.push({ event: 'taken-back', id });
}

function findConcern(run: RunState, mission: Mission, { policy, now }: Context): void {
  const { facts, status, progressAt } = run;
  const { deadline } = status;
  const errorSince = run.member?.errorSince;
  if (run.error && errorSince) {
    const timing = { since: errorSince, dueAt: errorSince + policy.graceMinutes * MINUTE, progressAt };
    notePendingFault(run, timing, { kind: 'error' }, errorSince, now);
  }
  const isOldLoop =
    status.state === 'looping' && isAfter(mission.armedAt - policy.stallMinutes * MINUTE, lastEvent(facts));
  if (deadline && !(isOldLoop && facts.activity.turn !== 'open'))
    notePendingFault(run, deadline, causeOfStatus(status), deadline.since, now);

  // Starting again is no progress, so the first crash's deadline stands. A limit's reset is still waited for.
  const since = run.cutOffAt ?? resumedIdly(facts, mission);
  if (since === null || isAfter(status.expectedBackAt, now)) return;
  const dueAt = Math.min(since + policy.graceMinutes * MINUTE, run.pendingFault?.dueAt ?? Infinity);
  notePendingFault(run, { since, dueAt, progressAt }, run.pendingFault?.why ?? { kind: 'unresumed' }, since, now);
}

/** `--resume` after a crash gives a live, idle process, but the work that was cut off stays undone. */
function resumedIdly({ activity: { turn, lastEventAt }, client }: SessionFacts, mission: Mission): number | null {
  return turn === 'open' && !isAfter(mission.armedAt, lastEventAt) && isAfter(client?.startedAt, lastEventAt)
    ? lastEventAt
    : null;
}

function logChanges(
  { events }: Context,
  { facts, status: { state, cause, since }, member, key, name }: RunState,
): void {
  if (!member || member.logged === `${state}/${cause}`) return;
  member.logged = `${state}/${cause}`;
  events.push({ event: 'session', id: facts.id, lane: key, folder: name, state, cause, sinceUtc: utcText(since) });
}
