import { holds } from '../../base/paths.ts';
import type { Context } from '../model/context.ts';
import type { Frozen } from '../model/frozen.ts';
import { appliesTo } from '../model/mission-plan.ts';
import type { Run } from '../model/run.ts';
import type { SavedMission } from '../model/state.ts';
import type { Evidence } from '../session/ending.ts';
import { lastToolCall, locationOf, type SessionFacts } from '../session/facts.ts';
import { fileNameIds } from '../session/named-files.ts';

type Ticks = Frozen<SavedMission['ticks']>;

/** For each copy of the plan: how many boxes are ticked, and when that last rose. */
export function followTicks({ saved, facts, now }: Context): Ticks {
  const known = saved.mission?.ticks ?? {};
  const copies = facts.planCopies ?? [];
  // A plan that is caught half written must not seem newly ticked afterwards.
  if (copies.length === 0) return known;
  return Object.fromEntries(
    copies.map(({ folder, done, modifiedAt }) => {
      const before = known[folder];
      return [folder, { done, at: before && done <= before.done ? before.at : Math.min(modifiedAt, now) }];
    }),
  );
}

/** Whether a prompt or a call of the session names the plan. Its name alone counts only where the plan lies. */
export function namesPlan({ mission, facts }: Context, session: SessionFacts): boolean {
  if (!mission?.plan) return false;
  const [name = '', folder] = mission.plan.split(/[\\/]/).reverse();
  const [alone, withFolder] = fileNameIds(folder, name);
  const isThere = facts.planCopies?.some(
    (copy) => holds(copy.folder, locationOf(session)) || holds(locationOf(session), copy.folder),
  );
  return session.activity.namedFiles.some((id) => id === withFolder || (id === alone && isThere));
}

/** The plan's boxes, if it binds the run. It binds those that name it and, while none has, those at work that a spec would. */
export function planFor(
  ctx: Context,
  ticks: Ticks,
  run: Run,
  isNamed: { byAny: boolean; byIt: boolean },
): Evidence['plan'] {
  const { mission, facts } = ctx;
  const { session } = run;
  const [original] = facts.planCopies ?? [];
  if (!mission?.plan || !original) return null;
  // A worktree's own copy counts. Worktrees may lie inside the main checkout.
  const own = facts.planCopies
    ?.filter(({ folder }) => holds(folder, locationOf(session)))
    .sort((a, b) => b.folder.length - a.folder.length)[0];
  const isLikeSpec = (own !== undefined && own !== original) || appliesTo(mission, mission.plan, locationOf(session));
  const isAtWork = lastToolCall(session) !== null || run.past?.calledToolAt != null;
  if (!(isNamed.byAny ? isNamed.byIt : isLikeSpec && isAtWork)) return null;
  const { folder, done, total, modifiedAt } = own ?? original;
  return { done, total, tickedAt: ticks[folder]?.at ?? modifiedAt };
}
