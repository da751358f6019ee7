import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND, utcText } from '../base/time.ts';
import type { DrillReport } from '../contract/readiness.ts';
import type { SendResult, UserCommand } from '../core/model/inputs.ts';
import type { Message, State } from '../core/model/state.ts';
import type { PassResult } from '../engine/pass-result.ts';
import { createChain, type Pager } from '../pagers/chain.ts';
import { type PagerSettings, pagerSettings } from '../pagers/kinds.ts';
import { Listener } from '../pagers/listener.ts';
import { parseWritten } from '../storage/coerce-settings.ts';
import type { Places } from '../storage/places.ts';
import { concludeDrill } from './drill-results.ts';

const POLL_MS = SECOND / 4;

interface DrillPlan {
  places: Places;
  pagers: Pager[];
  mayShock: boolean;
  waitMs: number;
  /** Ends it early. */
  signal?: AbortSignal;
  /** Whether it has been acknowledged on this computer. */
  isAnsweredHere(startedAt: number): boolean;
  /** Keeps waiting even when no phone can answer, because a popup can. */
  hasPopup?: boolean;
  /** Hands a user command to the engine, and says when it was given. */
  userCommand(userCommand: UserCommand): Promise<{ at: number }>;
  savedState(): State | null;
  onReport(report: DrillReport): void;
}

/** Sends a marked test page to every pager at once, waits for an acknowledgement, and takes the page back. */
export async function runDrill(plan: DrillPlan): Promise<DrillReport> {
  const startedAt = Date.now();
  const alarmId = `drill-${randomBytes(9).toString('hex')}`;
  const reason = 'This is a test of Session Watchdog. Nothing is wrong. Press Acknowledge.';
  const message: Message = {
    kind: 'drill',
    reason,
    mission: '',
    timeUtc: utcText(startedAt),
    incidentId: alarmId,
    sessions: [],
  };
  const over = new AbortController();
  const report: DrillReport = { running: true, acknowledgedBy: null, verdict: null, results: [] };
  const publish = (): void => plan.onReport(structuredClone(report));
  const acknowledge = (by: string): void => {
    if (!over.signal.aborted) report.acknowledgedBy = by;
    over.abort();
    publish();
  };

  async function drillOne(pager: Pager): Promise<void> {
    const row: DrillReport['results'][number] = { pager: pager.name, status: 'sending', detail: '' };
    report.results.push(row);
    const result = await send(plan, pager, message, over.signal);
    Object.assign(row, { status: result.status, detail: 'detail' in result ? result.detail : '' });
    if (result.status === 'delivered' && result.withoutShock) row.detail = 'without a shock';
    publish();
    if (result.status !== 'delivered' && result.status !== 'unknown') return;

    const ringing = { alarmId, receipts: result.status === 'delivered' && result.receipt ? [result.receipt] : [] };
    const listener = new Listener(pager, alarmId, Date.now);
    over.signal.addEventListener('abort', () => listener.stop());
    while (pager.poll && !over.signal.aborted) {
      if (listener.isDue && (await listener.listen(ringing.receipts))) acknowledge(pager.name);
      if (listener.hasFailed && listener.trouble)
        row.detail = `its acknowledgement cannot be read: ${listener.trouble}`;
      await pause(POLL_MS, over.signal);
    }
    if (!pager.canCancelAlert) return;
    await pause(plan.waitMs, over.signal);
    await pager.cancelAlert(ringing);
  }

  const all = Promise.all(plan.pagers.map(drillOne));
  publish();
  const isSending = (): boolean => report.results.some(({ status }) => status === 'sending');
  const mayBeAcknowledged = (): boolean =>
    plan.hasPopup === true ||
    plan.pagers.some(({ poll }, index) => poll && report.results[index]?.status === 'delivered');
  while (!over.signal.aborted && (isSending() || (mayBeAcknowledged() && Date.now() - startedAt < plan.waitMs))) {
    if (plan.signal?.aborted) break;
    if (plan.isAnsweredHere(startedAt)) acknowledge('this computer');
    await pause(POLL_MS, over.signal);
  }
  over.abort();
  await all;
  report.running = false;
  report.verdict = concludeDrill(report, plan, startedAt);
  publish();
  return report;
}

/** The pager of one entry of the config, as it is written. It can be tested while the wristband is switched off. */
export function pagerToDrill({ observation }: PassResult, entry: unknown, places: Places): Pager {
  const chosen = parseWritten(pagerSettings, entry);
  const [alone] = chosen ? chainOf(observation, [chosen], places) : [];
  if (!alone) throw new Error('Fill in this pager first.');
  // Only the whole chain knows that it is called "webhook 2".
  return observation.pagers.find(({ identity }) => identity === alone.identity) ?? alone;
}

export function pavlokToDrill({ observation }: PassResult, places: Places): Pager[] {
  return chainOf(observation, [], places);
}

function chainOf({ config }: PassResult['observation'], pagers: PagerSettings[], places: Places): Pager[] {
  return createChain({ ...config.settings, pagers, wristband: true }, places, false);
}

async function send(plan: DrillPlan, pager: Pager, message: Message, signal: AbortSignal): Promise<SendResult> {
  const deliver = (mayShock: boolean): Promise<SendResult> => pager.send(message, { signal, mayShock, note: () => {} });
  const defect = pager.defect();
  if (defect) return { status: 'failed', detail: defect };
  if (!pager.shocks) return deliver(false);
  if (!plan.mayShock)
    return pager.hasGentleSteps ? deliver(false) : { status: 'declined', detail: 'skipped, because it shocks' };

  const { at: bookedAt } = await plan.userCommand({ type: 'book-shock' });
  if (!plan.savedState()?.shocks.includes(bookedAt)) {
    return { status: 'declined', detail: 'no shock could be booked: the budget is spent, or cannot be saved' };
  }
  const result = await deliver(true);
  const mayHaveShocked = result.status === 'unknown' || (result.status === 'delivered' && !result.withoutShock);
  if (!mayHaveShocked) await plan.userCommand({ type: 'refund-shock', bookedAt });
  return result;
}

function pause(duration: number, signal: AbortSignal): Promise<void> {
  return sleep(duration, undefined, { signal }).catch(() => {});
}
