import { inputsOf, type Pass } from './pass.ts';
import type { Errand } from './state.ts';
import { backoff, MINUTE } from './time.ts';

/** Longer than any pager's time limit, so an errand is run again only if its engine died. */
const LEASE = 2 * MINUTE;
/** A push that keeps ringing matters more than a lost notice. */
const MAX_ATTEMPTS: Record<Errand['job']['type'], number> = { tell: 3, 'stand-down': 10 };

export function addErrand({ state, now }: Pass, pager: string, job: Errand['job']): void {
  state.errands.push({ id: `errand-${++state.serial}`, pager, job, dueAt: now, attempts: 0 });
}

export function runErrands(pass: Pass): void {
  const { state, facts, now } = pass;
  for (const { errandId, result } of inputsOf(pass, 'errand-run')) {
    const errand = state.errands.find(({ id }) => id === errandId);
    if (!errand) continue;
    if (result.status !== 'delivered') {
      const detail = `${errand.job.type}: ${result.detail}`;
      pass.events.push({ event: 'delivery', pager: errand.pager, status: result.status, detail });
    }
    const retryAfter = result.status === 'retry' ? (result.retryAfterMs ?? 0) : 0;
    errand.dueAt = now + Math.max(backoff(errand.attempts), retryAfter);
    if (result.status !== 'retry' && result.status !== 'unknown') errand.attempts = Infinity;
  }

  // Without memory, every run would send the same notices again.
  state.errands = state.errands.filter(
    ({ job, attempts }) => attempts < MAX_ATTEMPTS[job.type] && !(facts.runner.forgetful && job.type === 'tell'),
  );
  for (const errand of state.errands) {
    if (errand.dueAt > now) continue;
    errand.attempts += 1;
    errand.dueAt = now + LEASE;
    pass.effects.push({ type: 'errand', errand });
  }
}
