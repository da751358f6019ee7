import type { Condition, FaultView, IncidentView, SessionView, Snapshot } from '../contract.ts';
import { currentPage, hasPagesLeft, nextPageTime } from '../core/alarm.ts';
import type { Decision } from '../core/decide.ts';
import { dueTime, openFaults, ringingFaults } from '../core/faults.ts';
import { hasJudgeCallsLeft } from '../core/judging.ts';
import { reasonOf } from '../core/messages.ts';
import type { Watched } from '../core/pass.ts';
import type { Problem } from '../core/problem.ts';
import { describeStatus } from '../core/reasons.ts';
import { lastProgress, sessionName } from '../core/session.ts';
import { shocksLeft } from '../core/shock-budget.ts';
import { missionProgress } from '../core/silence.ts';
import type { Fault } from '../core/state.ts';
import { plainLine } from '../core/text.ts';
import { utcText } from '../core/time.ts';
import type { Role } from '../storage/lock.ts';

export function snapshotOf(decision: Decision, knownProblems: Problem[], watcher: Role | null): Snapshot {
  const { mission, state, policy, facts, now } = decision;
  const problems = [...knownProblems, ...deliveryProblems(decision), ...judgeProblems(decision)];
  const incident = incidentOf(decision);
  return {
    armed: mission !== null,
    inWindow: decision.inWindow,
    mission: mission && {
      name: mission.name,
      startedUtc: utcText(mission.startedAt),
      expiresUtc: utcText(mission.expiresAt),
      watchNow: mission.watchNow ?? false,
      projects: mission.projects ?? [],
      spec: mission.spec ?? null,
      nudge: mission.nudge ?? policy.nudge.enabled,
      whenIdle: mission.whenIdle ?? policy.whenIdle,
    },
    paging: mission?.paging ? { startsUtc: utcText(mission.paging.start), endsUtc: utcText(mission.paging.end) } : null,
    timeZone: policy.timeZone ?? null,
    condition: conditionOf(decision, incident, problems),
    outcome: decision.outcome,
    reason: decision.reason,
    lastProgressUtc: utcText(missionProgress(decision)),
    snoozedUntilUtc: utcText(state.snoozedUntil),
    incident,
    faults: openFaults(state).map((fault) => faultView(fault, decision)),
    sessions: decision.sessions.map((session) => sessionView(session, decision)).reverse(),
    remarks: mission ? (state.mission?.remarks ?? []).map(({ at, text }) => ({ utc: utcText(at), text })) : [],
    pagers: facts.pagers.map(({ name, afterMinutes, shocks }) => ({ name, afterMinutes, shocks })),
    shocksLeft: shocksLeft(state, now),
    watcher,
    problems: [...new Set(problems.map(({ text }) => plainLine(text, 500)))],
  };
}

/** "Cannot watch or page" outranks everything but a sounding alarm. */
function conditionOf(
  { mission, state, inWindow }: Decision,
  incident: IncidentView | null,
  problems: Problem[],
): Condition {
  if (incident?.ringing) return 'incident';
  if (problems.some(({ disabling }) => disabling)) return 'broken';
  if (!mission) return 'disarmed';
  if (openFaults(state).length > 0 || problems.length > 0 || !mission.paging) return 'attention';
  return inWindow ? 'watching' : 'waiting';
}

/** Faults that are still in their grace, or waiting for the window, are no incident yet. */
function incidentOf({ state, inWindow, now }: Decision): IncidentView | null {
  const faults = openFaults(state);
  const due = faults.filter((fault) => fault.nextPageAt !== null || (inWindow && dueTime(fault) <= now));
  if (due.length === 0) return null;

  const page = currentPage(state);
  const ringing = inWindow ? ringingFaults(state, state.alarm?.faultKeys ?? []) : [];
  return {
    openedUtc: utcText(Math.min(now, ...due.map(dueTime))),
    reason: reasonOf(ringing.length > 0 ? ringing.toReversed() : faults),
    pagesSent: Math.max(...faults.map(({ pagesSent }) => pagesSent)),
    acknowledged: faults.every(({ acknowledgedAt }) => acknowledgedAt !== null),
    ringing: ringing.length > 0,
    pageId: page?.id ?? null,
    deliveries: Object.entries(page?.deliveries ?? {}).map(([pager, { status, detail, dueAt }]) => ({
      pager,
      status,
      detail,
      dueUtc: utcText(dueAt),
    })),
  };
}

function deliveryProblems({ state }: Decision): Problem[] {
  const deliveries = Object.entries(currentPage(state)?.deliveries ?? {});
  const failed = deliveries.filter(([, { status }]) => status === 'retry' || status === 'failed');
  const { error } = state.heartbeat;
  return [
    ...failed.map(([pager, { detail }]) => ({ text: `${pager} could not page: ${detail}` })),
    ...(error && state.heartbeat.isSet ? [{ text: `The heartbeat is failing: ${error}` }] : []),
  ];
}

function judgeProblems(decision: Decision): Problem[] {
  const { mission, policy, state } = decision;
  const isSpent = policy.judge && !hasJudgeCallsLeft(decision);
  const text = isSpent ? 'The judge has reached maxCallsPerNight' : state.mission?.judging.error;
  return mission && text ? [{ text: `${text}. The rules are in charge.` }] : [];
}

function faultView(fault: Fault, decision: Decision): FaultView {
  const acknowledged = fault.acknowledgedAt !== null;
  const paging = decision.mission?.paging;
  const next = Math.max(nextPageTime(fault, decision), paging?.start ?? 0);
  const willPage = !acknowledged && hasPagesLeft(fault, decision) && paging && next < paging.end;
  const { sessionId, reason, pagesSent } = fault;
  return { sessionId, reason, pagesSent, acknowledged, nextPageUtc: willPage ? utcText(next) : null };
}

function sessionView({ facts, status, role }: Watched, { policy, now }: Decision): SessionView {
  return {
    id: facts.id,
    cwd: facts.cwd,
    folder: sessionName(facts),
    title: facts.title,
    state: status.state,
    cause: status.cause,
    description: describeStatus(status, policy.timeZone, now),
    lastProgressUtc: utcText(lastProgress(facts)),
    untilUtc: utcText(status.untilAt),
    role,
  };
}
