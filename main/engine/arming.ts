import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../base/time.ts';
import {
  type ArmRequest,
  DEFAULT_MISSION_NAME,
  droppedProjects,
  expiryOf,
  type Marker,
  type MissionPlan,
  planMission,
} from '../core/model/mission-plan.ts';
import { Lock } from '../storage/lock.ts';
import { MarkerFile } from '../storage/marker.ts';
import type { Places } from '../storage/places.ts';
import { removeQuietly, statOrNull } from '../system/files.ts';
import type { PassResult } from './pass-result.ts';

const POLL_MS = 20;
/** A turn takes milliseconds, so whoever keeps it this long is frozen. */
const WAIT_FOR_TURN = 10 * SECOND;

/**
 * Arms by writing the marker, which whichever engine runs next takes up. Returns the projects that it no longer covers.
 */
export async function writeMarker(places: Places, before: PassResult, request: ArmRequest): Promise<string[]> {
  const { settings, markerPath } = before.observation.config;
  // Of two that arm at once, the second must build on what the first wrote.
  const turn = new Lock(places, 'command', 'arming');
  for (let waited = 0; turn.claim() === 'elsewhere' && waited < WAIT_FOR_TURN; waited += POLL_MS) await sleep(POLL_MS);
  try {
    const file = new MarkerFile(places);
    const now = Date.now();
    const current = missionIn(file.read(markerPath).marker, before, now);
    const plan = planMission(request, current, settings, now);
    file.write(markerPath, plan);
    return droppedProjects(current, plan);
  } finally {
    turn.release();
  }
}

/** Runs `redirect`, which makes `file` the marker's path, so that an armed mission goes on there without a break. */
export function moveMarker(places: Places, before: PassResult, file: string, redirect: () => void): void {
  const { settings, markerPath } = before.observation.config;
  const markers = new MarkerFile(places);
  const now = Date.now();
  const current = file === markerPath ? null : missionIn(markers.read(markerPath).marker, before, now);
  if (current && statOrNull(file)) throw new Error(`The armed mission cannot move there, as ${file} exists.`);
  if (current)
    markers.write(file, planMission({ until: current.expiresAt, armedBy: current.armedBy }, current, settings, now));
  let leftOver = file;
  try {
    redirect();
    leftOver = markerPath;
  } finally {
    if (current) removeQuietly(leftOver);
  }
}

/** The marker as it is now, since `decision` may be older than another's arming. */
function missionIn(marker: Marker | null, { decision }: PassResult, now: number): MissionPlan | null {
  if (!marker || marker.modifiedAt === decision.state.dismissedMarker) return null;
  const expiresAt = expiryOf(marker, decision.policy);
  if (expiresAt <= now) return null;
  return {
    ...marker,
    name: marker.name ?? decision.mission?.name ?? DEFAULT_MISSION_NAME,
    startedAt: marker.startedAt ?? decision.mission?.startedAt ?? marker.modifiedAt,
    expiresAt,
  };
}
