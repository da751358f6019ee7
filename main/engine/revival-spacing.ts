import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../base/time.ts';

const APART = 4 * SECOND;

/** Spaces revivals a few seconds apart, or runs that one outage stopped would be throttled again together. */
export class RevivalSpacing {
  private last: { sessionId: string; at: number } | null = null;

  /** False if `signal` ended the wait. */
  async wait(sessionId: string, signal: AbortSignal): Promise<boolean> {
    const now = performance.now();
    const at = this.last && this.last.sessionId !== sessionId ? Math.max(now, this.last.at + APART) : now;
    this.last = { sessionId, at: Math.max(at, this.last?.at ?? 0) };
    return sleep(at - now, true, { signal }).catch(() => false);
  }
}
