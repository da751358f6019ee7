import type { Problem } from '../base/problem.ts';
import { MINUTE, SECOND } from '../base/time.ts';
import type { Effect } from '../core/model/effects.ts';
import type { Result, SendResult } from '../core/model/inputs.ts';
import type { Alarm, QueuedJob } from '../core/model/state.ts';
import type { Pager } from '../pagers/chain.ts';
import type { Heartbeat } from '../pagers/heartbeat.ts';
import { slowness } from '../pagers/slowness.ts';
import type { Jobs } from './jobs.ts';

/** A call that failed after this long got no answer, and for as long again the pager's quiet work is put off. */
const SILENCE = 10 * SECOND;
const SLOWNESS_SHOWN_FOR = 30 * MINUTE;
const UNKNOWN_PAGER: SendResult = { status: 'failed', detail: 'it is no longer in the config' };
const PUT_OFF: SendResult = { status: 'retry', detail: 'put off, as the call before it got no answer' };

/** Carries out the effects that reach people. */
export class PagerJobs {
  private readonly sending = new Map<AbortController, string>();
  private readonly lastCalls = new Map<string, { endedAt: number; slowness: string | null; wasSilent: boolean }>();

  constructor(
    private readonly jobs: Jobs,
    private readonly now: () => number,
  ) {}

  get isSending(): boolean {
    return this.sending.size > 0;
  }

  send(
    { pageId, pager: name, message }: Pick<Extract<Effect, { type: 'send' }>, 'pageId' | 'pager' | 'message'>,
    pagers: Pager[],
    alarm: Pick<Alarm, 'receipts'> | null,
    mayShock: boolean,
  ): void {
    const pager = pagers.find((known) => known.name === name);
    const aborter = new AbortController();
    const { signal } = aborter;
    this.sending.set(aborter, pageId);
    void this.jobs.start(async (report, abandoned) => {
      const abort = (): void => aborter.abort();
      abandoned.addEventListener('abort', abort);
      const note = (receipt: string): void => report({ type: 'receipt', pageId, pager: name, receipt });
      const sending = { signal, mayShock, note, receipts: alarm?.receipts[name] };
      const result = pager ? await this.call(pager, () => pager.send(message, sending), report, signal) : UNKNOWN_PAGER;
      abandoned.removeEventListener('abort', abort);
      this.sending.delete(aborter);
      report({ type: 'sent', pageId, pager: name, result });
    });
  }

  abort(pageId: string): void {
    for (const [aborter, id] of this.sending) {
      if (id === pageId) aborter.abort();
    }
  }

  /**
   * Quiet work has one queue a pager, beside its pages, so that no service sees more than two connections. A dead
   * service costs the queue one time limit, however much is queued.
   */
  runQueued({ id, pager: name, job }: Pick<QueuedJob, 'id' | 'pager' | 'job'>, pagers: Pager[]): void {
    const pager = pagers.find((known) => known.name === name);
    void this.jobs.start(async (report, signal) => {
      const done = (result: SendResult): void => report({ type: 'queued-job-run', jobId: id, result });
      const last = this.lastCalls.get(name);
      if (!pager) return done(UNKNOWN_PAGER);
      if (last?.wasSilent && Math.abs(this.now() - last.endedAt) < SILENCE) return done(PUT_OFF);
      const work = (): Promise<SendResult> =>
        job.type === 'tell'
          ? pager.send(job.message, { signal, mayShock: false, note: () => {} })
          : pager.cancelAlert(job);
      done(await this.call(pager, work, report, signal));
    }, name);
  }

  beat({ deadlineInMs, sinceLastMs }: Extract<Effect, { type: 'heartbeat' }>, heartbeat: Heartbeat | null): void {
    if (!heartbeat) return;
    void this.jobs.start(async (report) => {
      const startedAt = this.now();
      const stopped = deadlineInMs === null;
      const result = await (stopped ? heartbeat.stop(sinceLastMs) : heartbeat.beat(deadlineInMs, sinceLastMs));
      this.noteCall('The heartbeat', startedAt, result, true);
      report({ type: 'heartbeat-sent', stopped, result });
    }, 'heartbeat');
  }

  /** A call that failed is a result, and the rules tell of it. One that was only slow is told of here. */
  problems(): Problem[] {
    return [...this.lastCalls].flatMap(([name, { endedAt, slowness }]) =>
      slowness && Math.abs(this.now() - endedAt) < SLOWNESS_SHOWN_FOR ? [{ text: `${name} is slow: ${slowness}` }] : [],
    );
  }

  private async call(
    pager: Pager,
    work: () => Promise<SendResult>,
    report: (result: Result) => void,
    signal: AbortSignal,
  ): Promise<SendResult> {
    const startedAt = this.now();
    const result = await work();
    // A program or a series of stimuli that we cut short says nothing of its pager.
    if (signal.aborted && !pager.isPrompt) return result;
    const trouble = this.noteCall(pager.name, startedAt, result, pager.isPrompt);
    report({ type: 'pager-called', pager: pager.name, trouble });
    return result;
  }

  /** Returns what was wrong with it. */
  private noteCall(name: string, startedAt: number, result: SendResult, isPrompt: boolean): string | null {
    const endedAt = this.now();
    const failure = result.status === 'delivered' || result.status === 'declined' ? null : result.detail;
    const slow = isPrompt && failure === null ? slowness(endedAt - startedAt) : null;
    this.lastCalls.set(name, {
      endedAt,
      slowness: slow,
      wasSilent: failure !== null && endedAt - startedAt >= SILENCE,
    });
    return failure ?? slow;
  }
}
