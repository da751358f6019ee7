import type { SendResult } from '../core/inputs.ts';
import type { Effect } from '../core/pass.ts';
import type { Problem } from '../core/problem.ts';
import type { Alarm, Errand } from '../core/state.ts';
import { SECOND } from '../core/time.ts';
import type { Pager } from '../pagers/chain.ts';
import type { Heartbeat } from '../pagers/heartbeat.ts';
import type { Jobs } from './jobs.ts';

/** ntfy and Pushover each allow one request in five seconds. */
export const POLL_EVERY = 6 * SECOND;
const POLL_AFTER_REFUSAL = 5 * 60 * SECOND;
const UNKNOWN_PAGER: SendResult = { status: 'failed', detail: 'it is no longer in the config' };

/** Carries out the effects that reach people, and asks their phones for an answer. */
export class Courier {
  private readonly sending = new Map<AbortController, string>();
  private readonly polls = new Map<string, { alarmId: string; nextAt: number; error: string | null }>();

  constructor(
    private readonly jobs: Jobs,
    private readonly now: () => number,
  ) {}

  get isSending(): boolean {
    return this.sending.size > 0;
  }

  send({ pageId, pager: name, message }: Extract<Effect, { type: 'send' }>, pagers: Pager[], mayShock: boolean): void {
    const pager = pagers.find((known) => known.name === name);
    const answered = new AbortController();
    this.sending.set(answered, pageId);
    void this.jobs.start(async (report, abandoned) => {
      const abort = (): void => answered.abort();
      abandoned.addEventListener('abort', abort);
      const note = (receipt: string): void => report({ type: 'receipt', pageId, pager: name, receipt });
      const result = (await pager?.send(message, { signal: answered.signal, mayShock, note })) ?? UNKNOWN_PAGER;
      abandoned.removeEventListener('abort', abort);
      this.sending.delete(answered);
      report({ type: 'sent', pageId, pager: name, result });
    });
  }

  abort(pageId: string): void {
    for (const [answered, id] of this.sending) {
      if (id === pageId) answered.abort();
    }
  }

  /** Quiet work has one lane a pager, beside its pages, so that no service sees more than two connections. */
  runErrand({ id, pager: name, job }: Errand, pagers: Pager[]): void {
    const pager = pagers.find((known) => known.name === name);
    void this.jobs.start(async (report, signal) => {
      const result = await (job.type === 'tell'
        ? pager?.send(job.message, { signal, mayShock: false, note: () => {} })
        : pager?.standDown(job));
      report({ type: 'errand-run', errandId: id, result: result ?? UNKNOWN_PAGER });
    }, name);
  }

  beat(deadlineInMs: number | null, heartbeat: Heartbeat | null): void {
    if (!heartbeat) return;
    void this.jobs.start(async (report) => {
      const result = await (deadlineInMs === null ? heartbeat.stop() : heartbeat.beat(deadlineInMs));
      report({ type: 'heartbeat-sent', stopped: deadlineInMs === null, result });
    }, 'heartbeat');
  }

  /** Asks each pager that was reached, and whose turn it is, whether its button was pressed. */
  poll(alarm: Alarm | null, pagers: Pager[]): Promise<unknown> {
    if (!alarm) this.polls.clear();
    const asked = pagers.map(({ name, poll }) => {
      const receipts = alarm?.receipts[name];
      const known = this.polls.get(name);
      if (!alarm || !poll || !receipts || (known?.alarmId === alarm.id && this.now() < known.nextAt)) return null;
      const turn = { alarmId: alarm.id, nextAt: Infinity, error: known?.error ?? null };
      this.polls.set(name, turn);
      return this.jobs.start(async (report) => {
        const answer = await poll({ alarmId: alarm.id, receipts });
        turn.error = typeof answer === 'boolean' ? null : answer.detail;
        turn.nextAt = this.now() + pauseAfter(answer);
        if (answer === true) report({ type: 'phone-ack', alarmId: alarm.id, pager: name });
      }, name);
    });
    return Promise.all(asked);
  }

  /** A poll that was abandoned would otherwise never be asked again. */
  forgetPolls(): void {
    this.polls.clear();
  }

  problems(): Problem[] {
    return [...this.polls].flatMap(([name, { error }]) =>
      error ? [{ text: `An acknowledgement from ${name} cannot be read: ${error}` }] : [],
    );
  }
}

function pauseAfter(answer: boolean | SendResult): number {
  if (typeof answer === 'boolean') return POLL_EVERY;
  if (answer.status === 'failed') return POLL_AFTER_REFUSAL;
  return Math.max(POLL_EVERY, answer.status === 'retry' ? (answer.retryAfterMs ?? 0) : 0);
}
