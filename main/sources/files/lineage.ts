import type { ClientEntry } from '../../agents/agent.ts';
import { AGENTS } from '../../agents/kinds.ts';
import type { Client, ProcessRef } from '../../core/session/facts.ts';
import { platform } from '../../system/platform/current.ts';
import type { ProcessInfo } from '../../system/processes.ts';
import { processesAbove } from './parent.ts';

/** The watchdog outlives the clients that it restarts, and is no script of theirs. */
const WATCHDOG = /^(node \S*[\\/])?session.watchdog\b/i;

/** Where a client's process came from. It is read once, as a process that is orphaned loses its ancestors. */
export interface Lineage {
  ancestors: ProcessRef[];
  /** The sessions that its environment names as being above it. */
  callerIds: string[];
}

type Running = Pick<ClientEntry, 'sessionId' | 'isShared' | 'startedAt'> & { lineage?: Lineage | undefined };

/** For a live process of this machine. Undefined until the system lists it. */
export function readLineage(pid: number, table: ProcessInfo[]): Lineage | undefined {
  const listed = table.find((found) => found.pid === pid);
  if (!listed && platform.quickParent(pid) === null) return undefined;
  const ancestors: ProcessRef[] = [];
  for (const { line, kind, ...ancestor } of processesAbove(pid, table)) {
    // A person's shell may have an agent's variables, from the terminal that it runs in.
    if (kind === 'shell' || ancestor.pid === process.pid) return { ancestors, callerIds: [] };
    if (WATCHDOG.test(line)) break;
    ancestors.push(ancestor);
  }
  const variables = platform.quickVariables(pid) ?? listed?.variables ?? {};
  return { ancestors, callerIds: AGENTS.flatMap(({ clients }) => clients.callerIn?.(variables)?.sessionId ?? []) };
}

/** Reads a client's lineage against the other clients. An agent is no script, so the ancestors end below one. */
export function originOf(
  { lineage, sessionId }: Running,
  clients: Map<string, Running>,
  livingByPid: Map<number, Running[]>,
): Pick<Client, 'ancestors' | 'startedBy'> {
  if (!lineage) return {};
  const agent = lineage.ancestors.find(({ pid }) => livingByPid.has(pid));
  const ancestors = agent ? lineage.ancestors.slice(0, lineage.ancestors.indexOf(agent)) : lineage.ancestors;
  const [above, ...others] = livingByPid.get(agent?.pid ?? 0) ?? [];
  if (above && others.length === 0 && !above.isShared) return { ancestors, startedBy: above.sessionId };

  // Variables are handed down through several agents, of which the nearest began last.
  const beganAt = (id: string): number => clients.get(id)?.startedAt ?? 0;
  const [callerId] = lineage.callerIds.filter((id) => id !== sessionId).sort((a, b) => beganAt(b) - beganAt(a));
  return { ancestors, startedBy: callerId ?? (agent ? undefined : null) };
}
