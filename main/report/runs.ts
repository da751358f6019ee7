import { resumeLine } from '../agents/resume.ts';
import type { NightRun } from '../contract/night.ts';
import { isQuestion } from '../core/model/fault-cause.ts';
import type { Policy } from '../core/policy.ts';
import { shortNames } from '../core/runs/names.ts';
import { type Counts, countStandings, STANDINGS, type Standing } from '../core/runs/standing.ts';
import type { SessionState } from '../core/session/facts.ts';
import { splitHost } from '../core/session/host.ts';
import type { Ending } from '../core/session/wording.ts';
import type { RunLedger } from '../storage/ledgers.ts';
import { isStanding, lostHostOf, type PastFault } from './faults.ts';
import { isRest, type LoggedRun } from './logged-runs.ts';
import { costOf } from './prices.ts';

const ENDINGS: Record<Ending, string> = {
  finished: 'finished',
  question: 'stopped with a question',
  blocked: 'stopped, and needs you',
  paused: 'stopped before the work was done',
  unclear: 'stopped without saying that it was done',
};

const STATES: Record<SessionState, string> = {
  working: 'still working',
  retrying: 'retrying the API',
  stalled: 'stalled',
  looping: 'going in circles',
  waiting: 'waiting for you',
  failed: 'stopped by an error',
  crashed: 'died mid-turn',
  limited: 'at a usage limit',
  sleeping: 'waiting to go on by itself',
  idle: 'idle',
  exited: 'exited',
};

/** How a run stands that has neither an open fault nor an ending. Any other state is rest. */
const STANDING_OF_STATE: Partial<Record<SessionState, Standing>> = {
  working: 'working',
  retrying: 'working',
  sleeping: 'working',
  waiting: 'asks',
  stalled: 'fault',
  looping: 'fault',
  failed: 'fault',
  crashed: 'fault',
};

/** What the log says of each run. Those that need a person come first. */
export function runsOf(
  loggedRuns: LoggedRun[],
  faults: PastFault[],
  isNightOver: boolean,
  hosts: Policy['hosts'],
): NightRun[] {
  const short = shortNames(loggedRuns.map(({ name }) => name));
  const open = faults.filter(isStanding);
  const runs = loggedRuns.map((run): NightRun => {
    const { id, name, agent, runEvent, files, ending, periods, isLeftOut } = run;
    const state = periods.at(-1)?.state ?? null;
    const description = describeRun(run, state, isNightOver);
    return {
      id,
      name,
      shortName: short.get(name) ?? name,
      standing: lastStandingOf(run, state, open),
      agent: agent.id,
      agentName: agent.name,
      ending,
      state,
      description: isLeftOut ? `${description}, and left out` : description,
      lastWords: null,
      commits: [],
      tokens: null,
      costUsd: null,
      resumeCommand: runEvent && Object.values(files).includes(agent.id) ? resumeLine(runEvent, hosts) : null,
    };
  });
  return runs.sort((a, b) => STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing));
}

/** As on a live night, a fault that belongs to no run needs a person too, and a lost link is counted by its runs. */
export function countsOf(runs: NightRun[], faults: PastFault[]): Counts {
  const standings = runs.map(({ standing }) => standing);
  const ofNoRun = faults.filter((fault) => isStanding(fault) && !fault.run && !lostHostOf(fault.logged));
  return countStandings(standings, ofNoRun.length);
}

function describeRun(
  { runEvent, ending, isStopped }: LoggedRun,
  state: SessionState | null,
  isNightOver: boolean,
): string {
  if (isStopped && ending !== 'finished') return 'stopped by Session Watchdog';
  if (ending) return ENDINGS[ending];
  if (!state) return 'not seen';
  const when = isNightOver ? ' when the night ended' : '';
  if (isRest(state)) return runEvent?.isBetweenRounds ? `between two rounds${when}` : STATES[state];
  return state === 'failed' || state === 'crashed' ? STATES[state] : STATES[state] + when;
}

function lastStandingOf(run: LoggedRun, state: SessionState | null, open: PastFault[]): Standing {
  const { runEvent, ending, isLeftOut, isStopped } = run;
  const why = open.find((fault) => fault.run === run)?.logged.about[0]?.why;
  if (why) return isQuestion(why) ? 'asks' : 'fault';
  if (isLeftOut) return 'unwatched';
  if (ending === 'finished') return 'done';
  if (runEvent && open.some(({ logged }) => lostHostOf(logged) === splitHost(runEvent.id).hostId)) return 'fault';
  if (isStopped) return 'stopped';
  if (hasStoppedShort(run)) return ending === 'question' ? 'asks' : 'fault';
  return runEvent?.isBetweenRounds ? 'working' : (STANDING_OF_STATE[state ?? 'idle'] ?? 'idle');
}

export function hasStoppedShort({ ending }: Pick<NightRun, 'ending'>): boolean {
  return ending === 'question' || ending === 'blocked' || ending === 'paused';
}

/** A run with what its transcripts and checkouts add. */
export function withLedger(run: NightRun, ledger: RunLedger | undefined, ownPrices: string[]): NightRun {
  if (!ledger) return run;
  const { lastWords, commits, tokens } = ledger;
  const { usd, unpricedModels } = costOf(ledger, ownPrices);
  const costUsd = tokens === null || unpricedModels.length > 0 ? null : Number(usd.toFixed(6));
  return { ...run, lastWords: lastWords?.text ?? null, commits, tokens, costUsd };
}
