import { clockText, MINUTE } from '../base/time.ts';
import { followClock, noteGap } from './mission/clock.ts';
import { followMarker } from './mission/lifecycle.ts';
import type { Context, Facts, Mission, Mode, RunnerMode } from './model/context.ts';
import type { Frozen } from './model/frozen.ts';
import { mergeOutputs, type Output } from './model/phase.ts';
import type { State } from './model/state.ts';
import type { Policy } from './policy.ts';

/** Settles what every phase depends on: the clock, the mission, the policy in force, and what this pass may do. */
export function beginPass(
  last: Frozen<State>,
  given: Facts,
  settings: Policy,
  now: number,
): { ctx: Context; output: Output } {
  const output = mergeOutputs();
  // A user command dated in the future would outlast every mission, and spend the shocks of later nights.
  const inputs = given.inputs
    .filter(({ type, at }) => type !== 'book-shock' || at <= now + MINUTE)
    .map((input) => (input.at > now + MINUTE ? { ...input, at: now } : input));
  const facts = { ...given, inputs };
  const shifted = followClock(last, settings, now, output);
  const { saved, mission, inPagingHours } = followMarker({ saved: shifted, facts, policy: settings, now }, output);
  const ctx: Context = {
    now,
    facts,
    saved,
    mission,
    inPagingHours,
    policy: mission ? effectivePolicy(settings, mission) : settings,
    mode: modeOf(facts.runner.mode, mission !== null),
    isNewMission: mission !== null && mission.startedAt !== last.mission?.startedAt,
    hasMissionJustEnded: !mission && saved.mission !== shifted.mission,
    previousPassAt: shifted.watchedAt,
    clock: (time) => clockText(time, now, settings.timeZone),
    desktopClock: (time) => clockText(time, now, settings.timeZone, facts.hour12),
  };
  return { ctx: { ...ctx, saved: noteGap(ctx, output) }, output };
}

function effectivePolicy(settings: Policy, { whenIdle, budgetUsd, nudge, restart }: Mission): Policy {
  return {
    ...settings,
    whenIdle: whenIdle ?? settings.whenIdle,
    budgetUsd: budgetUsd ?? settings.budgetUsd,
    nudge: nudge === undefined ? settings.nudge : { ...settings.nudge, enabled: nudge },
    restart: restart === undefined ? settings.restart : { ...settings.restart, enabled: restart },
  };
}

function modeOf(mode: RunnerMode, isArmed: boolean): Mode {
  const [mayPage, canSave] = [mode !== 'command', mode !== 'unsaved-check'];
  return {
    mayPage,
    canSave,
    mayRemedy: isArmed && mayPage && canSave,
    keepsRunning: mode === 'watch',
    isFollowUp: mode === 'follow-up',
  };
}
