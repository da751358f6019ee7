import { plainLine } from '../../base/text.ts';
import { utcText } from '../../base/time.ts';
import type { Context, Mission } from '../model/context.ts';
import type { Effect } from '../model/effects.ts';
import type { Frozen } from '../model/frozen.ts';
import { DEFAULT_MISSION_NAME, expiryOf, type Marker } from '../model/mission-plan.ts';
import { comingPagingHours } from '../model/paging-hours.ts';
import type { Output } from '../model/phase.ts';
import { newMission, type SavedMission } from '../model/state.ts';

const HEADLINES = { disarmed: 'was disarmed.', expired: 'has run out.', finished: 'is finished. Disarmed.' };

type MarkerContext = Pick<Context, 'saved' | 'facts' | 'policy' | 'now'>;
type Followed = Pick<Context, 'saved' | 'mission' | 'inPagingHours'>;

/** Settles from the marker and the owner's commands whether a mission is armed, and whether pages may go out now. */
export function followMarker(ctx: MarkerContext, output: Output): Followed {
  const { saved, facts, policy, now } = ctx;
  const hours = facts.runner.forced ? null : comingPagingHours(policy, now);
  const inPagingHours = !hours || hours.start <= now;
  const marker = facts.marker?.modifiedAt === saved.dismissedMarker ? null : facts.marker;
  const expiresAt = marker ? expiryOf(marker, policy) : now;
  if (!marker || expiresAt <= now) {
    const mission = endMission(saved.mission, marker ? 'expired' : 'disarmed', expiresAt, now, output);
    return { saved: { ...saved, mission }, mission: null, inPagingHours };
  }

  const current = savedMissionFor(ctx, marker, expiresAt, output);
  const { startedAt, armedAt, name } = current;
  // A user command left over from an earlier mission must not end this one.
  const userCommand = facts.inputs.find(
    (input) => input.at >= armedAt && (input.type === 'disarm' || (input.type === 'done' && input.sessionId === null)),
  );
  if (userCommand) {
    // It stays ended even if the marker cannot be deleted.
    output.effects.push({ type: 'remove-marker', modifiedAt: marker.modifiedAt });
    const mission = endMission(current, userCommand.type === 'done' ? 'finished' : 'disarmed', now, now, output);
    return { saved: { ...saved, mission, dismissedMarker: marker.modifiedAt }, mission: null, inPagingHours };
  }
  const limit = marker.watchNow ? null : hours;
  const paging = { start: Math.max(limit?.start ?? 0, armedAt), end: Math.min(limit?.end ?? Infinity, expiresAt) };
  return {
    saved: { ...saved, mission: current },
    mission: { ...marker, name, startedAt, armedAt, expiresAt, paging: paging.start < paging.end ? paging : null },
    inPagingHours: inPagingHours || !limit,
  };
}

/** Brings the night's figures up to date and, given a headline, tells what is new in them. */
export function sumUp({ startedAt, name }: Pick<Mission, 'startedAt' | 'name'>, headline: string | null): Effect {
  return { type: 'sum-up', missionStartedAt: startedAt, headline: headline && `${plainLine(name, 80)} ${headline}` };
}

function savedMissionFor(
  { saved: { mission: known }, now }: MarkerContext,
  marker: Marker,
  expiresAt: number,
  { events }: Output,
): Frozen<SavedMission> {
  // A marker caught half written has no start, and is still the same mission.
  const isRunning = known?.endedAt === null && marker.modifiedAt < (known.expiresAt ?? Infinity);
  const startedAt = marker.startedAt ?? (isRunning ? known.startedAt : marker.modifiedAt);
  const isSame = known?.startedAt === startedAt;
  const name = marker.name ?? (isSame ? known.name : DEFAULT_MISSION_NAME);
  if (!isSame || known.endedAt !== null) events.push({ event: 'armed', mission: plainLine(name) });
  const armedAt = startedAt <= now ? startedAt : Math.min(marker.modifiedAt, now);
  return isSame ? { ...known, name, expiresAt, endedAt: null } : newMission({ startedAt, armedAt, name, expiresAt });
}

function endMission(
  mission: Frozen<SavedMission> | null,
  why: keyof typeof HEADLINES,
  at: number,
  now: number,
  { events, effects }: Output,
): Frozen<SavedMission> | null {
  if (!mission || mission.endedAt !== null) return mission;
  // A quiet mission has had its summary.
  const { isQuiet } = mission.quiet;
  events.push({ event: 'mission-ended', why: isQuiet ? 'finished' : why, endedUtc: utcText(at) });
  effects.push(sumUp(mission, isQuiet ? null : HEADLINES[why]));
  return { ...mission, endedAt: now };
}
