import type { ProcessedAnswers } from '../answers/answers.ts';
import type { Quiet } from '../mission/quiet.ts';
import { inputsOf } from '../model/context.ts';
import { type Faults, type FaultUpdate, openFaults } from '../model/fault.ts';
import type { Frozen } from '../model/frozen.ts';
import { type Notice, notice, phase } from '../model/phase.ts';
import type { Runs } from '../model/run-state.ts';
import type { Paging } from '../model/state.ts';
import { raiseAlarm, stopAlarmIfOver } from './alarm.ts';
import { cancellationsOf } from './breakdown.ts';
import { confirmAnswers } from './confirmations.ts';
import { type AlarmContext, copyOfPaging, type DeliveryContext } from './context.ts';
import { dispatch, settleSends } from './deliveries.ts';
import { keepHeartbeat } from './heartbeat.ts';
import { trackOffers } from './offers.ts';
import { notePagerErrors } from './pager-errors.ts';
import { enqueue, runQueue } from './queue.ts';
import { bookDrills } from './shock-budget.ts';
import { replyToStatusRequests } from './status.ts';

type Paged = { paging: Frozen<Paging>; updates: FaultUpdate[] };

/** Takes in how each call to a pager went. */
export const recordDeliveries = phase((phaseContext): Paged => {
  const ctx: DeliveryContext = { paging: copyOfPaging(phaseContext.saved), updates: [], ...phaseContext };
  const { paging } = ctx;
  if (paging.breakdown && ctx.mode.mayPage) {
    for (const { pager, job } of cancellationsOf(paging.breakdown, ctx.facts.pagers)) enqueue(ctx, pager, job);
    paging.breakdown = null;
  }
  settleSends(ctx);
  notePagerErrors(ctx);
  bookDrills(ctx);
  // Its `details` are transcript text. Only the pagers that ask for such get them, and neither the log nor the desktop.
  for (const { text, details } of inputsOf(ctx, 'summary')) notice(ctx, text, { details, isSummary: true });
  return { paging, updates: ctx.updates };
});

/** Stops or raises the alarm, and starts whatever is due to go out. */
export const page = phase(
  (
    phaseContext,
    known: Frozen<Paging>,
    found: { runs: Runs; faults: Faults; snoozedUntil: number | null; quiet: Quiet; answers: ProcessedAnswers },
    notices: readonly Notice[],
  ): Paged => {
    const { runs, snoozedUntil } = found;
    const { answers, settled } = found.answers;
    const ctx: AlarmContext = {
      paging: copyOfPaging(known),
      updates: [],
      runs,
      faults: openFaults(found.faults),
      answers,
      snoozedUntil,
      ...phaseContext,
    };
    stopAlarmIfOver(ctx, settled);
    trackOffers(ctx);
    confirmAnswers(ctx, settled);
    if (ctx.mode.mayPage) {
      raiseAlarm(ctx);
      dispatch(ctx);
    }
    replyToStatusRequests(ctx);
    runQueue(ctx, notices);
    keepHeartbeat(ctx, found.quiet.isQuiet);
    return { paging: ctx.paging, updates: ctx.updates };
  },
);
