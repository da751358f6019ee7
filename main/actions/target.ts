import type { Agent, DaemonControl } from '../agents/agent.ts';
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
  const { client } = session;
  return {
    session,
    agent: agentOf(session),
    freshClient: (table) => (client ? currentClient(client, table) : undefined),
  };
}

/** Whether our hook or extension has been seen to run in its client. */
export function hasHooks({ session }: Target): boolean {
  return session.hasRewakeHook !== undefined || session.client?.takesMessages !== undefined;
}

/** What is in the way, where neither a hook nor a daemon reaches a session. */
export function whyNoHooks({ agent }: Target): string {
  return agent.hooks
    ? `${agent.name} runs without what "session-watchdog hooks install" adds`
    : `it does not run in ${agent.name}'s daemon`;
}

/** For a session that a living daemon runs. */
export function daemonOf({ session, agent }: Target): DaemonControl | undefined {
  const { client, transcriptPath } = session;
  if (!client?.isShared || client.liveness !== 'alive' || !transcriptPath) return undefined;
  return agent.control?.daemon?.({ ...session, transcriptPath });
}
