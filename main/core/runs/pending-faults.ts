import { isAfter, MINUTE } from '../../base/time.ts';
import type { Context, Mission } from '../model/context.ts';
import { causeOfStatus, type FaultCause } from '../model/fault-cause.ts';
import type { PendingFault, RunState } from '../model/run-state.ts';
import type { Stop } from '../model/state.ts';
import type { Policy } from '../policy.ts';
import { hasFailed } from '../session/command.ts';
import {
  isAtPrompt,
  isGone,
  lastEvent,
  lastResult,
  lastStep,
  runningTasks,
  type SessionFacts,
} from '../session/facts.ts';
import { hasEndedCleanly } from '../session/status.ts';

// The faults that a run's state shows. Those that its ending shows are in endings.ts.

/** Gives a run a fault that is pending from `opensAt`, and upcoming until then. */
export function withFault(run: RunState, fault: PendingFault, opensAt: number, now: number): RunState {
  if (opensAt <= now) return { ...run, pendingFault: fault };
  return fault.dueAt < (run.upcomingFault?.dueAt ?? Infinity) ? { ...run, upcomingFault: fault } : run;
}

export function withStatusFault({ policy, now }: Context, mission: Mission, run: RunState): RunState {
  const { facts, status, progressAt, member } = run;
  const grace = policy.graceMinutes * MINUTE;
  const errorSince = member?.errorSince;
  if (errorSince)
    return withFault(
      run,
      { since: errorSince, dueAt: errorSince + grace, progressAt, why: { kind: 'error' } },
      now,
      now,
    );

  const { deadline } = status;
  const isOldLoop =
    status.state === 'looping' &&
    facts.activity.turn !== 'open' &&
    isAfter(mission.armedAt - policy.stallMinutes * MINUTE, lastEvent(facts));
  const next =
    deadline && !isOldLoop ? withFault(run, { why: causeOfStatus(status), ...deadline }, deadline.since, now) : run;

  // Starting again is no progress, so the first crash's deadline stands. A limit's reset is still waited for.
  const since = run.cutOffAt ?? resumedIdly(facts, mission);
  if (since === null || isAfter(status.expectedBackAt, now)) return next;
  const { dueAt = Infinity, why = { kind: 'unresumed' } as const } = next.pendingFault ?? {};
  return withFault(next, { since, dueAt: Math.min(since + grace, dueAt), progressAt, why }, since, now);
}

/**
 * Gives a run the fault of its failed command. That outranks its own word that it was done, but a session's error says
 * more.
 */
export function withFailedCommand({ policy, now }: Context, run: RunState): RunState {
  const { member, status, pendingFault, progressAt } = run;
  const { command } = run.facts;
  if (!command?.exit || !hasFailed(command) || !member || run.role === 'left-out') return run;
  const { at, code, signal } = command.exit;
  if (isAfter(member.finishedAt, at)) return run;
  // Stop expecting the run back after a limit's reset, as its command has exited.
  const hasApiError = status.state === 'failed' || status.state === 'limited';
  const next: RunState = {
    ...run,
    role: 'watched',
    member: { ...member, finishedAt: null },
    status: hasApiError ? { ...status, expectedBackAt: null } : status,
  };
  if (pendingFault && status.state === 'failed') return next;
  const since = Math.min(at, pendingFault?.since ?? Infinity);
  const why = { kind: 'exit', name: command.name, code, signal, at } as const;
  return withFault(next, { since, dueAt: since + policy.graceMinutes * MINUTE, progressAt, why }, since, now);
}

/**
 * When a crashed session was resumed without a prompt. Its client lives, but the work that was cut off stays undone.
 */
function resumedIdly({ activity: { turn, lastEventAt }, client }: SessionFacts, mission: Mission): number | null {
  const isResumed =
    turn === 'open' && !isAfter(mission.armedAt, lastEventAt) && isAfter(client?.startedAt, lastEventAt);
  return isResumed ? lastEventAt : null;
}

/** Clears a stopped run's fault, unless it is still at work when the stop's grace is over. */
export function withStop({ policy, now }: Context, run: RunState, { at, obstacle }: Stop): RunState {
  const dueAt = at + policy.graceMinutes * MINUTE;
  const { session, past } = run.run;
  // A round without a reply is being held, and so is not at work. One that is out of sight is recalled with the steps
  // of the round before, so only later steps count.
  const hasReplied = isAfter(lastStep(session), session.isOutOfReach ? past?.endedAt : null);
  const isInTurn = !isGone(session) && session.activity.turn === 'open' && hasReplied && !isAtPrompt(session);
  const goesOn = isInTurn || (isAfter(lastStep(session), dueAt) && session.activity.stoppedBy !== 'watchdog');
  if (now < dueAt || !goesOn) return { ...run, role: 'stopped' };
  return withFault(
    { ...run, role: 'watched' },
    { since: at, dueAt, progressAt: null, why: { kind: 'unstopped', obstacle } },
    dueAt,
    now,
  );
}

/** Gives a fault to a run that has waited for the silence rule's time by itself, whatever other runs do. */
export function withOwnSilence({ policy, now }: Context, mission: Mission, run: RunState): RunState {
  const { facts, status, ended, progressAt } = run;
  if (run.role !== 'watched' || run.pendingFault || ended?.isAttended || run.loop?.isOutlived) return run;
  const threshold = policy.inactivityThresholdMinutes * MINUTE;
  const after = (since: number, why: FaultCause, dueAt = since + threshold): RunState =>
    withFault(run, { since: dueAt, dueAt, progressAt, why }, dueAt, now);
  const restedAt = lastEvent(facts) ?? 0;

  if (run.script === 'alive' && hasEndedCleanly(status) && policy.whenIdle !== 'notify') {
    const since = Math.max(restedAt, facts.command?.outputAt ?? 0, mission.armedAt);
    return after(since, { kind: 'script-silent', since });
  }
  if (isAfter(mission.armedAt, restedAt)) return run;
  if (ended?.looseEnd) return after(restedAt, { kind: 'loose-end', what: ended.looseEnd, at: restedAt });
  // It was asked for a closing line, and has only talked.
  const { nudged, endedBeforeNote } = facts.activity;
  if (ended?.ending === 'unclear' && nudged && !endedBeforeNote && policy.whenIdle !== 'notify') {
    const at = lastResult(facts) ?? restedAt;
    return after(at, { kind: 'loose-end', what: 'closing-line', at });
  }

  // Background work has no clock once the reply reads as finished, as it may be only a server.
  const { promptAt, lastWords } = facts.activity;
  const awaitsWork = status.state === 'sleeping' && status.cause === 'background' && lastWords?.wording !== 'finished';
  if (!awaitsWork || !runningTasks(facts).some(({ startedAt }) => !isAfter(promptAt, startedAt))) return run;
  const since = Math.max(lastResult(facts) ?? restedAt, mission.armedAt);
  return after(since, { kind: 'background', since }, silenceEndsAt(policy, since, facts.backgroundOutputAt));
}

/** When silence after a result is a fault. Output that still grows may be a long job's or only a server's, so it doubles the time and no more. */
export function silenceEndsAt(
  { inactivityThresholdMinutes }: Policy,
  resultAt: number,
  outputAt: number | null,
): number {
  const threshold = inactivityThresholdMinutes * MINUTE;
  return Math.max(resultAt + threshold, Math.min((outputAt ?? 0) + threshold / 2, resultAt + 2 * threshold));
}
