import { MINUTE } from '../../base/time.ts';
import type { RunSummary } from '../model/run-state.ts';
import type { Policy } from '../policy.ts';
import { isHeadless, lastEvent, type SessionFacts } from '../session/facts.ts';

const SHORTEST_LOOP = 3;
const PAUSES_WAITED = 3;

export function isLoop({ facts, workers }: RunSummary): boolean {
  return isHeadless(facts) && workers >= SHORTEST_LOOP;
}

/** A wrapped script may have work of its own after a session, or another session to start. */
export function isScriptGoingOn(session: SessionFacts): boolean {
  return session.command?.exit === null && isHeadless(session);
}

/** The time by which a headless run must start another session, or be taken to have ended. */
export function nextSessionDue({ facts, longestPauseMs }: RunSummary, policy: Policy): number | null {
  const endedAt = lastEvent(facts) ?? facts.startedAt;
  if (!isHeadless(facts) || endedAt === null || facts.command?.exit) return null;
  return endedAt + Math.max(policy.stallMinutes * MINUTE, PAUSES_WAITED * longestPauseMs);
}
