import { MINUTE, utcText } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import { shiftDeadlines } from '../model/deadlines.ts';
import type { Frozen } from '../model/frozen.ts';
import type { Output } from '../model/phase.ts';
import { type State, stateSchema } from '../model/state.ts';
import type { Policy } from '../policy.ts';

const GAPS_KEPT = 5;
/** The longest interval of a scheduled check, taken for the usual one until a gap has been seen. */
const FIRST_USUAL_GAP = 15 * MINUTE;
const GAP_SLACK = 2 * MINUTE;

/** When the clock has been set back, moves each saved deadline with it, so that it stays as far off as it was. */
export function followClock(saved: Frozen<State>, policy: Policy, now: number, { events }: Output): Frozen<State> {
  const shift = now - (saved.watchedAt ?? now);
  if (shift > -MINUTE) return saved;
  events.push({ event: 'clock-set-back', minutes: Math.round(-shift / MINUTE) });
  return {
    ...shiftDeadlines(stateSchema, saved, shift),
    clockInDoubtUntil: saved.watchedAt,
    // Until the sessions write again, their times are in doubt.
    gapGraceUntil: now + policy.graceMinutes * MINUTE,
  };
}

/** Notes the time of this pass. After a gap in watching, as after sleep, the sessions get a grace to wake up in. */
export function noteGap(ctx: Context, { events }: Output): Frozen<State> {
  const { saved, mission, mode, policy, previousPassAt, now } = ctx;
  if (!mode.mayPage) return saved;
  const from = Math.max(previousPassAt ?? now, mission?.armedAt ?? now);
  const gaps = saved.lookGapsMs.toSorted((a, b) => a - b);
  const usual = gaps[Math.floor((gaps.length - 1) / 2)] ?? FIRST_USUAL_GAP;
  const isInterval = !mode.isFollowUp && from === previousPassAt && from < now;
  // A check that cannot save would see the same gap every time, and never page.
  const isGap = now - from > usual + GAP_SLACK && mode.canSave;
  if (isGap) events.push({ event: 'gap', fromUtc: utcText(from) });
  return {
    ...saved,
    watchedAt: mission ? now : null,
    lookGapsMs: isInterval ? [...saved.lookGapsMs, now - from].slice(-GAPS_KEPT) : saved.lookGapsMs,
    gapGraceUntil: isGap ? now + policy.graceMinutes * MINUTE : saved.gapGraceUntil,
  };
}
