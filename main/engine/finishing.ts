import { AGENTS } from '../agents/kinds.ts';
import type { Watched } from '../core/model/phases.ts';
import { isClientProcess } from '../sessions/clients.ts';
import type { Environment } from '../storage/places.ts';
import type { ProcessInfo } from '../system/processes.ts';

export interface Caller {
  /** Its parent processes, nearest first. */
  ancestors: ProcessInfo[];
  env: Environment;
}

export function isUnderAgent({ ancestors, env }: Caller): boolean {
  return AGENTS.some((agent) => agent.clients.callerIn?.(env) || ancestors.some((one) => isClientProcess(one, agent)));
}

/** Whose work `done` finishes: one session's, or with a null id the whole mission's. */
export function whoIsDone(caller: Caller, sessions: Watched[]): { sessionId: string | null } | { refusal: string } {
  const ids = AGENTS.map(({ clients }) => clients.callerIn?.(caller.env)?.sessionId);
  const isClaimed = ({ facts }: Watched): boolean => ids.includes(facts.id);
  for (const { pid } of caller.ancestors) {
    // One process may run several sessions.
    const own = sessions.filter(
      ({ facts: { client, command } }) =>
        (client?.liveness === 'alive' && client.pid === pid) || (command?.exit === null && command.pid === pid),
    );
    const session = own.find(isClaimed) ?? own.find(({ facts }) => !facts.client?.isShared);
    if (session) return { sessionId: session.facts.id };
  }
  // A sandboxed command cannot see its parents.
  const claimed = sessions.find(isClaimed);
  if (claimed) return { sessionId: claimed.facts.id };

  if (!isUnderAgent(caller)) return { sessionId: null };
  const watched = sessions.filter(({ role }) => role === 'watched');
  if (watched.length <= 1) return { sessionId: null };
  const refusal = `Cannot tell which of the mission's ${watched.length} runs this is, so all are still watched.`;
  return { refusal };
}
