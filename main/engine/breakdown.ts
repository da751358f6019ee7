import type { Problem } from '../base/problem.ts';
import { plainLine } from '../base/text.ts';
import { isAfter, utcText } from '../base/time.ts';
import type { Snapshot } from '../contract/snapshot.ts';
import { beginPass } from '../core/begin-pass.ts';
import type { Decision } from '../core/decide.ts';
import type { Runner } from '../core/model/context.ts';
import type { Input } from '../core/model/inputs.ts';
import { mergeOutputs } from '../core/model/phase.ts';
import { type Breakdown, emptyState, type Message, type State } from '../core/model/state.ts';
import { cancellationsOf, followBreakdown, pageIdOf } from '../core/paging/breakdown.ts';
import type { Role } from '../storage/lock.ts';
import { snapshotOf } from '../views/snapshot.ts';
import type { EffectRunners } from './effect-runner.ts';
import type { Observation, PassResult } from './pass-result.ts';
import type { SavedState } from './saved-state.ts';

const REASON = 'Session Watchdog keeps hitting an error of its own, and is not watching';

/** A stand-in result for a pass that has failed: the mission and the settings, but no run. */
export function brokenPass(
  observation: Observation,
  state: State,
  problems: Problem[],
  role: Role,
  now: number,
): Omit<PassResult, 'acted'> {
  const runner = { id: '', mode: 'command', hasPopup: false, forced: false } as const;
  const facts = {
    ...observation,
    runner,
    sessions: [],
    commands: [],
    deadProcesses: [],
    partialHosts: [],
    inputs: [],
    atKeyboard: false,
    hour12: false,
  };
  const { ctx } = beginPass(
    { ...emptyState(), dismissedMarker: state.dismissedMarker },
    facts,
    observation.config.settings,
    now,
  );
  const decision: Decision = {
    ...ctx,
    ...mergeOutputs(),
    runs: [],
    faults: [],
    silence: { progressAt: null, dueAt: Infinity, hold: null, isHeld: false, found: null, expectingAt: null },
    state,
    outcome: 'watchdog-error',
    reason: REASON,
  };
  const snapshot = { ...snapshotOf(decision, problems, role), forecast: [], ...alarmView(decision) };
  return {
    decision,
    observation,
    snapshot: { ...snapshot, condition: snapshot.incident?.ringing ? 'incident' : 'broken' },
  };
}

interface BreakdownChange {
  before: Breakdown | null;
  breakdown: Breakdown | null;
  isPageDue: boolean;
}

/** Moves the breakdown on by one failed pass, and saves it. There is none without a mission. `id` is for a new one. */
export function saveBreakdown(
  saved: SavedState,
  { mission, inPagingHours, policy, now }: Decision,
  { id, inputs, mode }: { id: string; inputs: Input[]; mode: Runner['mode'] },
): BreakdownChange {
  const before = saved.state.breakdown;
  const facts = { id, inputs, mayPage: inPagingHours && mode !== 'command', policy, now };
  const { breakdown = null, pages = false } = mission ? followBreakdown(before, facts) : {};
  saved.commit({ ...saved.state, breakdown }, now, {});
  return { before, breakdown, isPageDue: pages };
}

/** Sends the page that is due, which does not shock, or takes back those that were acknowledged. */
export function notifyOfBreakdown(
  { pagerJobs, notify }: EffectRunners,
  { before, breakdown, isPageDue }: BreakdownChange,
  { decision, observation: { pagers } }: PassResult,
): void {
  if (before && !before.isAcknowledged && (breakdown?.isAcknowledged ?? true))
    for (const job of cancellationsOf(before, pagers)) pagerJobs.runQueued({ id: '', ...job }, pagers);
  if (breakdown && isPageDue) {
    const send = { pageId: pageIdOf(breakdown), message: breakdownPage(breakdown, decision) };
    for (const { name } of pagers.filter(({ shocks, hasGentleSteps }) => !shocks || hasGentleSteps))
      pagerJobs.send({ pager: name, ...send }, pagers, breakdown, false);
  }
  if (breakdown && !before) notify(REASON);
}

function breakdownPage(breakdown: Breakdown, { mission, now }: Decision): Message {
  const about = { incidentId: breakdown.id, pageNumber: breakdown.pagesSent + 1, sessions: [] };
  return { kind: 'page', reason: REASON, mission: plainLine(mission?.name ?? ''), timeUtc: utcText(now), ...about };
}

/** What the popup and `ack` need of it. */
function alarmView({ state: { breakdown }, mission, inPagingHours, now }: Decision): Partial<Snapshot> {
  if (!breakdown || !mission) return {};
  const { id, since, pagesSent, isAcknowledged: acknowledged } = breakdown;
  const common = { reason: REASON, pagesSent, acknowledged };
  return {
    faults: [{ id, runId: null, sessionId: null, nextPageUtc: null, ...common }],
    incident: {
      openedUtc: utcText(Math.min(since, now)),
      faults: [{ who: '', what: REASON, runId: null }],
      ringing: inPagingHours && !acknowledged && !isAfter(breakdown.snoozedUntil, now),
      pageId: pageIdOf(breakdown),
      deliveries: [],
      ...common,
    },
  };
}
