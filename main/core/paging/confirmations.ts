import type { Answers } from '../model/answer.ts';
import type { AlarmContext } from './context.ts';
import { compose } from './messages.ts';
import { enqueue } from './queue.ts';

/** A button that is pressed again and again must not spend the messages that a page needs. */
const MOST_FOR_AN_OFFER = 5;

/** Tells a phone what came of its answer. A stranger is told nothing. */
export function confirmAnswers(ctx: AlarmContext, answers: Answers): void {
  for (const { by, sender, sessionId, requestId, choice, status, outcome } of answers) {
    if (sender !== 'owner' || !ctx.facts.pagers.some(({ name }) => name === by)) continue;
    const offer = ctx.paging.offers.find((made) => made.pager === by && made.requestId === requestId);
    if (offer && ++offer.confirmations > MOST_FOR_AN_OFFER && status === 'refused') continue;
    const next = status === 'given' && choice !== 'stop' ? ' If it stays stopped, you will be paged again.' : '';
    const message = compose(ctx, { kind: 'answer', reason: `${outcome}.${next}`, sessionIds: [sessionId] });
    enqueue(ctx, by, { type: 'tell', message });
  }
}
