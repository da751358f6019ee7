import type { Policy } from '../policy.ts';
import { isPromptedByUs } from './activity.ts';
import type { StoppedBy } from './events.ts';
import { isHeadless, lastEvent, type SessionFacts } from './facts.ts';
import type { Triage } from './findings.ts';
import { ownWordOf } from './own-word.ts';
import { hasEndedCleanly, type Status } from './status.ts';
import type { Ending } from './wording.ts';

/** How a session's last turn ended, and who says so. */
export interface Ended {
  ending: Ending;
  by: 'own-word' | 'judge' | 'wording' | StoppedBy;
  at: number | null;
  /** A person stopped it or closed it, and so knows. */
  isAttended: boolean;
}

type Read = Pick<Ended, 'ending' | 'by'>;

const BY_VERDICT = { DONE: 'finished', NEEDS_NUDGE: 'paused', STUCK: 'blocked', ESCALATE: 'blocked' } as const;
const BY_STOP = { max_turns: 'paused', budget: 'blocked', person: 'unclear' } as const;

/** Null while it is not at rest, and while it waits for a wake-up or background work unless something speaks. */
export function endingOf(
  session: SessionFacts,
  status: Status,
  verdict: Triage['verdict'] | null,
  policy: Policy,
): Ended | null {
  const isWaiting = status.state === 'sleeping';
  if (!isWaiting && !hasEndedCleanly(status)) return null;
  const { ending, by } = firstThatSpeaks(session, verdict, policy);
  if (isWaiting && by === 'wording' && ending !== 'question' && ending !== 'blocked') return null;
  return { ending, by, at: lastEvent(session), isAttended: isPersonsDoing(session) };
}

/** Whether it says more than that the turn is over. */
export function hasKnownEnding(ended: Ended | null): ended is Ended {
  return ended !== null && (ended.ending !== 'unclear' || ended.by !== 'wording');
}

function firstThatSpeaks({ activity, client }: SessionFacts, verdict: Triage['verdict'] | null, policy: Policy): Read {
  const { lastWords, stoppedBy, turn } = activity;
  const ownWord = ownWordOf(activity, policy);
  if (ownWord === 'done') return { ending: 'finished', by: 'own-word' };
  if (ownWord) return { ending: lastWords?.wording === 'question' ? 'question' : 'blocked', by: 'own-word' };
  if (stoppedBy) return { ending: BY_STOP[stoppedBy], by: stoppedBy };
  if (verdict && verdict !== 'FINE') {
    if (!lastWords?.asksLeave) return { ending: BY_VERDICT[verdict], by: 'judge' };
    if (verdict !== 'DONE') return { ending: 'question', by: 'judge' };
  }
  // An older client's "Now the tests." may be in mid-turn, with the call still to come.
  const mayGoOn = turn === 'maybe-ended' && !client && !activity.closed && lastWords?.wording === 'paused';
  return { ending: mayGoOn ? 'unclear' : (lastWords?.wording ?? 'unclear'), by: 'wording' };
}

/** Escape before any reply leaves an open turn at a client that rests. So does a nudge or an answer that came to nothing. */
function isPersonsDoing(session: SessionFacts): boolean {
  const { interrupted, turn, stoppedBy, closed, continuedIn } = session.activity;
  const wasClosed = closed && !isHeadless(session) && continuedIn === null;
  return interrupted || (turn === 'open' && !isPromptedByUs(session.activity)) || stoppedBy === 'person' || wasClosed;
}
