import { AGENTS } from '../agents/kinds.ts';
import { holds } from '../base/paths.ts';
import type { RunState } from '../core/model/run-state.ts';
import { THIS_HOST } from '../core/session/host.ts';
import { isClientProcess } from '../sources/files/clients.ts';
import type { Environment, Places } from '../storage/places.ts';
import { realPathOf } from '../system/files.ts';
import { ancestorsOf, listProcesses, type ProcessInfo } from '../system/processes.ts';

export interface Caller {
  /** Its parent processes, nearest first. */
  ancestors: ProcessInfo[];
  env: Environment;
  cwd: string;
}

export function isUnderAgent({ ancestors, env }: Caller): boolean {
  return AGENTS.some((agent) => agent.clients.callerIn?.(env) || ancestors.some((one) => isClientProcess(one, agent)));
}

/** The run that a command was called from, by its agent or its wrapped script. */
export function runOfCaller<One extends Pick<RunState, 'facts' | 'role'>>(
  caller: Caller,
  all: readonly One[],
): One | undefined {
  const runs = all.filter(({ facts }) => facts.hostId === THIS_HOST);
  const ids = AGENTS.map(({ clients }) => clients.callerIn?.(caller.env)?.sessionId);
  const isClaimed = ({ facts }: One): boolean => ids.includes(facts.id);
  for (const { pid } of caller.ancestors) {
    // One process may run several sessions.
    const own = runs.filter(
      ({ facts: { client, command } }) =>
        (client?.liveness === 'alive' && client.pid === pid) || (command?.exit === null && command.pid === pid),
    );
    const run = own.find(isClaimed) ?? own.find(({ facts }) => !facts.client?.isShared);
    if (run) return run;
  }
  // A sandboxed command cannot see its parents, and an older client does not say which session it runs.
  const isHere = ({ role, facts }: One): boolean =>
    role === 'watched' && facts.cwd !== '' && holds(facts.cwd, caller.cwd);
  const [here, another] = isUnderAgent(caller) ? runs.filter(isHere) : [];
  return runs.find(isClaimed) ?? (another ? undefined : here);
}

export async function findCaller({ env }: Places): Promise<Caller> {
  return { ancestors: ancestorsOf(process.pid, await listProcesses()), env, cwd: realPathOf(process.cwd()) };
}
