import type { Pass } from './pass.ts';
import type { State } from './state.ts';
import { MINUTE, utcText } from './time.ts';

const GAP = 20 * MINUTE;

/** Keeps every saved deadline as far off as it was when the clock is set back. */
export function followClockSetBack({ state, policy, now, events }: Pass): void {
  const shift = now - (state.watchedAt ?? now);
  if (shift > -MINUTE) return;
  events.push({ event: 'clock-set-back', minutes: Math.round(-shift / MINUTE) });
  state.clockInDoubtUntil = state.watchedAt;
  shiftTimes(state, shift);
  // Until the sessions write again, their times are in doubt.
  state.gapGraceUntil = now + policy.graceMinutes * MINUTE;
}

/** After a gap in watching, as after sleep, the sessions too need a moment to wake up. */
export function noteGap(pass: Pass): void {
  const { state, facts, mission, policy, now } = pass;
  if (!facts.runner.mayPage) return;
  const { watchedAt } = state;
  state.watchedAt = mission ? now : null;
  // A forgetful run would see the same gap every time, and never page.
  if (watchedAt === null || !mission || facts.runner.forgetful) return;

  const from = Math.max(watchedAt, mission.armedAt);
  if (now - from <= GAP) return;
  pass.events.push({ event: 'gap', fromUtc: utcText(from) });
  state.gapGraceUntil = now + policy.graceMinutes * MINUTE;
}

function shiftTimes(state: State, shift: number): void {
  const move = <Key extends string>(owner: Record<Key, number | null>, ...keys: Key[]): void => {
    for (const key of keys) {
      const time = owner[key];
      if (time !== null) owner[key] = time + shift;
    }
  };
  move(state, 'watchedAt', 'gapGraceUntil', 'expectingAt', 'snoozedUntil');
  move(state.heartbeat, 'nextAt', 'busyUntil');
  state.shocks = state.shocks.map((time) => time + shift);
  if (state.mission) move(state.mission, 'armedAt');
  for (const member of Object.values(state.mission?.members ?? {})) {
    move(member, 'aliveAt', 'waitedAt', 'finishedAt', 'leftOutAt', 'abortedAt');
    move(member.driftCheckedAt, 'execution', 'direction');
    for (const item of Object.values(member.items)) move(item, 'checkedAt');
  }
  // Not `acknowledgedAt`: it is compared with the times of prompts, which do not move.
  for (const fault of state.faults) {
    move(fault, 'since', 'dueAt', 'notBefore', 'nextPageAt', 'relapsesUntil', 'endedAt');
    move(fault.nudges, 'lastAt');
  }
  for (const errand of state.errands) move(errand, 'dueAt');
  for (const page of state.pages) {
    move(page, 'at', 'countedAt');
    for (const delivery of Object.values(page.deliveries)) move(delivery, 'dueAt', 'notBefore', 'bookedAt');
  }
}
