import { isAfter } from '../../base/time.ts';
import type { Policy } from '../policy.ts';
import { isPromptedByUs } from './activity.ts';
import type { StoppedBy } from './events.ts';
import { isHeadless, lastEvent, runningTasks, type SessionFacts } from './facts.ts';
import { isService, type Triage } from './findings.ts';
import { ownWordOf } from './own-word.ts';
import { hasEndedCleanly, type Status } from './status.ts';
import type { Ending } from './wording.ts';

export const LOOSE_ENDS = ['task-list', 'subagents', 'plan', 'closing-line'] as const;
export type LooseEnd = (typeof LOOSE_ENDS)[number];

/** How a session's last turn ended, and who says so. */
export interface Ended {
  ending: Ending;
  by: 'plan' | 'own-word' | 'judge' | 'wording' | 'background-work' | 'failed-calls' | StoppedBy;
  at: number | null;
  /** What it left lying, which makes it `unclear` though it reads as finished. */
  looseEnd?: LooseEnd;
  /** A person stopped it or closed it, and so knows. */
  isAttended: boolean;
}

/** What bears on an ending besides the session's own records. */
export interface Evidence {
  /** The boxes of the plan that binds the run. */
  plan: { done: number; total: number; tickedAt: number } | null;
  triage: { verdict: Triage['verdict']; sawLooseEnd: boolean } | null;
}

type EndingRead = Pick<Ended, 'ending' | 'by' | 'looseEnd'>;

const BY_VERDICT = { DONE: 'finished', NEEDS_NUDGE: 'paused', STUCK: 'blocked', ESCALATE: 'blocked' } as const;
const BY_STOP = { max_turns: 'paused', budget: 'blocked', person: 'unclear', watchdog: 'unclear' } as const;
/** So many calls without one that succeeded show that the session could do nothing. */
const FAILED_CALLS = 3;

/**
 * How a session's turn ended. Null while it is not at rest, and while it waits for a wake-up or background work unless
 * something speaks.
 */
export function endingOf(session: SessionFacts, status: Status, evidence: Evidence, policy: Policy): Ended | null {
  const isWaiting = status.state === 'sleeping';
  if (!isWaiting && !hasEndedCleanly(status)) return null;
  const said = whatWasSaid(session, evidence, policy);
  const needsOwner = said.ending === 'question' || said.ending === 'blocked';
  const common = { at: lastEvent(session), isAttended: isPersonsDoing(session) };
  if (isWaiting && said.by === 'wording') {
    const willBeWoken = status.cause === 'background' && runningTasks(session).some(({ endsUntold }) => !endsUntold);
    const stands = needsOwner && !(willBeWoken && session.activity.lastWords?.mayAwaitWork);
    if (!stands && byPlan(session, evidence)?.ending !== 'finished') return null;
  }
  const read = needsOwner ? said : (byPlan(session, evidence) ?? withRecords(session, said, evidence));
  return { ...read, ...common };
}

/** Whether it says more than that the turn is over. */
export function hasKnownEnding(ended: Ended | null): ended is Ended {
  return ended !== null && (ended.ending !== 'unclear' || ended.by !== 'wording');
}

/**
 * The ending that the plan gives. A plan with no box ticked is only a loose end. One that was all ticked before a
 * person's prompt says nothing of that prompt.
 */
function byPlan({ activity }: SessionFacts, { plan }: Evidence): EndingRead | null {
  if (!plan || plan.done === 0 || activity.stoppedBy === 'watchdog') return null;
  if (plan.done < plan.total) return { ending: 'paused', by: 'plan' };
  return isAfter(activity.personPromptAt, plan.tickedAt) ? null : { ending: 'finished', by: 'plan' };
}

/** The first that speaks, of the run's own word, what stopped it, the judge and its wording. */
function whatWasSaid({ activity, client }: SessionFacts, { triage }: Evidence, policy: Policy): EndingRead {
  const { lastWords, stoppedBy, turn } = activity;
  const ownWord = ownWordOf(activity, policy);
  if (ownWord === 'done') return { ending: 'finished', by: 'own-word' };
  if (ownWord) return { ending: lastWords?.wording === 'question' ? 'question' : 'blocked', by: 'own-word' };
  if (stoppedBy && stoppedBy !== 'hook' && stoppedBy !== 'override')
    return { ending: BY_STOP[stoppedBy], by: stoppedBy };
  if (triage && triage.verdict !== 'FINE') {
    if (!lastWords?.asksLeave) return { ending: BY_VERDICT[triage.verdict], by: 'judge' };
    if (triage.verdict !== 'DONE') return { ending: 'question', by: 'judge' };
  }
  // An older client's "Now the tests." may be in mid-turn, with the call still to come.
  const mayGoOn = turn === 'maybe-ended' && !client && !activity.closed && lastWords?.wording === 'paused';
  return { ending: mayGoOn ? 'unclear' : (lastWords?.wording ?? 'unclear'), by: 'wording' };
}

/** What the records show outranks a reading of `finished` or `unclear` by wording or the judge. The first that fits counts. */
function withRecords(session: SessionFacts, said: EndingRead, { plan, triage }: Evidence): EndingRead {
  const { stoppedBy, callsEnded, hasCallSucceeded, sincePrompt, closed, tasks } = session.activity;
  if (stoppedBy === 'hook' && said.by === 'wording') return { ending: 'blocked', by: 'hook' };
  if ((said.by !== 'wording' && said.by !== 'judge') || said.ending === 'paused') return said;
  if (stoppedBy === 'override') return { ending: 'paused', by: 'override' };
  if (closed && isHeadless(session) && tasks.some((task) => !isService(task.command)))
    return { ending: 'paused', by: 'background-work' };
  if (callsEnded >= FAILED_CALLS && !hasCallSucceeded) return { ending: 'blocked', by: 'failed-calls' };

  const haveAgentsDied = sincePrompt.agentsDied > sincePrompt.agentsEnded / 2;
  const looseEnd =
    sincePrompt.openItems > 0 ? 'task-list' : haveAgentsDied ? 'subagents' : plan?.done === 0 ? 'plan' : null;
  const isSettled = said.by === 'judge' && triage?.sawLooseEnd;
  return looseEnd && !isSettled ? { ending: 'unclear', by: 'wording', looseEnd } : said;
}

/**
 * Whether a person ended the turn, by Escape or by closing the client. Escape before any reply leaves an open turn at a
 * client that rests, and so does a nudge that came to nothing.
 */
function isPersonsDoing(session: SessionFacts): boolean {
  const { interrupted, turn, stoppedBy, closed, continuedIn } = session.activity;
  const wasClosed = closed && !isHeadless(session) && continuedIn === null;
  return (
    interrupted ||
    (turn === 'open' && !isPromptedByUs(session.activity)) ||
    stoppedBy === 'person' ||
    stoppedBy === 'watchdog' ||
    wasClosed
  );
}
