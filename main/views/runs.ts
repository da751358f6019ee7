import { maskSecrets } from '../base/masking.ts';
import { plainLine } from '../base/text.ts';
import { isAfter, utcText } from '../base/time.ts';
import type { ForecastView, RunView, SessionView } from '../contract/snapshot.ts';
import type { Decision } from '../core/decide.ts';
import { reasonOf } from '../core/faults/describe.ts';
import type { RunState } from '../core/model/run-state.ts';
import { STOPPED_BECAUSE } from '../core/remedies/stops.ts';
import { brokenLinkOf } from '../core/runs/links.ts';
import { shortNames } from '../core/runs/names.ts';
import { isBetweenRounds, standingOf } from '../core/runs/standing.ts';
import { startOf } from '../core/runs/succession.ts';
import { describeSession } from '../core/session/describe.ts';
import { endingOf } from '../core/session/ending.ts';
import {
  activitiesOf,
  isHeadless,
  lastEvent,
  lastProgress,
  type SessionFacts,
  sessionName,
} from '../core/session/facts.ts';
import { statusOf } from '../core/session/status.ts';
import { forecast } from './forecast.ts';
import { requestView } from './requests.ts';

type SessionStatus = Pick<RunState, 'facts' | 'status' | 'ended'>;

/** The newest first. */
export function runViews(decision: Decision): RunView[] {
  const short = shortNames(decision.runs.map(({ name }) => name));
  return decision.runs.toReversed().map((run) => ({
    id: run.key,
    name: run.name,
    shortName: short.get(run.name) ?? run.name,
    standing: standingOf(run, decision),
    task: run.facts.activity.task ?? run.run.earlier.at(-1)?.activity.task ?? null,
    doing: doingOf(run),
    branch: run.facts.branch ? plainLine(maskSecrets(run.facts.branch), 120) : null,
    plan: run.plan && { done: run.plan.done, total: run.plan.total },
    agentName: run.facts.agent.name,
    host: run.facts.host,
    headless: isHeadless(run.facts),
    sessionId: run.facts.id,
    sessionCount: run.sessions,
    request: run.status.state === 'waiting' || run.stop ? requestView(run, decision) : null,
    role: run.role,
    stoppedUtc: utcText(run.stop?.at ?? null),
    ...commonView(run, decision),
    ...(isBetweenRounds(run, decision.now) && { description: 'between two rounds' }),
    ...stopView(run, decision),
    ...(brokenLinkOf(decision, run)?.trouble && { description: 'out of sight, as the link to its machine is lost' }),
  }));
}

/** Its open call or, between calls, its last step. A subagent's is more telling than the call that waits for it. */
function doingOf({ facts, status }: RunState): string | null {
  if (!['working', 'looping', 'stalled'].includes(status.state)) return null;
  const turns = activitiesOf(facts).filter(({ turn }) => turn === 'open');
  const busiest = turns.toSorted((a, b) => (a.lastEventAt ?? 0) - (b.lastEventAt ?? 0)).at(-1);
  const call = busiest?.calls.at(-1);
  if (call?.command && call.summary) return call.summary;
  const step = call ?? (busiest?.stepsInTurn ? busiest.latestSteps.at(-1) : undefined);
  return step?.tool ? [plainLine(step.tool, 40), step.summary].filter(Boolean).join(': ') : null;
}

/** A stop that has taken says more than the state does: a round that is held reads as at work, or stalled. */
function stopView({ stop, role }: RunState, { desktopClock }: Decision): Partial<Pick<RunView, 'description'>> {
  if (!stop || stop.obstacle || role === 'watched') return {};
  return { description: `stopped at ${desktopClock(stop.at)}, ${STOPPED_BECAUSE[stop.why]}` };
}

/** The newest first. */
export function sessionViews(decision: Decision): SessionView[] {
  const { mission } = decision;
  return decision.runs
    .flatMap((run) =>
      [...run.run.earlier, ...run.run.childSessions, run.run.session].map((session) => ({ run, session })),
    )
    .sort((a, b) => startOf(a.session) - startOf(b.session))
    .reverse()
    .map(({ run, session }) => {
      const isLatest = session === run.run.session;
      // One that has written nothing yet is only taken to be as its run was left.
      const shown = isLatest && (run.hasError || lastEvent(session) !== null) ? run : statusAlone(session, decision);
      const wasMember = run.member && !isAfter(mission?.armedAt, lastEvent(session));
      return {
        id: session.id,
        runId: run.key,
        role: isLatest
          ? run.role
          : run.run.childSessions.includes(session)
            ? 'child'
            : wasMember
              ? 'superseded'
              : 'outside',
        ...commonView(shown, decision),
      };
    });
}

export function forecastViews(decision: Decision): ForecastView[] {
  return forecast(decision).map(({ key, at, account }) => ({
    runId: key,
    reason: account ? reasonOf([account], decision.desktopClock) : 'silence, as no run is at work',
    atUtc: utcText(at),
  }));
}

function statusAlone(facts: SessionFacts, { policy, now }: Decision): SessionStatus {
  const status = statusOf(facts, { policy, now, tonightEndsAt: Infinity });
  return { facts, status, ended: endingOf(facts, status, { plan: null, triage: null }, policy) };
}

function commonView(
  { facts, status, ended }: SessionStatus,
  { desktopClock }: Decision,
): Omit<SessionView, 'id' | 'runId' | 'role'> {
  return {
    agent: facts.agent.id,
    cwd: facts.cwd,
    folder: sessionName(facts),
    title: facts.title && maskSecrets(facts.title),
    state: status.state,
    cause: status.cause,
    ending: ended?.ending ?? null,
    description: describeSession(status, ended, facts.agent.name, desktopClock),
    lastProgressUtc: utcText(lastProgress(facts)),
    untilUtc: utcText(status.untilAt),
  };
}
