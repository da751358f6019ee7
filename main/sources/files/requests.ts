import { AGENTS } from '../../agents/kinds.ts';
import type { Problem } from '../../base/problem.ts';
import { HOW_TO_GRANT } from '../../core/answers/refusals.ts';
import type { Policy } from '../../core/policy.ts';
import type { Places } from '../../storage/places.ts';
import type { FoundSession } from './assemble.ts';

/** The sessions, each with its dialogs that can be answered. */
export function withRequests(sessions: FoundSession[], places: Places): FoundSession[] {
  const held = [...new Set(AGENTS.map(({ dialogs }) => dialogs))]
    .flatMap((dialogs) => dialogs?.list?.(places) ?? [])
    .sort((a, b) => a.at - b.at);
  return sessions.map((session) => {
    const own = session.client?.request;
    const requests = own ? [own] : held.filter(({ sessionId }) => sessionId === session.id);
    return requests.length > 0 ? { ...session, requests } : session;
  });
}

/** Says why Allow is missing at a dialog although `mayAllow` is on. */
export function allowProblems(sessions: FoundSession[], { mayAllow }: Policy): Problem[] {
  const isRefused = mayAllow && sessions.some(({ requests }) => requests?.some(({ refusesAllow }) => refusesAllow));
  return isRefused ? [{ text: `mayAllow is on, but the hook has no right to allow. ${HOW_TO_GRANT}.` }] : [];
}
