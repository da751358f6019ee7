import { plainLine } from '../../base/text.ts';
import { latest, MINUTE } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import { notice } from '../model/notices.ts';
import type { PendingFault, Roll } from '../model/phases.ts';
import type { Draft, State } from '../model/state.ts';
import { sourcesOf } from '../runs/run-log.ts';

const COUNT_EVERY = MINUTE;

type Mission = NonNullable<State['mission']>;

/** Keeps count of what a mission with a budget spends. Returns its concern, by key, once it has spent more. */
export function watchBudget(draft: Draft<'mission'>, night: Roll): [string, PendingFault][] {
  const { mission } = draft;
  const budgetUsd = night.mission?.budgetUsd ?? night.policy.budgetUsd;
  if (!mission || !night.mission || budgetUsd === undefined) return [];
  takeInCounts(mission, night);
  askForCount(mission, night);

  const { spending } = mission;
  spending.exceededAt = spending.usd > budgetUsd ? (spending.exceededAt ?? night.now) : null;
  if (spending.exceededAt === null || night.mission.isQuiet) return [];
  const deadline = { since: spending.exceededAt, dueAt: spending.exceededAt, progressAt: null };
  const why = { kind: 'budget', budgetUsd, spentUsd: spending.usd } as const;
  // Each budget has a key of its own, so that one which was raised can page too.
  return [[`budget ${budgetUsd}`, { ...deadline, sessionId: null, who: 'The mission', agent: '', why }]];
}

export function describeUnpriced(model: string): string {
  return `The budget leaves out ${plainLine(model, 80)}, whose price is not known. The setting "prices" can give it.`;
}

function takeInCounts({ spending, startedAt }: Mission, night: Roll): void {
  for (const { missionStartedAt, writtenAt, usd, unpricedModels, estimates } of inputsOf(night, 'spending')) {
    if (missionStartedAt !== startedAt) continue;
    for (const model of unpricedModels.filter((name) => !spending.unpricedModels.includes(name)))
      notice(night, describeUnpriced(model));
    for (const [model, like] of Object.entries(estimates).filter(([name]) => !spending.estimatedModels.includes(name)))
      notice(
        night,
        `The price of ${plainLine(model, 80)} is not known. The budget counts it as ${like}, which is an estimate.`,
      );
    Object.assign(spending, { writtenAt, usd, unpricedModels, estimatedModels: Object.keys(estimates) });
  }
}

/** Nothing is read while no transcript changes. */
function askForCount({ spending, startedAt, armedAt }: Mission, night: Roll): void {
  const { mode, events, effects, now } = night;
  const members = night.runs.filter(({ member }) => member);
  const files = members.flatMap(({ facts }) => facts.files ?? []);
  const writtenAt = latest(...files.map(({ modifiedAt }) => modifiedAt));
  if (writtenAt === spending.writtenAt || (mode !== 'watch' && mode !== 'check')) return;
  // A loop's session may be over, and forgotten, before the next count is due.
  const hasNewFiles = events.some(({ event }) => event === 'run');
  if (mode === 'watch' && !hasNewFiles && now < (spending.askedAt ?? 0) + COUNT_EVERY) return;
  spending.askedAt = now;
  const sources = members.map((run) => sourcesOf(run, armedAt));
  effects.push({ type: 'count-spending', missionStartedAt: startedAt, writtenAt, sources });
}
