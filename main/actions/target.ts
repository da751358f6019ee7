import type { Agent } from '../agents/agent.ts';
import { agentOf } from '../agents/kinds.ts';
import type { Client } from '../core/session/facts.ts';
import type { FoundSession } from '../sources/files/assemble.ts';
import { currentClient } from '../sources/files/clients.ts';
import type { ProcessInfo } from '../system/processes.ts';

/** The session that a remedy acts on. */
export interface Target {
  session: FoundSession;
  agent: Agent;
  /** Its client as it is at this instant. */
  freshClient(table: ProcessInfo[]): Client | undefined;
}

export function targetOf(session: FoundSession): Target {
  const { client, isOutOfReach } = session;
  return {
    session,
    agent: agentOf(session),
    freshClient: (table) => (client && !isOutOfReach ? currentClient(client, table) : undefined),
  };
}
