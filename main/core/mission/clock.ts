import { MINUTE, utcText } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import { shiftDeadlines } from '../model/deadlines.ts';
import type { Armed, Looked } from '../model/phases.ts';
import type { Draft, State } from '../model/state.ts';
import { stateSchema } from '../model/state.ts';

const GAPS_KEPT = 5;
/** The longest interval of a scheduled check, taken for the usual one until a gap has been seen. */
const FIRST_USUAL_GAP = 15 * MINUTE;
const GAP_SLACK = 2 * MINUTE;

/** Gives the draft of the next state. When the clock has been set back, each deadline in it stays as far off as it was. */
export function followClock(saved: State, { policy, now, events }: Context): State {
  const shift = now - (saved.watchedAt ?? now);
  // The runs are most of the state, and are written anew at each pass, never changed.
  if (shift > -MINUTE) return { ...structuredClone({ ...saved, runs: [] }), runs: saved.runs };
  events.push({ event: 'clock-set-back', minutes: Math.round(-shift / MINUTE) });
  return {
    ...shiftDeadlines(stateSchema, structuredClone(saved), shift),
    clockInDoubtUntil: saved.watchedAt,
    // Until the sessions write again, their times are in doubt.
    gapGraceUntil: now + policy.graceMinutes * MINUTE,
  };
}

/** After a gap in watching, as after sleep, the sessions too need a moment to wake up. */
export function noteGap(draft: Draft<'watchedAt' | 'lookGapsMs' | 'gapGraceUntil'>, armed: Armed): Looked {
  const { mission, mode, policy, now } = armed;
  const looked = { previousPassAt: draft.watchedAt, ...armed };
  if (mode === 'command') return looked;
  draft.watchedAt = mission ? now : null;

  const from = Math.max(looked.previousPassAt ?? now, mission?.armedAt ?? now);
  const gaps = draft.lookGapsMs.toSorted((a, b) => a - b);
  const usual = gaps[Math.floor((gaps.length - 1) / 2)] ?? FIRST_USUAL_GAP;
  if (mode !== 'follow-up' && from === looked.previousPassAt && from < now)
    draft.lookGapsMs = [...draft.lookGapsMs, now - from].slice(-GAPS_KEPT);
  // A check that cannot save would see the same gap every time, and never page.
  if (now - from > usual + GAP_SLACK && mode !== 'unsaved-check') {
    armed.events.push({ event: 'gap', fromUtc: utcText(from) });
    draft.gapGraceUntil = now + policy.graceMinutes * MINUTE;
  }
  return looked;
}
