import type { AnswerRecord } from '../model/answer.ts';
import type { Remedied } from '../model/phases.ts';
import type { PagingDraft } from '../model/state.ts';
import { raiseAlarm, silenceAlarm } from './alarm.ts';
import { standDownsOf } from './breakdown.ts';
import { confirmAnswers } from './confirmations.ts';
import { dispatch, recordDeliveries } from './deliveries.ts';
import { keepHeartbeat } from './heartbeat.ts';
import { trackOffers } from './offers.ts';
import type { Outcome } from './outcome.ts';
import { outcomeOf } from './outcome.ts';
import { notePagerErrors } from './pager-errors.ts';
import { enqueue, runQueue } from './queue.ts';
import { bookDrills } from './shock-budget.ts';
/** The last phase: takes in how sends went, stops or raises the alarm, and starts whatever is due to go out. */
export function page(draft: PagingDraft, night: Remedied, answers: AnswerRecord[]): Outcome {
  if (draft.breakdown && night.mode !== 'command') {
    for (const { pager, job } of standDownsOf(draft.breakdown, night.facts.pagers)) enqueue(draft, night, pager, job);
    draft.breakdown = null;
  }
  recordDeliveries(draft, night);
  notePagerErrors(draft, night);
  bookDrills(draft, night);
  silenceAlarm(draft, night, answers);
  trackOffers(draft, night);
  confirmAnswers(draft, night, answers);
  if (night.mode !== 'command') {
    raiseAlarm(draft, night);
    dispatch(draft, night);
  }
  runQueue(draft, night);
  keepHeartbeat(draft, night);
  return outcomeOf(draft, night);
}
