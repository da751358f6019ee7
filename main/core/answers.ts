import { dueTime, openFaults, ringingFaults } from './faults.ts';
import { inputsOf, type Pass } from './pass.ts';
import type { Fault } from './state.ts';
import { isAfter, latest, MINUTE, utcText } from './time.ts';

const OWN_NUDGE = MINUTE / 2;

/** Applies what people said: acknowledgements and snoozes. */
export function heedAnswers(pass: Pass): void {
  const { state } = pass;
  for (const input of pass.facts.inputs) {
    if (input.type === 'ack' || input.type === 'snooze' || input.type === 'disarm') state.answeredAt = input.at;
    if (input.type === 'snooze') snooze(pass, input.at + input.minutes * MINUTE);
    if (input.type === 'ack') {
      // An order that lay in the inbox does not answer faults that came after it.
      const known = openFaults(state).filter(({ since }) => since <= input.at);
      acknowledge(pass, known, input.by);
    }
  }
  for (const { alarmId, pager } of inputsOf(pass, 'phone-ack')) {
    if (state.alarm?.id === alarmId) acknowledge(pass, ringingFaults(state, state.alarm.faultKeys), pager);
  }
  endSnooze(pass);
}

/** Must come before faults are tracked: the same prompt may end one, and its relapse would find the count used up. */
export function heedPrompts(pass: Pass): void {
  for (const fault of openFaults(pass.state)) liftAcknowledgement(pass, fault);
}

function acknowledge(pass: Pass, faults: Fault[], by: string): void {
  if (faults.length === 0) return;
  pass.state.snoozedUntil = null;
  pass.events.push({ event: 'acknowledged', by });
  for (const fault of faults) {
    fault.acknowledgedAt = pass.now;
    fault.owedPage = false;
  }
}

function snooze(pass: Pass, until: number): void {
  if (!pass.mission || until <= pass.now) return;
  pass.state.snoozedUntil = until;
  pass.events.push({ event: 'snoozed', untilUtc: utcText(until) });
  // With nothing left to silence, a snooze can only mean "remind me".
  const faults = openFaults(pass.state);
  if (faults.some(({ acknowledgedAt }) => acknowledgedAt === null)) return;
  for (const fault of faults) fault.acknowledgedAt = null;
}

function endSnooze({ state, now }: Pass): void {
  if (state.snoozedUntil === null || now < state.snoozedUntil) return;
  state.snoozedUntil = null;
  for (const fault of openFaults(state)) {
    if (fault.acknowledgedAt !== null || (fault.pagesSent === 0 && dueTime(fault) > now)) continue;
    fault.owedPage = true;
    fault.nextPageAt = null;
  }
}

/** A person who prompts again expects to be watched again, but not to be shocked before the model can answer. */
function liftAcknowledgement({ sessions, policy }: Pass, fault: Fault): void {
  const line = sessions.filter(({ key }) => key === fault.key);
  const promptAt = latest(...line.map(({ facts }) => facts.activity.personPromptAt));
  if (fault.acknowledgedAt === null || promptAt === null || promptAt <= fault.acknowledgedAt) return;
  // Our own paste into tmux reads as a person's prompt.
  const isOwnNudge = Math.abs(promptAt - (fault.nudges.lastAt ?? 0)) < OWN_NUDGE;
  fault.acknowledgedAt = isOwnNudge ? promptAt : null;
  if (isOwnNudge) return;
  fault.notBefore = latest(fault.notBefore, promptAt + policy.graceMinutes * MINUTE);
  fault.pagesSent = Math.min(fault.pagesSent, policy.maxPagesPerIncident - 1);
}

export function isSnoozed({ state, now }: Pass): boolean {
  return isAfter(state.snoozedUntil, now);
}
