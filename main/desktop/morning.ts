import { HOUR, utcText } from '../base/time.ts';
import type { Decision } from '../core/decide.ts';

const MORNING_LASTS = 12 * HOUR;

/** The start of the night that the window should open on, if there is one. */
export function unseenNight({ state: { mission }, now }: Decision, seen: string | undefined): string | null {
  if (!mission?.endedAt || now - mission.endedAt > MORNING_LASTS) return null;
  const startedUtc = utcText(mission.startedAt);
  return Object.keys(mission.members).length > 0 && startedUtc !== seen ? startedUtc : null;
}
