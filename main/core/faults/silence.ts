import { listText } from '../../base/text.ts';
import { isAfter, latest, MINUTE, toTheMinute } from '../../base/time.ts';
import { verdictAwaitedUntil } from '../judging/triage.ts';
import { areAllFinished, isAnyToolCalled } from '../mission/quiet.ts';
import { openFaults } from '../model/fault.ts';
import { causeOfStatus, type FaultCause, type Hold } from '../model/fault-cause.ts';
import { accountOf, type Mission, type PendingFault, type Roll, type RunState, watchedRuns } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import { isScriptGoingOn } from '../runs/loops.ts';
import { isInScope } from '../runs/membership.ts';
import { isGone } from '../session/facts.ts';
import { hasEndedCleanly } from '../session/status.ts';

const MISSION_KEY = 'mission';

/** The last progress that counts for the mission, or in any run when nothing is armed. */
export function missionProgress(night: Pick<Roll, 'mission' | 'runs'>): number | null {
  const { mission, runs } = night;
  if (!mission) return latest(...runs.map(({ progressAt }) => progressAt));
  const members = runs.filter(({ role }) => role !== 'outside');
  // An older client has no registry, so one that was quiet at arming may well be alive.
  const counted =
    members.length > 0
      ? members.filter(({ role }) => role !== 'left-out')
      : runs.filter(({ facts }) => isInScope(facts, mission) && !isGone(facts));
  return latest(...counted.map(progressThatCounts(night)));
}

/**
 * The floor under every other rule. The silence is laid at the door of the run that worked last, so that an
 * outage which is also that run's fault stays one fault, with one count and one acknowledgement.
 */
export function findSilence(
  draft: Draft<'expectingAt'>,
  night: Roll,
  mission: Mission,
): { found?: { key: string; pendingFault: PendingFault }; hold?: Hold } {
  const { now } = night;
  const watched = watchedRuns(night);
  const progressAt = missionProgress(night);
  const dueAt = silenceDueAt(draft, night, mission);
  if (watched.some(({ status }) => isAfter(status.expectedBackAt, now))) draft.expectingAt = toTheMinute(now);
  if (now < dueAt || mission.isQuiet) return {};

  const last = whoseSilence(night, mission);
  if (last?.pendingFault && last.pendingFault.dueAt <= now) return {};
  const hold = holdOn(draft, night, mission);
  if (hold) return { hold };

  const { liveProcesses, agentNames } = night.facts;
  const isAllLeftOut = watched.length === 0 && night.runs.some(({ role }) => role === 'left-out');
  const why: FaultCause = { kind: 'silence', progressAt, armedAt: mission.armedAt, isAllLeftOut, liveProcesses };
  const agent = agentNames.length === 1 ? agentNames.join() : 'agent';
  const who = watched.length === 1 && last ? last.name : listText(agentNames);
  const pendingFault = { since: dueAt, dueAt, progressAt, sessionId: last?.facts.id ?? null, who, agent, why };
  return { found: { key: last?.key ?? MISSION_KEY, pendingFault } };
}

export function silenceDueAt(draft: Draft, night: Roll, mission: Mission): number {
  const { runs, policy } = night;
  const progressAt = missionProgress(night);
  // Arming, new work after the quiet, leaving a run out and the very first prompt each show that someone is there.
  const attendedAt = latest(
    draft.mission?.wokeAt,
    ...runs.map(({ member }) => member?.leftOutAt),
    ...runs.map(({ role, facts }) =>
      progressAt === null && role === 'watched' && !isGone(facts) ? facts.activity.firstPromptSinceProgress?.at : null,
    ),
  );
  const earliest = Math.max(mission.armedAt, attendedAt ?? 0) + policy.stallMinutes * MINUTE;
  if (progressAt === null) return earliest;

  // Output that still grows may be a long job's or only a server's, so it doubles the time and no more.
  const threshold = policy.inactivityThresholdMinutes * MINUTE;
  const isOpen = isSilenceOpen(draft);
  const outputAt = latest(
    ...watchedRuns(night).map(({ facts }) => (isOpen || isGone(facts) ? null : facts.backgroundOutputAt)),
  );
  const putOffUntil = Math.min((outputAt ?? 0) + threshold / 2, progressAt + 2 * threshold);
  return Math.max(earliest, progressAt + threshold, putOffUntil);
}

