import { MINUTE, SECOND } from '../base/time.ts';
import type { Offer, PhoneAnswer } from '../core/model/answer.ts';
import type { SendFailure } from '../system/http.ts';
import type { Pager } from './chain.ts';
import { slowness } from './slowness.ts';

/** Pushover allows one request in five seconds. */
const POLL_EVERY = 6 * SECOND;
/** ntfy allows a whole household 12 requests a minute, so a server that keeps closing the stream is asked less often. */
const REOPEN_EVERY = 12 * SECOND;
const POLL_AFTER_REFUSAL = 5 * MINUTE;

interface OpenRequest {
  stop: AbortController;
  hold: boolean;
  /** `catchUp` is waiting for it. */
  isAwaited: boolean;
  isAcknowledged: Promise<boolean>;
}

/** Listens to one pager for the answer to one alarm, a request at a time and no faster than its service allows. */
export class Listener {
  /** What was wrong when it last asked. */
  trouble: string | null = null;
  hasFailed = false;
  /** What the phone may answer besides, and who hears that. Each message is passed on once. */
  answering: { offers: Offer[]; hear(answer: PhoneAnswer): void } | null = null;
  private readonly heard = new Set<string>();
  private request: OpenRequest | null = null;
  private endedAt = -Infinity;
  private nextAt = -Infinity;
  /** Until then, asking again would be too soon for the service. */
  private freshUntil = -Infinity;

  constructor(
    readonly pager: Pager,
    readonly alarmId: string,
    private readonly now: () => number,
  ) {}

  get isDue(): boolean {
    return !this.request && !this.isBefore(this.nextAt);
  }

  /** Call it whenever `isDue`. After a failure it polls, since a proxy on the way may not let a stream through. */
  listen(receipts: string[]): Promise<boolean> {
    return this.begin(receipts, this.pager.canHold && !this.hasFailed).isAcknowledged;
  }

  /** Whether the alarm is acknowledged by now. A silent stream proves nothing, as it may be dead. */
  async catchUp(receipts: string[]): Promise<boolean> {
    if (this.request?.hold) this.stop();
    if (!this.request && this.isBefore(this.freshUntil)) return false;
    const request = this.request ?? this.begin(receipts, false);
    request.isAwaited = true;
    return request.isAcknowledged;
  }

  /** Hangs up, unless somebody is waiting for the answer. */
  rest(): void {
    if (!this.request?.isAwaited) this.stop();
  }

  stop(): void {
    this.request?.stop.abort();
    this.request = null;
  }

  /** A clock that is set back must not stop the listening. */
  private isBefore(time: number): boolean {
    return this.now() < time && this.now() >= this.endedAt;
  }

  private begin(receipts: string[], hold: boolean): OpenRequest {
    const stop = new AbortController();
    this.request = { stop, hold, isAwaited: false, isAcknowledged: this.ask(receipts, hold, stop.signal) };
    return this.request;
  }

  private async ask(receipts: string[], hold: boolean, signal: AbortSignal): Promise<boolean> {
    const startedAt = this.now();
    // Only a poll that caught up leads straight on to a stream.
    this.nextAt = startedAt + (hold || (this.pager.canHold && this.hasFailed) ? REOPEN_EVERY : 0);
    const ringing = { alarmId: this.alarmId, receipts, offers: (): Offer[] => this.answering?.offers ?? [] };
    const onPhoneAnswer = (said: PhoneAnswer): void => {
      if (signal.aborted || !this.answering || this.heard.has(said.messageId)) return;
      this.heard.add(said.messageId);
      this.answering.hear(said);
    };
    const answer = (await this.pager.poll?.(ringing, { hold, signal, onPhoneAnswer })) ?? false;
    if (signal.aborted) return answer === true;

    const failure = typeof answer === 'boolean' ? null : answer;
    this.request = null;
    this.endedAt = this.now();
    this.hasFailed = failure !== null;
    const { endedAt } = this;
    if (hold) {
      // A stream that breaks is no trouble yet: the poll after it tells.
      this.nextAt = Math.max(this.nextAt, endedAt + waitAskedBy(failure));
      if (!failure) this.trouble = null;
    } else {
      this.trouble = failure?.detail ?? slowness(endedAt - startedAt);
      this.freshUntil = endedAt + Math.max(POLL_EVERY, waitAskedBy(failure));
      if (failure?.status === 'failed') this.nextAt = endedAt + POLL_AFTER_REFUSAL;
      else if (failure || !this.pager.canHold) this.nextAt = Math.max(this.nextAt, this.freshUntil);
    }
    return answer === true;
  }
}

function waitAskedBy(failure: SendFailure | null): number {
  return failure?.status === 'retry' ? (failure.retryAfterMs ?? 0) : 0;
}
