import { agentOf } from '../agents/kinds.ts';
import { groupBy } from '../base/lists.ts';
import { countText } from '../base/text.ts';
import { isAfter } from '../base/time.ts';
import type { Decision } from '../core/decide.ts';
import { describeFault } from '../core/faults/describe.ts';
import type { RunState } from '../core/model/run-state.ts';
import { isLoop } from '../core/runs/loops.ts';
import { shortNames } from '../core/runs/names.ts';
import { type AsksBefore, isGone, isHeadless } from '../core/session/facts.ts';
import { forecast } from '../views/forecast.ts';
import { type Finding, grave, ok, warn } from './finding.ts';

// The checks of the runs themselves. Runs that have one problem share a warning.

const NAMES_LISTED = 5;

const ASKING: Record<Exclude<AsksBefore, 'nothing'>, { does: string; finding: typeof warn }> = {
  commands: { does: 'will stop to ask before commands', finding: grave },
  'carrying-out-plan': { does: 'will stop to have a plan approved', finding: grave },
  'leaving-sandbox': { does: 'may stop to ask for more than the sandbox allows', finding: warn },
};

/** The runs that are watched or, while nothing is armed, could be. */
export function coveredRuns({ runs, mission }: Decision): RunState[] {
  return runs.filter((run) => (mission ? run.role === 'watched' : !isGone(run.facts) || isLoop(run)));
}

/** Such as "shop, blog and 7 more". */
export function namesText(runs: Pick<RunState, 'name'>[], all: Decision['runs']): string {
  const short = shortNames(all.map(({ name }) => name));
  const listed = runs.slice(0, NAMES_LISTED).map(({ name }) => short.get(name) ?? name);
  return listed.join(', ') + (runs.length > listed.length ? ` and ${runs.length - listed.length} more` : '');
}

/** Whether anything works, and whether anything would wake the owner. `tonight` is the decision when armed. */
export function workFindings(decision: Decision, tonight: Decision): Record<string, Finding | null> {
  const pages = forecast(tonight);
  const [first] = pages;
  const session = runsAtWork(decision);
  if (!first)
    return { session, forecast: tonight.mission?.paging ? ok('As things stand, no run would wake you') : null };

  const when = first.at > decision.now ? `at ${decision.desktopClock(first.at)}` : 'now';
  const woken = `${decision.mission ? 'As things stand' : 'Once armed'}, you would be woken ${when}`;
  const runs = pages.flatMap(({ account }) => (account?.who ? { name: account.who } : []));
  if (!first.account)
    return {
      session: session.status === 'ok' ? session : null,
      forecast: warn(`${woken}, as no run is at work`, 'Give an agent its task.'),
    };
  const why =
    runs.length > 1 ? ` by ${runs.length} runs` : `: ${describeFault(first.account, decision.desktopClock).what}`;
  const who = runs.length > 0 ? ` · ${namesText(runs, decision.runs)}` : '';
  return {
    session,
    forecast: warn(woken + why + who, `Get ${runs.length > 1 ? 'each' : 'it'} going again, or leave it out.`),
  };
}

function runsAtWork(decision: Decision): Finding {
  const isBetweenSessions = (run: RunState): boolean =>
    isLoop(run) && !run.pendingFault && isAfter(run.mayGoOnUntil, decision.now);
  const busy = coveredRuns(decision).filter(
    (run) => ['working', 'retrying', 'sleeping'].includes(run.status.state) || isBetweenSessions(run),
  );
  return busy.length > 0
    ? ok(`${countText(busy.length, 'run')} at work`)
    : warn('No run is at work', 'Give an agent its task.');
}

/** A finding for the runs of each agent that stop to ask before the same thing. A headless one has nobody to ask. */
export function askingFindings(decision: Decision): Record<string, Finding> {
  const asking = coveredRuns(decision).filter(({ facts }) => facts.asksBefore && !isHeadless(facts) && !isGone(facts));
  const findings: Record<string, Finding> = {};
  for (const [id, runs] of groupBy(asking, ({ facts }) => `asks:${facts.agent.id}:${facts.asksBefore}`)) {
    const facts = runs[0]?.facts;
    if (!facts?.asksBefore || facts.asksBefore === 'nothing') continue;
    const { name, dialogs, toStopAsking = 'Allow beforehand what the work needs.' } = agentOf(facts);
    const { does, finding } = ASKING[facts.asksBefore];
    const [who, names] = [countText(runs.length, `${name} run`), namesText(runs, decision.runs)];
    const isDeclined = decision.policy.whenAsked === 'decline' && dialogs && facts.asksBefore !== 'carrying-out-plan';
    findings[id] = isDeclined
      ? ok(`Requests for permission are declined for ${who} · ${names}`)
      : finding(`${who} ${does} · ${names}`, toStopAsking);
  }
  return findings;
}
