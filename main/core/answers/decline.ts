import { MINUTE } from '../../base/time.ts';
import { mayRemedy } from '../judging/inquiries.ts';
import type { Attempt } from '../model/answer.ts';
import { graceEndsAt } from '../model/fault.ts';
import { type Tracked, watchedRunOf } from '../model/phases.ts';
import type { Draft, Fault } from '../model/state.ts';
import { unansweredRequestOf } from './requests.ts';

/** An agent that asks again at once, this many times, has no other work. */
const MOST_IN_A_ROW = 3;
const AT_ONCE = 2 * MINUTE;

const DECLINED =
  'This is an automatic refusal from Session Watchdog. The owner is asleep and cannot answer, and nothing is approved. ' +
  'Do not try another way to do the same. Go on with other work, and say at the end what is left.';

type Decline = Attempt & { declines: number };

/** With `whenAsked: "decline"`, gives the refusals that are due, and makes a page wait for each that is still to come. */
export function planDeclines(state: Draft, night: Tracked): Decline[] {
  const { policy, faults, now } = night;
  return faults.flatMap((fault) => {
    const decline = declineFor(state, night, fault);
    const isToCome = decline !== null && now < graceEndsAt(fault);
    fault.declineHoldUntil = isToCome ? graceEndsAt(fault) + policy.graceMinutes * MINUTE : null;
    return decline && !isToCome && mayRemedy(night) ? decline : [];
  });
}

/** A plan is left to page, since no work can go on without it. */
function declineFor(state: Draft, night: Tracked, { sessionId, acknowledgedAt }: Fault): Decline | null {
  const { policy } = night;
  if (policy.whenAsked !== 'decline' || acknowledgedAt !== null) return null;
  const run = watchedRunOf(night, sessionId);
  const request = run && unansweredRequestOf(state, run, policy);
  if (request?.kind !== 'permission' && request?.kind !== 'question') return null;
  const last = state.answers.findLast((answer) => answer.sessionId === sessionId && answer.status === 'given');
  const declines = last && request.at - last.at < AT_ONCE ? last.declines + 1 : 1;
  const about = { id: `decline ${request.id}`, sessionId, requestId: request.id };
  if (declines > MOST_IN_A_ROW || state.answers.some(({ id }) => id === about.id)) return null;
  return { ...about, choice: 'deny', text: DECLINED, by: 'whenAsked', sender: 'owner', declines };
}
