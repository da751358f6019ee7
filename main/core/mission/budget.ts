import { plainLine } from '../../base/text.ts';
import { latest, MINUTE } from '../../base/time.ts';
import { inputsOf, type Mission } from '../model/context.ts';
import { thaw } from '../model/frozen.ts';
import { notice, optional, type PhaseContext, phase } from '../model/phase.ts';
import type { FoundFault, Runs } from '../model/run-state.ts';
import type { SavedMission } from '../model/state.ts';
import { sourcesOf } from '../runs/run-log.ts';
import type { Quiet } from './quiet.ts';

const COUNT_EVERY = MINUTE;

type Spending = SavedMission['spending'];

/** Keeps count of what a mission with a budget spends, and finds a fault once it has spent more. */
export const watchBudget = phase(
  (ctx, runs: Runs, { isQuiet }: Quiet, hasNewFiles: boolean): { spending?: Spending; findings: FoundFault[] } => {
    const { mission, saved, policy, now } = ctx;
    const { budgetUsd } = policy;
    if (!mission || !saved.mission || budgetUsd === undefined) return { findings: [] };
    const spending = thaw<Spending>(saved.mission.spending);
    optional(ctx, 'Counting the budget', () => {
      takeInCounts(ctx, mission, spending);
      askForCount(ctx, mission, spending, runs, hasNewFiles);
    });
    const since = spending.usd > budgetUsd ? (spending.exceededAt ?? now) : null;
    spending.exceededAt = since;
    if (since === null || isQuiet || policy.whenRunaway === 'stop') return { spending, findings: [] };
    const why = { kind: 'budget', budgetUsd, spentUsd: spending.usd } as const;
    // Each budget has a key of its own, so that one which was raised can page too.
    const whose = { key: `budget ${budgetUsd}`, sessionId: null, who: 'The mission', agent: '' };
    return { spending, findings: [{ since, dueAt: since, progressAt: null, why, ...whose }] };
  },
);

export function describeUnpriced(model: string): string {
  return `The budget leaves out ${plainLine(model, 80)}, whose price is not known. The setting "prices" can give it.`;
}

function takeInCounts(ctx: PhaseContext, { startedAt }: Mission, spending: Spending): void {
  for (const { missionStartedAt, writtenAt, usd, unpricedModels, estimates } of inputsOf(ctx, 'spending')) {
    if (missionStartedAt !== startedAt) continue;
    for (const model of unpricedModels.filter((name) => !spending.unpricedModels.includes(name)))
      notice(ctx, describeUnpriced(model));
    for (const [model, like] of Object.entries(estimates).filter(([name]) => !spending.estimatedModels.includes(name)))
      notice(
        ctx,
        `The price of ${plainLine(model, 80)} is not known. The budget counts it as ${like}, which is an estimate.`,
      );
    Object.assign(spending, { writtenAt, usd, unpricedModels, estimatedModels: Object.keys(estimates) });
  }
}

/** Asks for the spending to be counted again, if a transcript has changed. */
function askForCount(
  ctx: PhaseContext,
  { startedAt, armedAt }: Mission,
  spending: Spending,
  runs: Runs,
  hasNewFiles: boolean,
): void {
  const { mode, now } = ctx;
  const members = runs.filter(({ member }) => member);
  const writtenAt = latest(...members.flatMap(({ facts }) => facts.files ?? []).map(({ modifiedAt }) => modifiedAt));
  if (writtenAt === spending.writtenAt || !mode.mayRemedy || mode.isFollowUp) return;
  // A loop's session may be over, and forgotten, before the next count is due.
  if (mode.keepsRunning && !hasNewFiles && now < (spending.askedAt ?? 0) + COUNT_EVERY) return;
  spending.askedAt = now;
  ctx.effects.push({
    type: 'count-spending',
    missionStartedAt: startedAt,
    writtenAt,
    sources: members.map((run) => sourcesOf(run, armedAt)),
  });
}
