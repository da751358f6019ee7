import type { Policy } from './policy.ts';
import { HOUR } from './time.ts';
import { comingWindow, type WindowPolicy } from './window.ts';

const DEFAULT_LENGTH = 10 * HOUR;
export const DEFAULT_MISSION_NAME = 'Overnight mission';

/** What a person may choose when arming, besides a name and a length. */
export interface MissionOptions {
  watchNow?: boolean | undefined;
  projects?: string[] | undefined;
  sessions?: string[] | undefined;
  spec?: string | undefined;
  nudge?: boolean | undefined;
  whenIdle?: Policy['whenIdle'] | undefined;
}

/** What could be read of the marker file. An unreadable one has only `modifiedAt`. */
export interface Marker extends MissionOptions {
  modifiedAt: number;
  name?: string | undefined;
  startedAt?: number | undefined;
  expiresAt?: number | undefined;
}

export interface ArmRequest extends MissionOptions {
  name?: string | undefined;
  hours?: number | undefined;
  until?: number | undefined;
}

export interface MissionPlan extends MissionOptions {
  name: string;
  startedAt: number;
  expiresAt: number;
}

export function expiryOf(marker: Marker, policy: Pick<Policy, 'markerMaxAgeHours'>): number {
  return marker.expiresAt ?? marker.modifiedAt + policy.markerMaxAgeHours * HOUR;
}

/** Arming again keeps the start, and whatever the request does not mention. */
export function planMission(
  request: ArmRequest,
  current: MissionPlan | null,
  policy: WindowPolicy,
  now: number,
): MissionPlan {
  const asked = request.until ?? (request.hours === undefined ? undefined : now + request.hours * HOUR);
  const usual = Math.max(now + DEFAULT_LENGTH, comingWindow(policy, now)?.end ?? 0, current?.expiresAt ?? 0);
  return {
    name: request.name?.trim() || current?.name || DEFAULT_MISSION_NAME,
    startedAt: current?.startedAt ?? now,
    expiresAt: asked ?? usual,
    watchNow: request.watchNow ?? current?.watchNow,
    projects: request.projects ?? current?.projects,
    sessions: request.sessions ?? current?.sessions,
    spec: (request.spec ?? current?.spec) || undefined,
    nudge: request.nudge ?? current?.nudge,
    whenIdle: request.whenIdle ?? current?.whenIdle,
  };
}
