import { isAfter, latest, MINUTE } from '../../base/time.ts';
import { settleTime, verdictAwaitedUntil, verdictOn } from '../judging/triage.ts';
import { causeOfEnding, type FaultCause } from '../model/fault-cause.ts';
import { notice } from '../model/notices.ts';
import { type Mission, notePendingFault, type Roll, type RunState } from '../model/phases.ts';
import { hasFailed, type WrappedCommand } from '../session/command.ts';
import { type Ended, endingOf } from '../session/ending.ts';
import { ownWordOf } from '../session/own-word.ts';
import { isLoop, isScriptGoingOn } from './loops.ts';

/** Reads how each run that is at rest ended, and acts on it: some endings finish a run, and some are faults. */
export function heedEndings(night: Roll): void {
  const { mission, policy } = night;
  for (const run of night.runs) {
    const ended = endingOf(run.facts, run.status, verdictOn(run), policy);
    run.ended = ended;
    const { command } = run.facts;
    if (mission && command && hasFailed(command)) noteFailedCommand(night, run, command);
    if (!mission || !ended || ended.at === null || run.role !== 'watched' || run.pendingFault?.why.kind === 'exit')
      continue;
    if (staysFinished(night, mission, run, ended)) finish(night, run, ended, false);
    else if (finishes(night, mission, run, ended)) finish(night, run, ended, run.mayGoOnUntil === null);
    else if (!run.pendingFault) noteStop(night, mission, run, ended, ended.at);
  }
}

/** Finished work is not undone by a turn that only talks, such as the owner's last question before bed. */
function staysFinished(
  { policy }: Roll,
  mission: Mission,
  { member, facts, pendingFault }: RunState,
  { ending }: Ended,
): boolean {
  const { earlierEnding, workPromptAt, nudged } = facts.activity;
  // No pass may have come between the two turns.
  const saidDoneAt = earlierEnding && ownWordOf(earlierEnding, policy) === 'done' ? earlierEnding.at : null;
  const finishedAt = latest(member?.wasFinishedAt, saidDoneAt);
  const isTalk = (ending === 'finished' || ending === 'unclear') && !isAfter(workPromptAt, finishedAt);
  return isTalk && !isAfter(mission.armedAt, finishedAt) && !pendingFault && !nudged?.isForFault;
}

/** The judge sees one session, and cannot know that it is the last of a loop or a script. */
function finishes(night: Roll, mission: Mission, run: RunState, { ending, by, at }: Ended): boolean {
  const exit = run.facts.command?.exit;
  if (exit?.code === 0 && !exit.isByCtrlC) return !run.pendingFault && (ending === 'finished' || ending === 'unclear');
  if (ending !== 'finished' || isAfter(mission.armedAt, at)) return false;
  // A hook may yet send the agent back to work.
  const mayGoOn = run.facts.client?.status === 'busy' && isAfter(at, night.now - settleTime(night));
  return by === 'own-word' ? !mayGoOn : by === 'judge' && !isLoop(run) && !isScriptGoingOn(run.facts);
}

/** It outranks the run's own word that it was done, but a session's error says more. */
function noteFailedCommand({ policy, now }: Roll, run: RunState, { name, exit }: WrappedCommand): void {
  if (!exit || !run.member || run.role === 'left-out' || isAfter(run.member.finishedAt, exit.at)) return;
  run.member.finishedAt = null;
  run.role = 'watched';
  if (run.status.state === 'failed' || run.status.state === 'limited') {
    // Nothing is left to wait for a reset.
    run.status.expectedBackAt = null;
    if (run.pendingFault && run.status.state === 'failed') return;
  }
  const since = Math.min(exit.at, run.pendingFault?.since ?? Infinity);
  const deadline = { since, dueAt: since + policy.graceMinutes * MINUTE, progressAt: run.progressAt };
  notePendingFault(
    run,
    deadline,
    { kind: 'exit', name, code: exit.code, signal: exit.signal, at: exit.at },
    since,
    now,
  );
}

function finish(night: Roll, run: RunState, { at }: Ended, isNews: boolean): void {
  if (run.member) run.member.finishedAt = at;
  run.role = 'finished';
  night.events.push({ event: 'finished', id: run.facts.id });
  if (isNews) notice(night, `${run.name}: finished its work`, run.facts.id);
}

function noteStop(night: Roll, mission: Mission, run: RunState, ended: Ended, since: number): void {
  const { policy, now } = night;
  const why = faultIn(night, mission, run, ended);
  const isOfMission = !isAfter(mission.armedAt, run.mayGoOnUntil ?? since + policy.stallMinutes * MINUTE);
  if (!why || !isOfMission) return;
  // A script that still runs may have work of its own between two sessions.
  const isScriptBusy = why.kind === 'loop-stopped' && isScriptGoingOn(run.facts);
  const waitsUntil = Math.max(
    run.mayGoOnUntil ?? 0,
    isScriptBusy ? since + policy.inactivityThresholdMinutes * MINUTE : 0,
  );
  const opensAt = Math.max(since + settleTime(night), waitsUntil, verdictAwaitedUntil(night, run) ?? 0);
  const dueAt = Math.max(since + policy.graceMinutes * MINUTE, waitsUntil);
  notePendingFault(run, { since, dueAt, progressAt: run.progressAt }, why, opensAt, now);
}

function faultIn({ policy }: Roll, mission: Mission, run: RunState, ended: Ended): FaultCause | null {
  const { ending, by, at } = ended;
  // Our own Escape stops the turn as a person's would, but nobody is there to go on.
  const isOwnEscape = run.facts.activity.interrupted && Math.abs((at ?? 0) - (run.member?.abortedAt ?? 0)) < MINUTE;
  if (isOwnEscape) return { kind: 'verdict', verdict: 'NEEDS_NUDGE' };
  if (ended.isAttended) return null;

  const onlyNotifies = (mission.whenIdle ?? policy.whenIdle) === 'notify';
  const stoppedShort = ending !== 'finished' && ending !== 'unclear';
  const verdict = verdictOn(run);
  // The judge's own words stay out of the page, as they may quote the transcript.
  if (by === 'judge' && ending !== 'question' && verdict && verdict !== 'FINE' && verdict !== 'DONE')
    return { kind: 'verdict', verdict };
  if (stoppedShort && !(by === 'wording' && onlyNotifies)) return causeOfEnding(ended);
  // Talk that says nothing does not end the fault that the nudge was for.
  if (ending !== 'finished' && run.facts.activity.nudged?.isForFault) return { kind: 'nudged-in-vain', at };
  const saidDone = ending === 'finished' && by === 'own-word';
  return isLoop(run) && !saidDone && !onlyNotifies
    ? { kind: 'loop-stopped', sessions: Math.max(run.sessions, run.workers), at }
    : null;
}
