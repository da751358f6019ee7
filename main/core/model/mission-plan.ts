import { holds } from '../../base/paths.ts';
import { HOUR } from '../../base/time.ts';
import type { Policy } from '../policy.ts';
import { comingPagingHours, type PagingHoursPolicy } from './paging-hours.ts';

const DEFAULT_LENGTH = 10 * HOUR;
export const DEFAULT_MISSION_NAME = 'Overnight mission';

/** What a person may choose when arming, besides a name and a length. */
export interface MissionOptions {
  watchNow?: boolean | undefined;
  projects?: string[] | undefined;
  sessions?: string[] | undefined;
  /** Every folder is watched, though projects are named: they were added to a mission that had none. */
  everyFolder?: boolean | undefined;
  spec?: string | undefined;
  /** A Markdown file with task boxes. */
  plan?: string | undefined;
  nudge?: boolean | undefined;
  restart?: boolean | undefined;
  whenIdle?: Policy['whenIdle'] | undefined;
  budgetUsd?: number | undefined;
  /** Set unless a person armed it, or has armed it again since. */
  armedBy?: 'run' | 'evening' | undefined;
}

/** What could be read of the marker file. Of an unreadable one, only `modifiedAt` is sure. */
export interface Marker extends MissionOptions {
  modifiedAt: number;
  isUnreadable?: boolean;
  /** The projects' folders in their other git worktrees. They are found, and never stored. */
  worktrees?: string[];
  name?: string | undefined;
  startedAt?: number | undefined;
  expiresAt?: number | undefined;
}

/** What a mission may choose in place of a setting. Null drops its choice, so that it follows the settings again. */
type OwnChoices = { [Key in 'nudge' | 'restart' | 'whenIdle' | 'budgetUsd']?: MissionOptions[Key] | null };

export interface ArmRequest extends Omit<MissionOptions, keyof OwnChoices>, OwnChoices {
  name?: string | undefined;
  hours?: number | undefined;
  until?: number | undefined;
  /** Only widens the mission: it keeps its projects, and ends no sooner. */
  adds?: boolean | undefined;
}

export interface MissionPlan extends MissionOptions, Pick<Marker, 'worktrees'> {
  name: string;
  startedAt: number;
  expiresAt: number;
}

export function expiryOf(marker: Marker, policy: Pick<Policy, 'markerMaxAgeHours'>): number {
  // Copying or syncing an old marker gives it a fresh mtime, and must not arm it again.
  const bornAt = marker.isUnreadable ? marker.modifiedAt : (marker.startedAt ?? marker.modifiedAt);
  return marker.expiresAt ?? bornAt + policy.markerMaxAgeHours * HOUR;
}

/** The mission that a request arms. Arming again keeps the start, and whatever the request does not mention. */
export function planMission(
  request: ArmRequest,
  current: MissionPlan | null,
  policy: PagingHoursPolicy,
  now: number,
): MissionPlan {
  const asked = request.until ?? (request.hours === undefined ? undefined : now + request.hours * HOUR);
  const usual = Math.max(now + DEFAULT_LENGTH, comingPagingHours(policy, now)?.end ?? 0, current?.expiresAt ?? 0);
  const earliestEnd = request.adds && current ? current.expiresAt : 0;
  return {
    name: request.name?.trim() || current?.name || DEFAULT_MISSION_NAME,
    startedAt: current?.startedAt ?? now,
    expiresAt: Math.max(asked ?? usual, earliestEnd),
    watchNow: request.watchNow ?? current?.watchNow,
    ...planProjects(request, current),
    sessions: request.sessions ?? current?.sessions,
    spec: (request.spec ?? current?.spec) || undefined,
    plan: (request.plan ?? current?.plan) || undefined,
    nudge: ownChoice(request.nudge, current?.nudge),
    restart: ownChoice(request.restart, current?.restart),
    whenIdle: ownChoice(request.whenIdle, current?.whenIdle),
    budgetUsd: ownChoice(request.budgetUsd, current?.budgetUsd),
    armedBy: !current || current.armedBy === request.armedBy ? request.armedBy : undefined,
  };
}

function ownChoice<Value>(asked: Value | null | undefined, current: Value | undefined): Value | undefined {
  return asked === null ? undefined : (asked ?? current);
}

function planProjects(
  { projects, adds }: ArmRequest,
  current: MissionPlan | null,
): Pick<MissionOptions, 'projects' | 'everyFolder'> {
  if (!projects) return { projects: current?.projects, everyFolder: current?.everyFolder };
  if (!adds || !current) return { projects };
  const all = [...new Set([...(current.projects ?? []), ...projects])];
  return { projects: all, everyFolder: watchesEverything(current) || undefined };
}

export function watchesEverything({ projects = [], sessions = [], everyFolder }: MissionOptions): boolean {
  return everyFolder === true || (projects.length === 0 && sessions.length === 0);
}

export function isInProjects({ projects = [], worktrees = [] }: MissionPlan, folder: string): boolean {
  return [...projects, ...worktrees].some((project) => holds(project, folder));
}

/** What a new plan no longer watches, in words. */
export function droppedProjects(before: MissionPlan | null, after: MissionPlan): string[] {
  if (!before || watchesEverything(after)) return [];
  if (watchesEverything(before)) return ['any other folder'];
  return (before.projects ?? []).filter((old) => !isInProjects(after, old));
}

/**
 * Whether a spec or a plan applies to a session: by the mission's folders or, without any, if the session's folder
 * holds it.
 */
export function appliesTo(mission: MissionPlan, file: string, cwd: string): boolean {
  const isForProject = mission.everyFolder ? isInProjects(mission, cwd) : (mission.projects ?? []).length > 0;
  return isForProject || (cwd !== '' && holds(cwd, file));
}
