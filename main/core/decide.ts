import { currentPage, raiseAlarm, silenceAlarm } from './alarm.ts';
import { heedAnswers, heedPrompts } from './answers.ts';
import { followClockSetBack, noteGap } from './clock.ts';
import { dispatch, recordDeliveries } from './deliveries.ts';
import { checkDrift } from './drift.ts';
import { runErrands } from './errands.ts';
import { trackFaults } from './faults.ts';
import { keepHeartbeat } from './heartbeat.ts';
import { closeInquiries } from './judging.ts';
import { followMarker } from './mission.ts';
import { noticeQuietStops } from './notices.ts';
import { nudge } from './nudges.ts';
import { type Outcome, outcomeOf } from './outcome.ts';
import type { Facts, Pass } from './pass.ts';
import type { Policy } from './policy.ts';
import { disarmWhenAllFinished, takeRoll } from './roster.ts';
import { bookDrills } from './shock-budget.ts';
import type { State } from './state.ts';
import { watchRunningItems } from './stuck.ts';
import { triage } from './triage.ts';

export type Decision = Readonly<Pass> & Outcome;

/** One look at the night: the new state, and the effects to carry out once it is saved. */
export function decide(state: State, facts: Facts, policy: Policy, now: number): Decision {
  const pass: Pass = {
    now,
    facts,
    policy,
    state: structuredClone(state),
    effects: [],
    events: [],
    mission: null,
    inWindow: false,
    sessions: [],
    silenceHold: null,
  };

  followClockSetBack(pass);
  const previousPassAt = pass.state.watchedAt;
  recordDeliveries(pass);
  bookDrills(pass);

  followMarker(pass);
  noteGap(pass);
  takeRoll(pass);

  closeInquiries(pass);
  triage(pass);
  disarmWhenAllFinished(pass);
  checkDrift(pass);
  watchRunningItems(pass);

  heedPrompts(pass);
  trackFaults(pass, previousPassAt);
  nudge(pass);
  heedAnswers(pass);
  noticeQuietStops(pass);

  silenceAlarm(pass);
  raiseAlarm(pass);
  const page = currentPage(pass.state);
  if (page) dispatch(pass, page);
  runErrands(pass);
  keepHeartbeat(pass);

  return { ...pass, ...outcomeOf(pass) };
}