/** Why silence would not page as the runs stand, if it would not. */
export function holdOn(draft: Draft, night: Roll, mission: Mission): Hold | null {
  const { policy, now } = night;
  const watched = watchedRuns(night);
  if (mission.isQuiet) return 'finished';
  const expected = watched.find(({ status }) => isAfter(status.expectedBackAt, now));
  if (expected) return accountOf(expected, causeOfStatus(expected.status));
  // Its files do not all change in the same instant as it wakes.
  if (draft.expectingAt !== null && now < draft.expectingAt + policy.graceMinutes * MINUTE) return 'due-back';
  if (areAllFinished(draft, night)) return 'background';
  if (watched.some((run) => isAfter(verdictAwaitedUntil(night, run), now))) return 'verdict';

  // A prompt makes no long rest a fault: the turn gets its time, and pages for itself if it stalls.
  const isOpen = isSilenceOpen(draft);
  const starting = watched.filter((run) => !isOpen && isStartingTurn(run));
  switch (mission.whenIdle ?? policy.whenIdle) {
    case 'page':
      return null;
    case 'page-unless-finished':
      return isWorkFinished(night, mission, starting) ? 'finished' : null;
    case 'notify': {
      const allEnded = watched.every(
        (run) => hasEndedCleanly(run.status) || run.pendingFault || starting.includes(run),
      );
      return allEnded && watched.some(({ progressAt }) => progressAt !== null) ? 'notify' : null;
    }
  }
}

function isSilenceOpen(draft: Draft): boolean {
  return openFaults(draft).some(({ kind }) => kind === 'silence');
}

/** It has been prompted, and has yet to show whether it will work. */
function isStartingTurn({ status, facts, calledToolAt }: RunState): boolean {
  const isInTurn = status.state === 'working' || status.state === 'retrying';
  return isInTurn && (facts.activity.firstPromptSinceProgress !== null || calledToolAt === null);
}

/** A run with a fault pages for itself. */
function isWorkFinished({ runs, policy, now }: Roll, mission: Mission, starting: RunState[]): boolean {
  const workers = runs.filter(
    ({ role, calledToolAt }) => (role === 'watched' || role === 'finished') && !isAfter(mission.armedAt, calledToolAt),
  );
  const isScriptStuck = ({ facts }: RunState): boolean =>
    isScriptGoingOn(facts) && !isAfter(facts.command?.outputAt, now - policy.inactivityThresholdMinutes * MINUTE);
  const isFinished = (run: RunState): boolean =>
    run.role === 'finished' || (run.ended?.ending === 'finished' && !isScriptStuck(run)) || starting.includes(run);
  return workers.some(isFinished) && workers.every((run) => isFinished(run) || run.pendingFault !== null);
}

function progressThatCounts(night: Pick<Roll, 'runs'>): (run: RunState) => number | null {
  return isAnyToolCalled(night) ? ({ workAt }) => workAt : ({ progressAt }) => progressAt;
}

function whoseSilence(night: Roll, mission: Mission): RunState | undefined {
  const progressOf = progressThatCounts(night);
  const outranks = (run: RunState, other: RunState | undefined): boolean =>
    !other ||
    isAfter(progressOf(run), progressOf(other)) ||
    (progressOf(run) === progressOf(other) && run.pendingFault !== null && other.pendingFault === null);
  const latestOf = (runs: RunState[]): RunState | undefined =>
    runs.reduce<RunState | undefined>((best, next) => (outranks(next, best) ? next : best), undefined);

  const watched = watchedRuns(night);
  const last = latestOf(watched);
  if (!last?.pendingFault || last.pendingFault.dueAt > night.now) return last;
  // Another run's fault does not explain why one that was waiting for something never woke.
  const sleepers = watched.filter(
    ({ status, pendingFault, progressAt }) =>
      status.state === 'sleeping' && !pendingFault && isAfter(progressAt, mission.armedAt),
  );
  return latestOf(sleepers) ?? last;
}
