import { DEFAULT_MISSION_NAME, expiryOf, type Marker } from './marker.ts';
import { inputsOf, type Pass } from './pass.ts';
import { newMission } from './state.ts';
import { plainLine } from './text.ts';
import { utcText } from './time.ts';
import { comingWindow, type Span } from './window.ts';

type Ending = 'disarmed' | 'expired' | 'finished';

const HEADLINES: Record<Ending, string> = {
  disarmed: 'was disarmed.',
  expired: 'has run out.',
  finished: 'is finished. Disarmed.',
};

/** Settles whether a mission is armed, and whether pages may go out now. */
export function followMarker(pass: Pass): void {
  const { state, policy, facts, now } = pass;
  const window = comingWindow(policy, now);
  pass.inWindow = facts.runner.forced || window === null || window.start <= now;

  const marker = facts.marker?.modifiedAt === state.dismissedMarker ? null : facts.marker;
  if (!marker || expiryOf(marker, policy) <= now) {
    endMission(pass, marker ? 'expired' : 'disarmed', marker ? expiryOf(marker, policy) : now);
    return;
  }

  const { startedAt, armedAt, name } = takeUp(pass, marker);
  const expiresAt = expiryOf(marker, policy);
  const isLifted = marker.watchNow || facts.runner.forced || window === null;
  const paging: Span = isLifted
    ? { start: armedAt, end: expiresAt }
    : { start: Math.max(window.start, armedAt), end: Math.min(window.end, expiresAt) };
  pass.inWindow ||= isLifted;
  pass.mission = { ...marker, name, startedAt, armedAt, expiresAt, paging: paging.start < paging.end ? paging : null };

  // An order left over from an earlier mission must not end this one.
  if (inputsOf(pass, 'disarm').some(({ at }) => at >= armedAt)) dismissMission(pass, 'disarmed');
  if (inputsOf(pass, 'done').some(({ at, sessionId }) => at >= armedAt && sessionId === null)) {
    dismissMission(pass, 'finished');
  }
}

/** Ends the mission from our side. It stays ended even if the marker cannot be deleted. */
export function dismissMission(pass: Pass, why: Ending): void {
  const { marker } = pass.facts;
  if (!marker || !pass.mission) return;
  pass.state.dismissedMarker = marker.modifiedAt;
  pass.effects.push({ type: 'remove-marker', modifiedAt: marker.modifiedAt });
  endMission(pass, why, pass.now);
}

function takeUp(pass: Pass, marker: Marker): NonNullable<Pass['state']['mission']> {
  const { state, now } = pass;
  const known = state.mission;
  // A marker caught half written has no start, and is still the same mission.
  const startedAt = marker.startedAt ?? (known && known.endedAt === null ? known.startedAt : marker.modifiedAt);
  const isSame = known?.startedAt === startedAt;
  const name = marker.name ?? (isSame ? known.name : DEFAULT_MISSION_NAME);

  if (!isSame || known.endedAt !== null) pass.events.push({ event: 'armed', mission: plainLine(name) });
  if (isSame) {
    state.mission = { ...known, name, endedAt: null };
  } else {
    const armedAt = startedAt <= now ? startedAt : Math.min(marker.modifiedAt, now);
    state.mission = newMission({ startedAt, armedAt, name });
    state.faults = [];
    state.snoozedUntil = null;
  }
  return state.mission;
}

function endMission(pass: Pass, why: Ending, endedAt: number): void {
  const { state, now } = pass;
  pass.mission = null;
  if (!state.mission || state.mission.endedAt !== null) return;
  state.mission.endedAt = now;
  state.snoozedUntil = null;
  pass.events.push({ event: 'mission-ended', why, endedUtc: utcText(endedAt) });
  pass.effects.push({ type: 'sum-up', headline: `${plainLine(state.mission.name, 80)} ${HEADLINES[why]}` });
}
