import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../base/time.ts';
import type { Result } from '../core/model/inputs.ts';
import type { Pager } from '../pagers/chain.ts';

/**
 * A long poll would have to delete what it has read, which may be an acknowledgement for a later engine or another
 * machine. So these are short polls, and few.
 */
const POLL_EVERY = { armed: 15 * SECOND, unarmed: MINUTE };

/** Hears "status" from each chat that may ask it. It is no job, and so costs no pass until somebody asks. */
export class StatusListener {
  private readonly polling = new Map<Pager, AbortController>();
  private isArmed = false;

  constructor(private readonly report: (result: Result) => void) {}

  /** Call it after each pass, with the pagers to listen to. */
  update(pagers: Pager[], isArmed: boolean): void {
    this.isArmed = isArmed;
    for (const [pager, stop] of this.polling) {
      if (pagers.includes(pager)) continue;
      stop.abort();
      this.polling.delete(pager);
    }
    for (const pager of pagers.filter((one) => one.lastStatusRequest && !this.polling.has(one))) {
      const stop = new AbortController();
      this.polling.set(pager, stop);
      void this.poll(pager, stop.signal);
    }
  }

  private async poll(pager: Pager, signal: AbortSignal): Promise<void> {
    let heard: string | undefined;
    while (!signal.aborted) {
      // A service that is down is told of when a page needs it.
      const messageId = await pager.lastStatusRequest?.(signal).catch(() => null);
      if (messageId && messageId !== heard && !signal.aborted) {
        heard = messageId;
        this.report({ type: 'status-asked', pager: pager.name, messageId });
      }
      await sleep(POLL_EVERY[this.isArmed ? 'armed' : 'unarmed'], null, { signal, ref: false }).catch(() => {});
    }
  }
}
