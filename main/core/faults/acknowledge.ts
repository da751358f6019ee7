import { isAfter, MINUTE, utcText } from '../../base/time.ts';
import { type Context, inputsOf } from '../model/context.ts';
import { type Fault, unacknowledged, type WritableFault } from '../model/fault.ts';
import { type FaultCause, failureKindOf } from '../model/fault-cause.ts';
import type { Frozen } from '../model/frozen.ts';
import type { PhaseContext } from '../model/phase.ts';
import type { RunState } from '../model/run-state.ts';
import type { Alarm } from '../model/state.ts';
import { isHeadless } from '../session/facts.ts';
import { splitHost } from '../session/host.ts';
import { heldUntil } from './paging-decision.ts';
import { countAfresh, owePage, setHold } from './updates.ts';

export interface AckState {
  snoozedUntil: number | null;
  /** The last acknowledgement, snooze or disarming. */
  answeredAt: number | null;
}

/**
 * The kinds of fault that an acknowledgement covers. That of a silence also covers finding that a run has stopped for
 * good, or loops.
 */
export function kindsCoveredBy(kind: string): string[] {
  return kind === 'silence' ? [kind, 'stopped', 'looping'] : [kind];
}

export function applyAcksAndSnoozes(ctx: PhaseContext, faults: WritableFault[], before: AckState): AckState {
  const { mission, events, now } = ctx;
  let { snoozedUntil, answeredAt } = before;
  for (const input of ctx.facts.inputs) {
    if (input.type === 'ack' || input.type === 'snooze' || input.type === 'disarm') answeredAt = input.at;
    if (input.type === 'ack') {
      // It covers only what could be shown by then. A command finds the faults itself, and prints them.
      const shown = faults.filter(({ since, openedAt }) => (ctx.mode.keepsRunning ? openedAt : since) <= input.at);
      acknowledge(
        ctx,
        shown.filter(({ key }) => key === (input.only ?? key)),
        input.by,
        input.only,
      );
    }
    if (input.type === 'snooze' && mission && input.at + input.minutes * MINUTE > now) {
      snoozedUntil = input.at + input.minutes * MINUTE;
      events.push({ event: 'snoozed', untilUtc: utcText(snoozedUntil) });
      // If every fault is acknowledged, lift that, since a snooze can then only mean "remind me".
      if (unacknowledged(faults).length === 0) for (const fault of faults) fault.acknowledgedAt = null;
    }
    // Whoever cancels is awake, so unlike a snooze that runs out it earns no page: each fault keeps its own time.
    if (input.type === 'cancel-snooze' && isAfter(snoozedUntil, now)) {
      snoozedUntil = null;
      events.push({ event: 'snooze-cancelled' });
    }
  }
  for (const { alarmId, pager } of inputsOf(ctx, 'phone-ack'))
    if (ctx.saved.alarm?.id === alarmId) acknowledgeByPhone(ctx, faults, ctx.saved.alarm, pager);

  if (snoozedUntil === null || now < snoozedUntil) return { snoozedUntil, answeredAt };
  for (const fault of unacknowledged(faults)) if (fault.pagesSent > 0 || heldUntil(fault) <= now) owePage(fault);
  return { snoozedUntil: null, answeredAt };
}

/** Lifts an acknowledgement once a person has prompted again, after time for the model to answer. */
export function liftAckAfterPrompt({ policy }: Context, fault: WritableFault, run: RunState | undefined): void {
  const promptAt = run?.facts.activity.personPromptAt;
  if (!promptAt || fault.acknowledgedAt === null || promptAt <= fault.acknowledgedAt) return;
  Object.assign(fault, { acknowledgedAt: null, acknowledgedKinds: [] });
  setHold(fault, 'prompt', promptAt + policy.graceMinutes * MINUTE);
  fault.pagesSent = Math.min(fault.pagesSent, policy.maxPagesPerIncident - 1);
}

/** Lifts an acknowledgement when the fault turns into a different failure. True if it did. */
export function liftAckForNewKind(fault: WritableFault, why: FaultCause, run: RunState | undefined): boolean {
  const kind = failureKindOf(why);
  if (fault.acknowledgedAt === null || kind === null || kind === 'silence' || fault.acknowledgedKinds.includes(kind))
    return false;
  // If a person closed the client, the acknowledgement covers the new kind too, as they know what became of it.
  if (run?.facts.activity.closed && !isHeadless(run.facts)) {
    fault.acknowledgedKinds.push(kind);
    return false;
  }
  fault.acknowledgedAt = null;
  countAfresh(fault);
  return true;
}

/**
 * A run that had stopped before a silence was paged is part of that silence, whichever run it was attributed to. So is
 * a run that went down with its host. Its fault takes over the count and the acknowledgement. True if it has.
 */
export function joinOutage(fault: WritableFault, outage: Fault): boolean {
  const { pagesSent, nextPageAt, acknowledgedAt, acknowledgedKinds } = outage;
  const kind = failureKindOf(fault.why) ?? '';
  const isCovered = (outage.why.kind === 'link' ? wentDownWithHost : isPartOfSilence)(outage, fault, kind);
  if (!isCovered || (acknowledgedAt === null && pagesSent === 0) || fault.key === outage.key) return false;
  const kinds = acknowledgedAt === null ? acknowledgedKinds : new Set([...acknowledgedKinds, kind]);
  Object.assign(fault, { pagesSent, nextPageAt, acknowledgedAt, acknowledgedKinds: [...kinds] });
  return true;
}

function isPartOfSilence(silence: Fault, { why, since, progressAt }: Fault, kind: string): boolean {
  if (![...kindsCoveredBy('silence'), ...silence.acknowledgedKinds].includes(kind)) return false;
  return why.kind === 'silence' ? !isAfter(progressAt, silence.progressAt) : since < silence.since;
}

/** A power cut may also show as a stall or as a loop's end, and a cut cable as an outage of the API. */
function wentDownWithHost(link: Fault, { why, progressAt, sessionId }: Fault, kind: string): boolean {
  if (splitHost(sessionId ?? '').hostId !== link.who) return false;
  const mayBeCutOff = kind === 'stalled' || kind === 'outage' || why.kind === 'loop-stopped';
  return kind === 'crashed' || (mayBeCutOff && !isAfter(progressAt, link.since));
}

function acknowledge({ events, now }: PhaseContext, faults: WritableFault[], by: string, only?: string): void {
  if (faults.length > 0) events.push({ event: 'acknowledged', by, ...(only && { only }) });
  for (const fault of faults) {
    const kinds = new Set([...fault.acknowledgedKinds, ...kindsCoveredBy(failureKindOf(fault.why) ?? 'outage')]);
    Object.assign(fault, { acknowledgedKinds: [...kinds], acknowledgedAt: now, isAttended: true, owedPage: false });
  }
}

/** Acknowledges the faults that the phone's last page named. One that joined the alarm later gets a page of its own. */
function acknowledgeByPhone(ctx: PhaseContext, faults: WritableFault[], alarm: Frozen<Alarm>, pager: string): void {
  const namedAt = alarm.namedAt[pager];
  const wasNamed = ({ key, openedAt }: Fault): boolean =>
    namedAt === undefined ? alarm.faultKeys.includes(key) : openedAt <= namedAt;
  acknowledge(ctx, unacknowledged(faults).filter(wasNamed), pager);
  for (const fault of unacknowledged(faults, alarm.faultKeys)) {
    setHold(fault, 'phone', ctx.now + ctx.policy.graceMinutes * MINUTE);
    owePage(fault);
  }
}
