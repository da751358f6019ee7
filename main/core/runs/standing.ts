import { isAfter } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import type { Faults } from '../model/fault.ts';
import { isQuestion } from '../model/fault-cause.ts';
import type { RunState, Runs } from '../model/run-state.ts';
import { isGone, type SessionState } from '../session/facts.ts';
import { isLoop } from './loops.ts';

/** How a run stands with its owner, in the order that every list of runs follows. */
export const STANDINGS = ['asks', 'fault', 'working', 'idle', 'stopped', 'done', 'unwatched'] as const;
export type Standing = (typeof STANDINGS)[number];

/** `needYou` includes the faults that belong to no run, such as a spent budget. */
export type Counts = Record<'needYou' | 'working' | 'idle' | 'stopped' | 'done', number>;

/** `faults` are those that are open. */
type StandingContext = Pick<Context, 'mission' | 'now'> & { faults: Faults };

const AT_WORK: SessionState[] = ['working', 'retrying', 'sleeping'];
const IN_TROUBLE: SessionState[] = ['stalled', 'looping', 'failed'];

export function standingOf(run: RunState, { mission, faults, now }: StandingContext): Standing {
  const { key, role, status, ended, pendingFault } = run;
  const fault = faults.find((open) => open.key === key);
  if (fault) return isQuestion(fault.why) ? 'asks' : 'fault';
  if (role === 'left-out' || (mission && role === 'outside')) return 'unwatched';
  if (pendingFault?.why.kind === 'link') return 'fault';
  if (run.stop) return 'stopped';
  if (role === 'finished') return 'done';
  if (isBetweenRounds(run, now) || AT_WORK.includes(status.state)) return 'working';
  if (!mission && isGone(run.facts)) return 'unwatched';
  if (status.state === 'waiting' || ended?.ending === 'question') return 'asks';
  if (IN_TROUBLE.includes(status.state)) return 'fault';
  return ended?.ending === 'finished' ? 'done' : 'idle';
}

export function countRuns(ctx: StandingContext & { runs: Runs }): Counts {
  const standings = ctx.runs.map((run) => standingOf(run, ctx));
  // The runs behind a lost link are counted in its place.
  const ofNoRun = ctx.faults.filter(({ sessionId, why }) => sessionId === null && why.kind !== 'link');
  return countStandings(standings, ofNoRun.length);
}

export function countStandings(standings: Standing[], faultsOfNoRun: number): Counts {
  const count = (...wanted: Standing[]): number => standings.filter((one) => wanted.includes(one)).length;
  return {
    needYou: count('asks', 'fault') + faultsOfNoRun,
    working: count('working'),
    idle: count('idle'),
    stopped: count('stopped'),
    done: count('done'),
  };
}

/** The counts that are not zero, each in words, such as "2 need you". */
export function countLabels(counts: Counts): { kind: keyof Counts; text: string }[] {
  return (['needYou', 'working', 'idle', 'stopped', 'done'] as const).flatMap((kind) => {
    const count = counts[kind];
    const word = kind === 'needYou' ? `${count === 1 ? 'needs' : 'need'} you` : kind;
    return count > 0 ? { kind, text: `${count} ${word}` } : [];
  });
}

/** Such as "2 need you · 7 working · 1 done". */
export function countsText(counts: Counts): string {
  const labels = countLabels(counts).map(({ text }) => text);
  return labels.join(' · ') || 'No runs';
}

/** Whether a loop may yet start another round, however its last one sounded. */
export function isBetweenRounds(run: RunState, now: number): boolean {
  const { status, ended, pendingFault, role, mayGoOnUntil } = run;
  const mayGoOn = role !== 'finished' && ended?.by !== 'own-word' && !pendingFault && isAfter(mayGoOnUntil, now);
  return isLoop(run) && !run.stop && status.state === 'exited' && mayGoOn;
}
