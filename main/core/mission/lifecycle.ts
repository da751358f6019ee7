import { plainLine } from '../../base/text.ts';
import { utcText } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import { inputsOf } from '../model/context.ts';
import { DEFAULT_MISSION_NAME, expiryOf, type Marker } from '../model/mission-plan.ts';
import { comingPagingHours } from '../model/paging-hours.ts';
import type { Armed } from '../model/phases.ts';
import type { Draft, State } from '../model/state.ts';
import { newMission } from '../model/state.ts';

type MissionEnd = 'disarmed' | 'expired' | 'finished';

const HEADLINES: Record<MissionEnd, string> = {
  disarmed: 'was disarmed.',
  expired: 'has run out.',
  finished: 'is finished. Disarmed.',
};

type MissionDraft = Draft<'mission' | 'dismissedMarker'>;

/** Settles whether a mission is armed, and whether pages may go out now. */
export function followMarker(draft: MissionDraft, context: Context): Armed {
  const { policy, facts, now } = context;
  const hours = facts.runner.forced ? null : comingPagingHours(policy, now);
  const unarmed = { mission: null, isNewMission: false, inPagingHours: !hours || hours.start <= now, ...context };

  const marker = facts.marker?.modifiedAt === draft.dismissedMarker ? null : facts.marker;
  const expiresAt = marker ? expiryOf(marker, policy) : now;
  if (!marker || expiresAt <= now) {
    endMission(draft, context, marker ? 'expired' : 'disarmed', expiresAt);
    return unarmed;
  }

  const before = draft.mission?.startedAt;
  const { startedAt, armedAt, name, isQuiet } = takeUp(draft, context, marker, expiresAt);
  const limit = marker.watchNow ? null : hours;
  const paging = { start: Math.max(limit?.start ?? 0, armedAt), end: Math.min(limit?.end ?? Infinity, expiresAt) };
  const armed: Armed = {
    ...unarmed,
    mission: {
      ...marker,
      name,
      startedAt,
      armedAt,
      expiresAt,
      isQuiet,
      paging: paging.start < paging.end ? paging : null,
    },
    isNewMission: startedAt !== before,
    inPagingHours: unarmed.inPagingHours || !limit,
  };

  // An order left over from an earlier mission must not end this one.
  if (inputsOf(context, 'disarm').some(({ at }) => at >= armedAt)) return dismissMission(draft, armed, 'disarmed');
  const isDone = inputsOf(context, 'done').some(({ at, sessionId }) => at >= armedAt && sessionId === null);
  return isDone ? dismissMission(draft, armed, 'finished') : armed;
}

/** Ends the mission from our side. It stays ended even if the marker cannot be deleted. */
export function dismissMission<Night extends Armed>(draft: MissionDraft, night: Night, why: MissionEnd): Night {
  const { marker } = night.facts;
  if (!marker || !night.mission) return night;
  draft.dismissedMarker = marker.modifiedAt;
  night.effects.push({ type: 'remove-marker', modifiedAt: marker.modifiedAt });
  endMission(draft, night, why, night.now);
  return { ...night, mission: null };
}

function takeUp(
  draft: MissionDraft,
  { events, now }: Context,
  marker: Marker,
  expiresAt: number,
): NonNullable<State['mission']> {
  const known = draft.mission;
  // A marker caught half written has no start, and is still the same mission.
  const isRunning = known?.endedAt === null && marker.modifiedAt < (known.expiresAt ?? Infinity);
  const startedAt = marker.startedAt ?? (isRunning ? known.startedAt : marker.modifiedAt);
  const isSame = known?.startedAt === startedAt;
  const name = marker.name ?? (isSame ? known.name : DEFAULT_MISSION_NAME);

  if (!isSame || known.endedAt !== null) events.push({ event: 'armed', mission: plainLine(name) });
  const armedAt = startedAt <= now ? startedAt : Math.min(marker.modifiedAt, now);
  draft.mission = isSame
    ? { ...known, name, expiresAt, endedAt: null }
    : newMission({ startedAt, armedAt, name, expiresAt });
  return draft.mission;
}

function endMission({ mission }: MissionDraft, context: Context, why: MissionEnd, endedAt: number): void {
  if (!mission || mission.endedAt !== null) return;
  mission.endedAt = context.now;
  context.events.push({ event: 'mission-ended', why: mission.isQuiet ? 'finished' : why, endedUtc: utcText(endedAt) });
  // A quiet mission has had its summary.
  sumUp(mission, context, mission.isQuiet ? null : HEADLINES[why]);
}

/** Brings the night's figures up to date and, given a headline, tells what is new in them. */
export function sumUp(mission: NonNullable<State['mission']>, context: Context, headline: string | null): void {
  if (headline) mission.summedUpAt = context.now;
  context.effects.push({
    type: 'sum-up',
    missionStartedAt: mission.startedAt,
    headline: headline && `${plainLine(mission.name, 80)} ${headline}`,
  });
}
