import type { Problem } from '../base/problem.ts';
import { plainLine } from '../base/text.ts';
import { utcText } from '../base/time.ts';
import type { Condition, FaultLineView, FaultView, IncidentView, Snapshot } from '../contract/snapshot.ts';
import type { Decision } from '../core/decide.ts';
import { describeFault, reasonOf } from '../core/faults/describe.ts';
import { faultLines } from '../core/faults/lines.ts';
import { heldUntil, nextPageAt } from '../core/faults/paging-decision.ts';
import { hasJudgeCallsLeft } from '../core/judging/inquiries.ts';
import { describeUnpriced } from '../core/mission/budget.ts';
import { type Fault, unacknowledged, withOtherUnacknowledged } from '../core/model/fault.ts';
import { kindOf } from '../core/model/fault-cause.ts';
import { watchesEverything } from '../core/model/mission-plan.ts';
import { optional } from '../core/model/phase.ts';
import { currentPage } from '../core/paging/deliveries.ts';
import { pagingContextOf } from '../core/paging/outcome.ts';
import { shocksLeft } from '../core/paging/shock-budget.ts';
import { countRuns } from '../core/runs/standing.ts';
import type { Role } from '../storage/lock.ts';
import { forecastViews, runViews, sessionViews } from './runs.ts';

/** The problems that the engine knows of, and those that follow from the decision. */
export function problemsOf(decision: Decision, known: Problem[]): Problem[] {
  return [
    ...known,
    ...decision.problems,
    ...deliveryProblems(decision),
    ...judgeProblems(decision),
    ...budgetProblems(decision),
  ];
}

export function problemTexts(problems: Problem[]): string[] {
  return [...new Set(problems.map(({ text }) => plainLine(text, 500)))];
}

export function snapshotOf(decision: Decision, knownProblems: Problem[], watcher: Role | null): Snapshot {
  const { mission, state, policy, facts, now } = decision;
  const problems = problemsOf(decision, knownProblems);
  const [plan] = (facts.planCopies ?? []).toSorted((a, b) => b.done - a.done);
  const budgetUsd = policy.budgetUsd ?? null;
  // No page may be lost to what only shows it, and the popup needs none of the lists.
  const shown = <View>(what: string, view: (decision: Decision) => View): View | undefined =>
    optional({ problems }, `Showing ${what}`, () => view(decision));
  const incident = shown('the incident', incidentOf) ?? null;
  const lists = {
    faults: shown('the faults', () => decision.faults.map((fault) => faultView(fault, decision))) ?? [],
    faultLines: shown('the faults', faultLineViews) ?? [],
    counts: shown('the counts', countRuns) ?? countRuns({ mission, now, faults: decision.faults, runs: [] }),
    sessions: shown('the sessions', sessionViews) ?? [],
    runs: shown('the runs', runViews) ?? [],
    forecast: shown('the forecast', forecastViews) ?? [],
  };
  return {
    armed: mission !== null,
    inWindow: decision.inPagingHours,
    mission: mission && {
      name: mission.name,
      startedUtc: utcText(mission.startedAt),
      expiresUtc: utcText(mission.expiresAt),
      watchNow: mission.watchNow ?? false,
      projects: mission.projects ?? [],
      everyFolder: watchesEverything(mission),
      spec: mission.spec ?? null,
      plan: mission.plan ?? null,
      nudge: policy.nudge.enabled,
      restart: policy.restart.enabled,
      whenIdle: policy.whenIdle,
      quiet: state.mission?.quiet.isQuiet ?? false,
      budgetUsd,
      spentUsd: budgetUsd === null ? null : (state.mission?.spending.usd ?? 0),
    },
    paging: mission?.paging ? { startsUtc: utcText(mission.paging.start), endsUtc: utcText(mission.paging.end) } : null,
    plan: mission && plan ? { done: plan.done, total: plan.total } : null,
    timeZone: policy.timeZone ?? null,
    condition: conditionOf(decision, incident, problems),
    outcome: decision.outcome,
    reason: decision.reason,
    lastProgressUtc: utcText(decision.silence.progressAt),
    snoozedUntilUtc: utcText(state.snoozedUntil),
    reminder: state.evening?.reminder ?? null,
    incident,
    ...lists,
    remarks: mission ? (state.mission?.remarks ?? []).map(({ at, text }) => ({ utc: utcText(at), text })) : [],
    pagers: facts.pagers.map(({ name, afterMinutes, shocks }) => ({ name, afterMinutes, shocks })),
    hosts: facts.links.map(({ hostId, state, trouble }) => ({ name: hostId, state, trouble })),
    shocksLeft: shocksLeft(state, now),
    watcher,
    problems: problemTexts(problems),
  };
}

