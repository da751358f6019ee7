import { groupBy } from '../base/lists.ts';
import { countText } from '../base/text.ts';
import type { Decision } from '../core/decide.ts';
import type { RunState } from '../core/model/run-state.ts';
import { launchOf } from '../core/remedies/restart.ts';
import { isGone, isHeadless } from '../core/session/facts.ts';
import { THIS_HOST } from '../core/session/host.ts';
import type { PassResult } from '../engine/pass-result.ts';
import type { Route } from '../sources/source.ts';
import type { Places } from '../storage/places.ts';
import { type Finding, fixButton, ok, warn } from './finding.ts';
import { areHooksInstalled } from './hooks.ts';
import { namesText } from './run-readiness.ts';

const NO_PROMPT: Route = { way: null, detail: 'it is headless, and has no prompt to come back to' };

interface Reach {
  run: RunState;
  route: Route;
  /** Whether its machine has what `hooks install` adds. */
  hasHooks: boolean;
}

/**
 * Whether a nudge or an answer would reach each live run, and a restart bring it back. Those of one machine that should
 * be within reach, and are not, share a warning.
 */
export async function runsInReach(
  { decision, observation }: PassResult,
  places: Places,
): Promise<Record<string, Finding>> {
  const areInstalled = areHooksInstalled(places);
  const findings: Record<string, Finding> = {};
  const unreached: Reach[] = [];
  for (const run of decision.runs) {
    const session = observation.sessions.find(({ id }) => id === run.facts.id);
    const isLive = decision.mission ? run.role === 'watched' : run.facts.client?.liveness === 'alive';
    const source = session && observation.sources.get(session.source);
    if (!source || !isLive || isGone(run.facts)) continue;
    const route = isHeadless(session) ? NO_PROMPT : await source.route(session.id, areInstalled);
    const link = observation.links.find(({ hostId }) => hostId === session.hostId);
    if (route.way || route === NO_PROMPT || link?.hasOwnWatchdog)
      findings[`reach:${run.key}`] = ok(reachText(decision, run, route));
    // A link that is down has a warning of its own.
    else if (!link || link.state === 'up')
      unreached.push({ run, route, hasHooks: link?.areHooksInstalled ?? areInstalled });
  }
  for (const [hostId, alike] of groupBy(unreached, ({ run }) => run.facts.hostId))
    findings[hostId === THIS_HOST ? 'reach' : `reach-on:${hostId}`] = warningOf(alike, hostId, decision);
  return findings;
}

function reachText({ policy, state }: Decision, run: RunState, route: Route): string {
  const launch = policy.restart.enabled ? launchOf(policy, run, state.mission?.remedies[run.key]) : null;
  const reach = route.way
    ? `can be reached through ${route.way}`
    : `is watched, but cannot be reached: ${route.detail}`;
  const unless = launch && 'flags' in launch && launch.parent?.kind === 'script' ? ', unless its script lives on' : '';
  const restart = launch && ('flags' in launch ? `restarted${unless}` : `not restarted: ${launch.obstacle}`);
  return `${run.name} ${reach}${restart ? `. If it is killed, it is ${restart}` : ''}`;
}

function warningOf(alike: Reach[], hostId: string, decision: Decision): Finding {
  const runs = alike.map(({ run }) => run);
  const text = `${countText(runs.length, 'run')} cannot be reached, to be answered or told to go on · ${namesText(runs, decision.runs)}`;
  if (alike.every(({ hasHooks }) => hasHooks)) {
    const details = [...new Set(alike.map(({ route }) => route.detail))].join('; ');
    return warn(text, `Start the agent again, in tmux (${details}).`);
  }
  const isHere = hostId === THIS_HOST;
  return warn(
    text,
    `Start the agent in tmux, or run: session-watchdog hooks install${isHere ? '' : ` --host ${hostId}`}`,
    fixButton(
      'Connect the agents',
      isHere ? { type: 'switch', name: 'hooks', on: true } : { type: 'host-hooks', name: hostId, on: true },
    ),
  );
}
