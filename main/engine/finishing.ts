import type { Watched } from '../core/pass.ts';
import type { ProcessInfo } from '../system/processes.ts';

export interface Caller {
  /** Its parent processes, nearest first. */
  ancestors: ProcessInfo[];
  /** What Claude Code tells its children. */
  claimedSessionId: string | undefined;
  hasAgentEnvironment: boolean;
}

/** Whose work `done` finishes: one session's, or with a null id the whole mission's. */
export function whoIsDone(caller: Caller, sessions: Watched[]): { sessionId: string | null } | { refusal: string } {
  const alive = sessions.filter(({ facts }) => facts.client?.liveness === 'alive');
  for (const { pid } of caller.ancestors) {
    const session = alive.find(({ facts }) => facts.client?.pid === pid);
    if (session) return { sessionId: session.facts.id };
  }
  // A sandboxed command cannot see its parents.
  const claimed = sessions.find(({ facts }) => facts.id === caller.claimedSessionId);
  if (claimed) return { sessionId: claimed.facts.id };

  const isAgent = ({ name, commandLine }: ProcessInfo): boolean =>
    name === 'claude' || /claude-code[\\/]cli\.m?js/.test(commandLine);
  if (!caller.hasAgentEnvironment && !caller.ancestors.some(isAgent)) return { sessionId: null };
  const watched = sessions.filter(({ role }) => role === 'watched');
  if (watched.length <= 1) return { sessionId: null };
  return {
    refusal: `Cannot tell which of the mission's ${watched.length} sessions this is, so all are still watched.`,
  };
}
