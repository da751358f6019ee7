import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DrillReport, DrillTarget } from '../contract.ts';
import type { Order, SendResult } from '../core/inputs.ts';
import type { Message, State } from '../core/state.ts';
import { SECOND, utcText } from '../core/time.ts';
import { POLL_EVERY } from '../engine/courier.ts';
import type { Look } from '../engine/engine.ts';
import { createChain, type Pager } from '../pagers/chain.ts';
import { pagerSettings } from '../pagers/kinds.ts';
import { readWritten } from '../storage/config-editor.ts';
import { tidy } from '../storage/lenient.ts';
import type { Places } from '../storage/places.ts';
import { entryOf, listOf } from './settings-form.ts';

const GLANCE = SECOND / 4;

export interface DrillPlan {
  pagers: Pager[];
  mayShock: boolean;
  waitMs: number;
  /** Ends it early. */
  signal?: AbortSignal;
  /** Whether it has been acknowledged on this computer. */
  isAnsweredHere(startedAt: number): boolean;
  /** Keeps waiting even when no phone can answer, because a popup can. */
  hasPopup?: boolean;
  /** Hands an order to the engine, and says when it was given. */
  order(order: Order): Promise<{ at: number }>;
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
  const report: DrillReport = { running: true, acknowledgedBy: null, results: [] };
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
    while (pager.poll && !over.signal.aborted) {
      const answer = await pager.poll(ringing);
      if (answer === true) acknowledge(pager.name);
      else if (answer !== false) row.detail = `its acknowledgement cannot be read: ${answer.detail}`;
      await pause(POLL_EVERY, over.signal);
    }
    if (!pager.canStandDown) return;
    await pause(plan.waitMs, over.signal);
    await pager.standDown(ringing);
  }

  const all = Promise.all(plan.pagers.map(drillOne));
  publish();
  const isSending = (): boolean => report.results.some(({ status }) => status === 'sending');
  const mayBeAnswered = (): boolean =>
    plan.hasPopup === true ||
    plan.pagers.some(
      ({ poll, canStandDown, shocks }, index) =>
        (poll || (canStandDown && !shocks)) && report.results[index]?.status === 'delivered',
    );
  while (!over.signal.aborted && (isSending() || (mayBeAnswered() && Date.now() - startedAt < plan.waitMs))) {
    if (plan.signal?.aborted) break;
    if (plan.isAnsweredHere(startedAt)) acknowledge('this computer');
    await pause(GLANCE, over.signal);
  }
  over.abort();
  await all;
  report.running = false;
  publish();
  return report;
}

/** All the pagers, or the one at a place in the config. A broken entry before it makes that differ from its place in the chain. */
export function pagersToDrill(
  { surroundings: { pagers, config } }: Look,
  target: DrillTarget,
  places: Places,
): Pager[] {
  if (target === null) return pagers;
  const entry = target === 'pavlok' ? undefined : listOf(entryOf(readWritten(places).json, 'pagers'))[target];
  const chosen = pagerSettings.safeParse(tidy(pagerSettings, entry, undefined, [])).data;
  if (target !== 'pavlok' && !chosen) throw new Error('Fill in this pager first.');
  return createChain({ ...config.settings, pagers: chosen ? [chosen] : [] }, places, false).slice(0, 1);
}

async function send(plan: DrillPlan, pager: Pager, message: Message, signal: AbortSignal): Promise<SendResult> {
  const deliver = (mayShock: boolean): Promise<SendResult> => pager.send(message, { signal, mayShock, note: () => {} });
  const defect = pager.defect();
  if (defect) return { status: 'failed', detail: defect };
  if (!pager.shocks) return deliver(false);
  if (!plan.mayShock)
    return pager.hasGentleSteps ? deliver(false) : { status: 'declined', detail: 'skipped, because it shocks' };

  const { at: bookedAt } = await plan.order({ type: 'book-shock' });
  if (!plan.savedState()?.shocks.includes(bookedAt)) {
    return { status: 'declined', detail: 'no shock could be booked: the budget is spent, or cannot be saved' };
  }
  const result = await deliver(true);
  const mayHaveShocked = result.status === 'unknown' || (result.status === 'delivered' && !result.withoutShock);
  if (!mayHaveShocked) await plan.order({ type: 'refund-shock', bookedAt });
  return result;
}

function pause(duration: number, signal: AbortSignal): Promise<void> {
  return sleep(duration, undefined, { signal }).catch(() => {});
}
