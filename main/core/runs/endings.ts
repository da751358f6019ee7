import { isAfter, latest, MINUTE } from '../../base/time.ts';
import { triageOf } from '../judging/inquiries.ts';
import type { Context, Mission } from '../model/context.ts';
import { causeOfEnding, type FaultCause } from '../model/fault-cause.ts';
import type { Frozen } from '../model/frozen.ts';
import type { PendingFault, RunState } from '../model/run-state.ts';
import type { Judging } from '../model/state.ts';
import { settleTime } from '../policy.ts';
import type { Ended } from '../session/ending.ts';
import { ownWordOf } from '../session/own-word.ts';
import { isLoop } from './loops.ts';
import { withFault } from './pending-faults.ts';

/** Acts on how a run that is at rest ended: some endings finish it, and some are faults. */
export function withEnding(ctx: Context, mission: Mission, run: RunState, judging: Frozen<Judging>): RunState {
  const { ended, member, pendingFault } = run;
  if (!member || !ended || ended.at === null || run.role !== 'watched' || pendingFault?.why.kind === 'exit') return run;
  const isTalk = staysFinished(ctx, mission, run, ended);
  if (isTalk || finishes(ctx, mission, run, ended, judging)) {
    const finishedBy = isTalk ? 'talk' : ended.by === 'judge' ? 'judge' : 'ending';
    return { ...run, role: 'finished', member: { ...member, finishedAt: ended.at, finishedBy } };
  }
  // A loop has stopped only when all its workers have, and the last of them answers for it.
  const why = pendingFault || run.loop?.isOutlived ? null : causeOfStop(ctx, run, ended, judging);
  return why ? withStopFault(ctx, mission, run, why, ended.at) : run;
}

/** Whether a fault rests on how a turn ended, which a verdict may yet overturn. */
export function isFromEnding({ why }: PendingFault): boolean {
  return ['ending', 'verdict', 'loop-stopped', 'nudged-in-vain', 'loose-end'].includes(why.kind);
}

/** Whether a finished run has only talked since, as after the owner's last question before bed. */
function staysFinished(
  { policy }: Context,
  mission: Mission,
  { member, facts, pendingFault, script }: RunState,
  { ending }: Ended,
): boolean {
  const { earlierEnding, workPromptAt, nudged } = facts.activity;
  // Read the turn before this one too, as no pass may have seen the run finished in between.
  const saidDoneAt = earlierEnding && ownWordOf(earlierEnding, policy) === 'done' ? earlierEnding.at : null;
  const finishedAt = latest(member?.wasFinishedAt, saidDoneAt);
  const isTalk = (ending === 'finished' || ending === 'unclear') && !isAfter(workPromptAt, finishedAt);
  return isTalk && !isAfter(mission.armedAt, finishedAt) && !pendingFault && !nudged?.isForFault && script !== 'alive';
}

function finishes(
  { policy, now }: Context,
  mission: Mission,
  run: RunState,
  ended: Ended,
  judging: Frozen<Judging>,
): boolean {
  const { ending, by, at, looseEnd } = ended;
  const exit = run.facts.command?.exit;
  if (exit?.code === 0 && !exit.isByCtrlC)
    return !run.pendingFault && (ending === 'finished' || (ending === 'unclear' && !looseEnd));
  if (ending !== 'finished' || isAfter(mission.armedAt, at)) return false;
  // While its script lives, a round's word finishes only that round.
  if (run.script === 'alive' && by !== 'plan') return false;
  // Wait a moment while the client is still busy, as a Stop hook may send the agent back to work.
  const mayGoOn = run.facts.client?.status === 'busy' && isAfter(at, now - settleTime(policy));
  if (by === 'own-word' || by === 'plan') return !mayGoOn;
  return by === 'judge' && (!isLoop(run) || triageOf(judging, run.facts)?.isLastRound === true);
}

function withStopFault(
  { policy, now }: Context,
  mission: Mission,
  run: RunState,
  why: FaultCause,
  since: number,
): RunState {
  if (isAfter(mission.armedAt, run.mayGoOnUntil ?? since + policy.stallMinutes * MINUTE)) return run;
  const waitsUntil = run.mayGoOnUntil ?? 0;
  const dueAt = Math.max(since + policy.graceMinutes * MINUTE, waitsUntil);
  return withFault(
    run,
    { since, dueAt, progressAt: run.progressAt, why },
    Math.max(since + settleTime(policy), waitsUntil),
    now,
  );
}

function causeOfStop({ policy }: Context, run: RunState, ended: Ended, judging: Frozen<Judging>): FaultCause | null {
  const { ending, by, at } = ended;
  const { facts } = run;
  // A turn that our own Escape ended needs a nudge. It reads as a person's interruption, but nobody is there to go on.
  const abortedAt = judging.sessions[facts.id]?.abortedAt ?? 0;
  if (facts.activity.interrupted && Math.abs((at ?? 0) - abortedAt) < MINUTE)
    return { kind: 'verdict', verdict: 'NEEDS_NUDGE' };
  if (ended.isAttended) return null;

  const onlyNotifies = policy.whenIdle === 'notify';
  const verdict = triageOf(judging, facts)?.verdict;
  // The judge's own words stay out of the page, as they may quote the transcript.
  if (by === 'judge' && ending !== 'question' && verdict && verdict !== 'FINE' && verdict !== 'DONE')
    return { kind: 'verdict', verdict };
  const stoppedShort = ending !== 'finished' && ending !== 'unclear';
  if (stoppedShort && !(by === 'wording' && onlyNotifies)) return causeOfEnding(ended);
  // Talk that says nothing does not end the fault that the nudge was for.
  if (ending !== 'finished' && facts.activity.nudged?.isForFault) return { kind: 'nudged-in-vain', at };
  // A script that still runs may have work of its own between two rounds.
  const hasStopped =
    run.loop && run.script !== 'alive' && !(ending === 'finished' && (by === 'own-word' || by === 'plan'));
  return hasStopped && !onlyNotifies
    ? { kind: 'loop-stopped', sessions: Math.max(run.sessions, run.loop.rounds), at }
    : null;
}
