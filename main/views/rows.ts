import { terminalLine } from '../agents/resume.ts';
import { maskSecrets } from '../base/masking.ts';
import { cutText, visibleText } from '../base/text.ts';
import { HOUR } from '../base/time.ts';
import type { RunView } from '../contract/snapshot.ts';
import type { RunRow } from '../contract/view.ts';
import { whyUnstoppable } from '../core/answers/reach.ts';
import type { Decision } from '../core/decide.ts';
import type { RunState } from '../core/model/run-state.ts';
import { isBetweenRounds, STANDINGS } from '../core/runs/standing.ts';
import { activitiesOf, isGone, type SessionState } from '../core/session/facts.ts';
import { describeSteps } from '../core/session/latest-steps.ts';

/** In these states there is nothing to stop. */
const AT_REST: SessionState[] = ['idle', 'exited', 'crashed', 'failed', 'waiting'];
const STRIP_BARS = 30;
const LONGEST_WORDS = 2000;

/** Those that need a person first. Equals go by name, so that a list does not shuffle as the runs work. */
export function inOrder<Run extends RunView>(runs: Run[]): Run[] {
  const rank = ({ standing }: RunView): number => STANDINGS.indexOf(standing);
  return runs.toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name, 'en', { numeric: true }));
}

/** The runs, with what only their cards show. */
export function rowsOf(views: RunView[], decision: Decision): RunRow[] {
  const { runs, policy, now } = decision;
  const byKey = new Map(runs.map((run) => [run.key, run]));
  return inOrder(views).flatMap((view) => {
    const run = byKey.get(view.id);
    if (!run) return [];
    const { latestSteps, lastWords } = run.facts.activity;
    const mayGoOn = !AT_REST.includes(view.state) || run.script === 'alive' || isBetweenRounds(run, now);
    return {
      ...view,
      canStop: mayGoOn && !run.stop && !whyUnstoppable(run, decision),
      terminalCommand: isGone(run.facts) ? null : terminalLine(run.facts, policy.hosts),
      strip: stripOf(run, now),
      steps: describeSteps(latestSteps).split('\n').filter(Boolean),
      lastWords: lastWords?.text ? visibleText(cutText(maskSecrets(lastWords.text), LONGEST_WORDS, 'end')) : null,
    };
  });
}

function stripOf({ facts, run }: RunState, now: number): number[] {
  const bars = new Array<number>(STRIP_BARS).fill(0);
  const turns = [...run.earlier, ...run.childSessions, facts].flatMap(activitiesOf);
  for (const at of turns.flatMap(({ replies }) => replies.times)) {
    const index = STRIP_BARS - 1 - Math.floor((Math.max(0, now - at) / HOUR) * STRIP_BARS);
    if (index >= 0) bars[index] = (bars[index] ?? 0) + 1;
  }
  return bars;
}
