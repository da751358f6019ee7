import { backoff, DAY, MINUTE } from '../../base/time.ts';
import type { Context, Notice } from '../model/context.ts';
import { inputsOf } from '../model/context.ts';
import { openFaults } from '../model/fault.ts';
import type { Roll } from '../model/phases.ts';
import type { PagingDraft, QueuedJob } from '../model/state.ts';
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

export function enqueue(draft: PagingDraft, { now }: Context, pager: string, job: QueuedJob['job']): void {
  draft.errands.push({ id: `job-${++draft.serial}`, pager, job, dueAt: now, attempts: 0 });
}

/** Hands the notices to the pagers that take them, and keeps such quiet work until it is done. */
export function runQueue(draft: PagingDraft, night: Roll): void {
  const { facts, mode, now } = night;
  draft.noticesSent = draft.noticesSent.filter((at) => now - at < DAY);
  for (const { details, ...notice } of night.notices.filter((notice) => takeRation(draft, night, notice))) {
    const plain = compose(draft, night, notice);
    for (const { name, hears, detailsRoom } of facts.pagers) {
      const message = details && detailsRoom ? { ...plain, details: linesWithin(details, detailsRoom) } : plain;
      if (hears.includes(notice.kind)) enqueue(draft, night, name, { type: 'tell', message });
    }
  }
  for (const { jobId, result } of inputsOf(night, 'queued-job-run')) {
    const queued = draft.errands.find(({ id }) => id === jobId);
    if (!queued) continue;
    if (result.status !== 'delivered') {
      const detail = `${queued.job.type}: ${result.detail}`;
      night.events.push({ event: 'delivery', pager: queued.pager, status: result.status, detail });
    }
    const retryAfter = result.status === 'retry' ? (result.retryAfterMs ?? 0) : 0;
    queued.dueAt = now + Math.max(backoff(queued.attempts), retryAfter);
    if (result.status !== 'retry' && result.status !== 'unknown') queued.attempts = Infinity;
  }

  // Without memory, every check would send the same notices again.
  draft.errands = draft.errands
    .filter(
      ({ job, attempts }) => attempts < MAX_ATTEMPTS[job.type] && !(mode === 'unsaved-check' && job.type === 'tell'),
    )
    .filter((queued) => !isOvertaken(queued, night));
  for (const queued of draft.errands) {
    // A service that has refused a page may have room for one message only.
    const { status, attempts = 0 } = draft.pages.at(-1)?.deliveries[queued.pager] ?? {};
    const awaitsPage = queued.job.type === 'tell' && (status === 'retry' || (status === 'sending' && attempts > 1));
    if (queued.dueAt > now || awaitsPage) continue;
    queued.attempts += 1;
    queued.dueAt = now + LEASE;
    night.effects.push({ type: 'queued-job', queued: withNextRequest(draft, night, queued) });
  }
}

/** Whether a quiet message may go to the pagers. The log and the desktop have it in any case. */
function takeRation(draft: PagingDraft, { facts, events, now }: Context, { kind, details }: Notice): boolean {
  if (kind === 'recovered' || kind === 'unresolved' || !facts.pagers.some(({ hears }) => hears.includes(kind)))
    return true;
  if (draft.noticesSent.length >= (details === undefined ? A_DAY.notices : A_DAY.withSummaries)) return false;
  if (draft.noticesSent.push(now) === A_DAY.notices)
    events.push({
      event: 'notice',
      reason: `The pagers have had ${A_DAY.notices} notices in a day. Pages still go out`,
    });
  return true;
}

/** Every line gets an equal share of the room. */
function linesWithin(text: string, room: number): string {
  const lines = text.split('\n');
  const share = Math.floor(room / lines.length) - 1;
  const cut = (line: string): string => `${line.slice(0, share - 1).replace(/[\ud800-\udbff]$/, '')}…`;
  return lines.map((line) => (line.length > share ? cut(line) : line)).join('\n');
}

/** A confirmation offers whatever is still to be answered, so that one run after another can be seen to from bed. */
function withNextRequest(draft: PagingDraft, night: Roll, queued: QueuedJob): QueuedJob {
  const { job, id: sendId } = queued;
  const pager = night.facts.pagers.find(({ name }) => name === queued.pager);
  const alarmId = draft.offers.at(-1)?.alarmId;
  if (job.type !== 'tell' || job.message.kind !== 'answer' || !pager || !alarmId) return queued;
  const next = presentRequest(draft, night, pager, openFaults(draft), { alarmId, sendId, isFollowOn: true });
  return { ...queued, job: { ...job, message: { ...job.message, ...next, incidentId: draft.alarm?.id } } };
}

/** A pager stands a whole alarm down, so doing that late would take back a page that has gone out since. */
function isOvertaken({ pager, job }: QueuedJob, { effects }: Context): boolean {
  return (
    job.type === 'stand-down' &&
    effects.some((effect) => effect.type === 'send' && effect.pager === pager && effect.alarmId === job.alarmId)
  );
}