/** The tray's condition. "Cannot watch or page" outranks everything but a sounding alarm. */
function conditionOf(
  { mission, faults, inPagingHours, state }: Decision,
  incident: IncidentView | null,
  problems: Problem[],
): Condition {
  if (incident?.ringing) return 'incident';
  if (problems.some(({ disabling }) => disabling)) return 'broken';
  if (!mission) return 'disarmed';
  if (faults.length > 0 || problems.length > 0 || !mission.paging || state.snoozedUntil !== null) return 'attention';
  return inPagingHours ? 'watching' : 'waiting';
}

/** The open incident. Faults that are still in their grace, or waiting for the paging hours, are none yet. */
function incidentOf({ state, faults, inPagingHours, desktopClock, now }: Decision): IncidentView | null {
  const due = faults.filter((fault) => fault.nextPageAt !== null || (inPagingHours && heldUntil(fault) <= now));
  if (due.length === 0) return null;

  const page = currentPage(state);
  const ringing = inPagingHours && page ? unacknowledged(faults, state.alarm?.faultKeys ?? []) : [];
  const shown = ringing.length > 0 ? withOtherUnacknowledged(ringing.toReversed(), faults) : faults;
  return {
    openedUtc: utcText(Math.min(now, ...due.map((fault) => heldUntil(fault)))),
    reason: reasonOf(shown, desktopClock),
    faults: shown.map((fault) => ({
      kind: kindOf(fault.why),
      ...describeFault(fault, desktopClock),
      runId: runIdOf(fault),
    })),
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

function deliveryProblems({ state, facts }: Decision): Problem[] {
  const deliveries = Object.entries(currentPage(state)?.deliveries ?? {});
  const failed = deliveries.filter(([, { status }]) => status === 'retry' || status === 'failed');
  const { error } = state.heartbeat;
  return [
    ...failed.map(([pager, { detail }]) => ({ text: `${pager} could not page: ${detail}` })),
    ...(error && state.heartbeat.isSet && facts.heartbeat ? [{ text: `The heartbeat is failing: ${error}` }] : []),
  ];
}

function judgeProblems(decision: Decision): Problem[] {
  const { mission, policy, state } = decision;
  const isSpent = policy.judge && state.mission && !hasJudgeCallsLeft(state.mission.judging, policy);
  const text = isSpent ? 'The judge has reached maxCallsPerNight' : state.mission?.judging.error;
  return mission && text ? [{ text: `${text}. The rules are in charge.` }] : [];
}

function budgetProblems({ mission, policy, state }: Decision): Problem[] {
  const models = mission && policy.budgetUsd ? (state.mission?.spending.unpricedModels ?? []) : [];
  return models.map((model) => ({ text: describeUnpriced(model) }));
}

function faultLineViews(decision: Decision): FaultLineView[] {
  const paging = pagingContextOf(decision);
  return faultLines(decision.faults, decision.runs, decision.desktopClock).map(({ what, who, faults }) => ({
    what,
    who,
    faultIds: faults.map(({ key }) => key),
    acknowledged: faults.every(({ acknowledgedAt }) => acknowledgedAt !== null),
    pagesSent: Math.max(...faults.map(({ pagesSent }) => pagesSent)),
    nextPageUtc: utcText(faults.flatMap((fault) => nextPageAt(fault, paging) ?? []).sort((a, b) => a - b)[0] ?? null),
  }));
}

function faultView(fault: Fault, decision: Decision): FaultView {
  const acknowledged = fault.acknowledgedAt !== null;
  const { sessionId, pagesSent } = fault;
  const reason = reasonOf([fault], decision.desktopClock);
  const runId = runIdOf(fault);
  return {
    id: fault.key,
    runId,
    sessionId,
    reason,
    pagesSent,
    acknowledged,
    nextPageUtc: utcText(nextPageAt(fault, pagingContextOf(decision))),
  };
}

function runIdOf({ key, sessionId }: Fault): string | null {
  return sessionId === null ? null : key;
}
