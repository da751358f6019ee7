import { openFaults } from './faults.ts';
import { mayRemedy, remark, watchedNamed } from './judging.ts';
import { inputsOf, type Pass, type Watched } from './pass.ts';
import { isGone } from './session.ts';
import type { Fault } from './state.ts';
import { countText } from './text.ts';
import { isAfter, MINUTE } from './time.ts';
import { settleTime } from './triage.ts';

const INCURABLE = ['auth', 'billing', 'too_long'];

/** Tries to revive a session before anyone is woken. The page waits for the tries, but never beyond `stallMinutes`. */
export function nudge(pass: Pass): void {
  const { state, mission, policy } = pass;
  for (const input of inputsOf(pass, 'nudged')) {
    const fault = state.faults.find(({ key }) => key === input.faultKey);
    const session = watchedNamed(pass, input.sessionId);
    if (session)
      remark(
        pass,
        'nudge',
        session,
        input.way ? `nudged through ${input.way}` : `could not be nudged: ${input.detail}`,
      );
    if (fault) fault.nudges.obstacle = input.way ? null : input.detail;
    if (fault && input.way) fault.nudges.delivered += 1;
  }
  if (!mission || !(mission.nudge ?? policy.nudge.enabled)) return;

  for (const fault of openFaults(state)) {
    const session = watchedNamed(pass, fault.sessionId ?? '');
    if (session && isCurable(fault, session, pass.now) && !pass.facts.runner.forgetful) {
      tryAgain(pass, fault, session);
      holdPage(pass, fault);
    }
    const { delivered, obstacle } = fault.nudges;
    if (delivered > 0) fault.reason += ` (nudged ${countText(delivered, 'time')})`;
    else if (obstacle) fault.reason += ` (could not nudge: ${obstacle})`;
  }
}

/** Never at a dialog: there, "continue" and Enter approve the command. */
function isCurable({ kind }: Fault, { facts }: Watched, now: number): boolean {
  if (isGone(facts) || facts.client?.status === 'waiting') return false;
  if (kind === 'NEEDS_NUDGE') return true;
  const { failure, interrupted } = facts.activity;
  // Escape means that a person is there, and wants it stopped.
  if (!failure || interrupted || !['failed', 'limited', 'retrying'].includes(kind)) return false;
  return !INCURABLE.includes(failure.cause) && (!failure.limit || (failure.limit.resetAt ?? Infinity) <= now);
}

function tryAgain(pass: Pass, fault: Fault, { facts }: Watched): void {
  const { nudges } = fault;
  const { message, maxPerIncident } = pass.policy.nudge;
  const isAtPrompt = facts.client ? facts.client.status !== 'busy' : facts.activity.turn !== 'open';
  const nextAt = Math.max(fault.since + settleTime(pass), (nudges.lastAt ?? 0) + settleTime(pass) * 2 ** nudges.tries);
  if (!mayRemedy(pass) || !isAtPrompt || nudges.tries >= maxPerIncident || pass.now < nextAt) return;
  nudges.tries += 1;
  nudges.lastAt = pass.now;
  pass.effects.push({ type: 'nudge', faultKey: fault.key, sessionId: facts.id, message });
}

function holdPage(pass: Pass, fault: Fault): void {
  const { policy } = pass;
  const { tries, lastAt, obstacle } = fault.nudges;
  const hasPaged = isAfter(fault.nextPageAt, fault.since + policy.repageMinutes * MINUTE);
  if (obstacle || hasPaged) return;
  const triesEndAt = tries < policy.nudge.maxPerIncident ? Infinity : (lastAt ?? 0) + 2 * settleTime(pass);
  fault.dueAt = Math.max(fault.dueAt, Math.min(triesEndAt, fault.since + policy.stallMinutes * MINUTE));
}
