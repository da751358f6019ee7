import { cutText } from '../../base/text.ts';
import { backoff, DAY, MINUTE } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import type { Notice, Output } from '../model/phase.ts';
import type { QueuedJob } from '../model/state.ts';
import type { AlarmContext, DeliveryContext } from './context.ts';
import { compose } from './messages.ts';
import { presentRequest } from './offers.ts';

/** Longer than any pager's time limit, so a job is run again only if its engine died. */
const LEASE = 2 * MINUTE;
/** A push that keeps ringing matters more than a lost notice. */
const MAX_ATTEMPTS: Record<QueuedJob['job']['type'], number> = { tell: 3, 'stand-down': 10 };

/**
 * Services limit a day's messages (ntfy.sh to 250), and pages need what is left. A summary may go beyond the ration for
 * notices. Word of a fault's end needs none, as it follows a page.
 */
const A_DAY = { notices: 40, withSummaries: 50 };

export function enqueue({ paging, now }: DeliveryContext, pager: string, job: QueuedJob['job']): void {
  paging.errands.push({ id: `job-${++paging.serial}`, pager, job, dueAt: now, attempts: 0 });
}

/** Hands the notices to the pagers that take them, and keeps such quiet work until it is done. */
export function runQueue(ctx: AlarmContext, notices: readonly Notice[]): void {
  const { facts, mode, now } = ctx;
  ctx.paging.noticesSent = ctx.paging.noticesSent.filter((at) => now - at < DAY);
  for (const { details, isSummary = false, ...notice } of notices) {
    const takers = facts.pagers.filter(
      (pager) => pager.hears.includes(notice.kind) || (isSummary && pager.hearsSummaries),
    );
    if (takers.length === 0 || !takeRation(ctx, notice.kind, isSummary)) continue;
    const plain = compose(ctx, notice);
    for (const { name, detailsRoom } of takers) {
      const message = details && detailsRoom ? { ...plain, details: linesWithin(details, detailsRoom) } : plain;
      enqueue(ctx, name, { type: 'tell', message });
    }
  }
  for (const { jobId, result } of inputsOf(ctx, 'queued-job-run')) {
    const queued = ctx.paging.errands.find(({ id }) => id === jobId);
    if (!queued) continue;
    if (result.status !== 'delivered') {
      const detail = `${queued.job.type}: ${result.detail}`;
      ctx.events.push({ event: 'delivery', pager: queued.pager, status: result.status, detail });
    }
    const retryAfter = result.status === 'retry' ? (result.retryAfterMs ?? 0) : 0;
    queued.dueAt = now + Math.max(backoff(queued.attempts), retryAfter);
    if (result.status !== 'retry' && result.status !== 'unknown') queued.attempts = Infinity;
  }

  // Without memory, every check would send the same notices again.
  ctx.paging.errands = ctx.paging.errands
    .filter(({ job, attempts }) => attempts < MAX_ATTEMPTS[job.type] && (mode.canSave || job.type !== 'tell'))
    .filter((queued) => !isOvertaken(queued, ctx));
  for (const queued of ctx.paging.errands) {
    // Hold notices back while a page is being retried, as the service may have room for one message only.
    const { status, attempts = 0 } = ctx.paging.pages.at(-1)?.deliveries[queued.pager] ?? {};
    const awaitsPage = queued.job.type === 'tell' && (status === 'retry' || (status === 'sending' && attempts > 1));
    if (queued.dueAt > now || awaitsPage) continue;
    queued.attempts += 1;
    queued.dueAt = now + LEASE;
    ctx.effects.push({ type: 'queued-job', queued: withNextRequest(ctx, queued) });
  }
}

/** Whether a quiet message may go to the pagers. The log and the desktop have it in any case. */
function takeRation({ paging, events, now }: DeliveryContext, kind: Notice['kind'], isSummary: boolean): boolean {
  if (kind === 'recovered' || kind === 'unresolved') return true;
  if (paging.noticesSent.length >= (isSummary ? A_DAY.withSummaries : A_DAY.notices)) return false;
  if (paging.noticesSent.push(now) === A_DAY.notices)
    events.push({
      event: 'notice',
      reason: `The pagers have had ${A_DAY.notices} notices in a day. Pages still go out`,
    });
  return true;
}

/** Cuts lines to fit, each to an equal share of the room. */
function linesWithin(text: string, room: number): string {
  const lines = text.split('\n');
  return lines.map((line) => cutText(line, Math.floor(room / lines.length) - 1)).join('\n');
}

/** Adds the next open request to a confirmation, so that one run after another can be seen to from bed. */
function withNextRequest(ctx: AlarmContext, queued: QueuedJob): QueuedJob {
  const { job, id: sendId } = queued;
  const pager = ctx.facts.pagers.find(({ name }) => name === queued.pager);
  const alarmId = ctx.paging.offers.at(-1)?.alarmId;
  if (job.type !== 'tell' || job.message.kind !== 'answer' || !pager || !alarmId) return queued;
  const next = presentRequest(ctx, pager, ctx.faults, { alarmId, sendId, isFollowOn: true });
  return { ...queued, job: { ...job, message: { ...job.message, ...next, incidentId: ctx.paging.alarm?.id } } };
}

/**
 * Whether a page has gone out since this cancellation was queued. A pager cancels a whole alarm, and would take that
 * back too.
 */
function isOvertaken({ pager, job }: QueuedJob, { effects }: Output): boolean {
  return (
    job.type === 'stand-down' &&
    effects.some((effect) => effect.type === 'send' && effect.pager === pager && effect.alarmId === job.alarmId)
  );
}
