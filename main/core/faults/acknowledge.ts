import { isAfter, latest, MINUTE, utcText } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import { dueTime, openFaults, ringingFaults } from '../model/fault.ts';
import { failureKindOf } from '../model/fault-cause.ts';
import type { PendingFault, Reviewed, RunState } from '../model/phases.ts';
import type { Alarm, Fault, FaultsDraft, Frozen } from '../model/state.ts';
import { isHeadless } from '../session/facts.ts';
import { countAfresh, leaveOnePage, oweNoPage, owePage, takeOverCount } from './page-count.ts';

/** Applies what people said: acknowledgements and snoozes. */
export function applyAcksAndSnoozes(draft: FaultsDraft, night: Reviewed): void {
  for (const input of night.facts.inputs) {
    if (input.type === 'ack' || input.type === 'snooze' || input.type === 'disarm') draft.answeredAt = input.at;
    if (input.type === 'snooze') snooze(draft, night, input.at + input.minutes * MINUTE);
    if (input.type === 'cancel-snooze') cancelSnooze(draft, night);
    if (input.type === 'ack') {
      // It answers only what could be shown by then. A command finds the faults itself, and prints them.
      const shown = openFaults(draft).filter(
        ({ since, openedAt }) => ((night.mode === 'watch' && openedAt) || since) <= input.at,
      );
      const meant = shown.filter(({ key }) => key === (input.only ?? key));
      acknowledge(night, meant, input.by, input.only);
    }
  }
  for (const { alarmId, pager } of inputsOf(night, 'phone-ack')) {
    if (draft.alarm?.id === alarmId) acknowledgeByPhone(draft, night, draft.alarm, pager);
  }
  endSnooze(draft, night);
}

/** Must come before faults are tracked: the same prompt may end one, and its relapse would find the count used up. */
export function liftAcksAfterPrompts(draft: FaultsDraft, night: Reviewed): void {
  for (const fault of openFaults(draft)) liftAcknowledgement(night, fault);
}

export function isPromptedByPerson({ facts }: RunState, after: number): boolean {
  return isAfter(facts.activity.personPromptAt, after);
}

/** An acknowledgement does not cover a later, different failure. True if the fault has become one, and begins anew. */
export function noteFailureKind({ runs }: Reviewed, fault: Fault, { why }: PendingFault): boolean {
  const kind = failureKindOf(why);
  if (fault.acknowledgedAt === null || kind === null || kind === 'silence' || fault.acknowledgedKinds.includes(kind))
    return false;
  const facts = runs.find(({ key }) => key === fault.key)?.facts;
  const wasClosedByHand = facts?.activity.closed && !isHeadless(facts);
  // A release that kept no kinds acknowledged whatever is there now.
  if (wasClosedByHand || fault.acknowledgedKinds.length === 0) {
    fault.acknowledgedKinds = [...fault.acknowledgedKinds, ...coveredBy(kind)];
    return false;
  }
  fault.acknowledgedAt = null;
  countAfresh(fault);
  return true;
}

/**
 * A run that had stopped before a silence was paged is part of that silence, whichever run it was attributed to.
 * Its fault takes over the count and the acknowledgement. True if it has.
 */
export function joinSilence(fault: Fault, { why, since, progressAt }: PendingFault, silence: Fault): boolean {
  const isCovered = coveredBy('silence').includes(failureKindOf(why) ?? '');
  const isPartOfIt = why.kind === 'silence' ? !isAfter(progressAt, silence.progressAt) : since < silence.since;
  const isKnown = silence.acknowledgedAt !== null || silence.pagesSent > 0;
  if (!isCovered || !isPartOfIt || !isKnown || fault.key === silence.key) return false;
  takeOverCount(fault, silence);
  Object.assign(fault, { acknowledgedAt: silence.acknowledgedAt, acknowledgedKinds: silence.acknowledgedKinds });
  return true;
}

/** Silence may only later be found to be a run that has stopped for good, or goes in circles. */
function coveredBy(kind: string): string[] {
  return kind === 'silence' ? [kind, 'stopped', 'looping'] : [kind];
}

function acknowledge(night: Reviewed, faults: Fault[], by: string, only?: string): void {
  if (faults.length === 0) return;
  night.events.push({ event: 'acknowledged', by, ...(only && { only }) });
  for (const fault of faults) {
    const kind = (fault.why && failureKindOf(fault.why)) ?? 'outage';
    fault.acknowledgedKinds = [...new Set([...fault.acknowledgedKinds, ...coveredBy(kind)])];
    fault.acknowledgedAt = night.now;
    fault.isAttended = true;
    oweNoPage(fault);
  }
}

/** It covers the faults that the phone's last page named. One that joined the alarm later gets a page of its own. */
function acknowledgeByPhone(draft: FaultsDraft, night: Reviewed, alarm: Frozen<Alarm>, pager: string): void {
  const namedAt = alarm.namedAt[pager];
  const unanswered = openFaults(draft).filter(({ acknowledgedAt }) => acknowledgedAt === null);
  const wasNamed = ({ key, openedAt }: Fault): boolean =>
    namedAt === undefined ? alarm.faultKeys.includes(key) : !isAfter(openedAt, namedAt);
  acknowledge(night, unanswered.filter(wasNamed), pager);
  for (const fault of ringingFaults(draft, alarm.faultKeys)) {
    fault.notBefore = latest(fault.notBefore, night.now + night.policy.graceMinutes * MINUTE);
    owePage(fault);
  }
}

function snooze(draft: FaultsDraft, night: Reviewed, until: number): void {
  if (!night.mission || until <= night.now) return;
  draft.snoozedUntil = until;
  night.events.push({ event: 'snoozed', untilUtc: utcText(until) });
  // With nothing left to silence, a snooze can only mean "remind me".
  const faults = openFaults(draft);
  if (faults.some(({ acknowledgedAt }) => acknowledgedAt === null)) return;
  for (const fault of faults) fault.acknowledgedAt = null;
}

/** Whoever cancels is awake, so unlike a snooze that runs out it earns no page: each fault keeps its own time. */
function cancelSnooze(draft: FaultsDraft, { events, now }: Reviewed): void {
  if (!isAfter(draft.snoozedUntil, now)) return;
  draft.snoozedUntil = null;
  events.push({ event: 'snooze-cancelled' });
}

function endSnooze(draft: FaultsDraft, { now }: Reviewed): void {
  if (draft.snoozedUntil === null || now < draft.snoozedUntil) return;
  draft.snoozedUntil = null;
  for (const fault of openFaults(draft)) {
    if (fault.acknowledgedAt !== null || (fault.pagesSent === 0 && dueTime(fault) > now)) continue;
    owePage(fault);
  }
}

/** A person who prompts again expects to be watched again, but not to be shocked before the model can answer. */
function liftAcknowledgement({ runs, policy }: Reviewed, fault: Fault): void {
  const run = runs.find(({ key }) => key === fault.key);
  const promptAt = run?.facts.activity.personPromptAt;
  if (!run || !promptAt || fault.acknowledgedAt === null || promptAt <= fault.acknowledgedAt) return;
  Object.assign(fault, { acknowledgedAt: null, acknowledgedKinds: [] });
  fault.notBefore = latest(fault.notBefore, promptAt + policy.graceMinutes * MINUTE);
  leaveOnePage(fault, policy);
}
