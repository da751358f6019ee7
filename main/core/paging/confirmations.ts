import type { AnswerRecord } from '../model/answer.ts';
import type { Roll } from '../model/phases.ts';
import type { PagingDraft } from '../model/state.ts';
import { compose } from './messages.ts';
import { enqueue } from './queue.ts';

/** A button that is pressed again and again must not spend the messages that a page needs. */
const MOST_FOR_AN_OFFER = 5;

/** Tells a phone what came of its answer. A stranger is told nothing. */
export function confirmAnswers(draft: PagingDraft, night: Roll, answers: AnswerRecord[]): void {
  for (const { by, sender, sessionId, requestId, status, outcome } of answers) {
    if (sender !== 'owner' || !night.facts.pagers.some(({ name }) => name === by)) continue;
    const offer = draft.offers.find((made) => made.pager === by && made.requestId === requestId);
    if (offer && ++offer.confirmations > MOST_FOR_AN_OFFER && status === 'refused') continue;
    const next = status === 'given' ? ' If it stays stopped, you will be paged again.' : '';
    const message = compose(draft, night, { kind: 'answer', reason: `${outcome}.${next}`, sessionIds: [sessionId] });
    enqueue(draft, night, by, { type: 'tell', message });
  }
}
