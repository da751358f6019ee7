import { plainLine } from '../../base/text.ts';
import { isAfter, MINUTE } from '../../base/time.ts';
import { type Context, inputsOf } from '../model/context.ts';
import type { Frozen } from '../model/frozen.ts';
import { planMission } from '../model/mission-plan.ts';
import { comingPagingHours, type Span } from '../model/paging-hours.ts';
import { notice, optional, type PhaseContext, phase } from '../model/phase.ts';
import type { RunState, Runs } from '../model/run-state.ts';
import type { State } from '../model/state.ts';
import { isLoop } from '../runs/loops.ts';
import { hasOnlyTalked } from '../session/facts.ts';
import { ownWordOf } from '../session/own-word.ts';
import { hasEndedCleanly, isWorking } from '../session/status.ts';

type Evening = Frozen<State['evening']>;

const REMINDER = { mission: '', isSummary: true };

/** Reminds once, or arms, when a run is at work near the paging hours. Forgetting to arm leaves a night unwatched. */
export const remindToArm = phase((ctx, runs: Runs): { evening: Evening } => {
  const hours = comingPagingHours(ctx.policy, ctx.now);
  const known = hours && ctx.saved.evening?.endsAt === hours.end ? ctx.saved.evening : null;
  const isSettled = ctx.mission || inputsOf(ctx, 'dismiss-reminder').length > 0;
  const evening = known && isSettled ? { ...known, reminder: null } : known;
  const next = hours && optional(ctx, 'The reminder to arm', () => remindOrArm(ctx, runs, hours, evening));
  return { evening: next ?? evening };
});

/** Reminds the owner to arm, or arms. Null if it did neither. */
function remindOrArm(ctx: PhaseContext, runs: Runs, hours: Span, evening: Evening): Evening {
  const { mission, policy, mode, now } = ctx;
  // A check that cannot save would remind at every pass.
  if (mission || policy.whenUnarmed === 'nothing' || !mode.mayPage || !mode.canSave) return null;
  // Work that begins in the second half of the paging hours is the morning's.
  const begins = hours.start - policy.eveningMinutes * MINUTE;
  if (now < begins || now >= (hours.start + hours.end) / 2 || evening?.hasReminded) return null;

  // Date the end by the expiry if that is earlier, as an end may be noticed long after it.
  const { endedAt = null, expiresAt = null } = ctx.saved.mission ?? {};
  const hadMission = endedAt !== null && Math.min(endedAt, expiresAt ?? Infinity) > begins;
  // If the owner ended a mission this evening, only work prompted since then counts. One that ran out was nobody's
  // choice.
  const knownUntil = hadMission && endedAt < (expiresAt ?? Infinity) ? endedAt : null;
  const atWork = runs.filter(
    (run) => isAtWork(run, ctx) && (!knownUntil || isAfter(run.facts.activity.personPromptAt, knownUntil)),
  );
  // It arms once. If that failed, or a mission has ended since, it only reminds.
  const arms = policy.whenUnarmed === 'arm' && !hadMission && !evening;
  const [first, ...others] = arms ? atWork.filter((run) => !isMereChat(run)) : atWork;
  if (!first) return null;

  const who = `${plainLine(first.name, 80)} ${others.length > 0 ? `and ${others.length} more are` : 'is'} at work`;
  if (arms) {
    ctx.effects.push({
      type: 'write-marker',
      plan: planMission({ until: hours.end, armedBy: 'evening' }, null, policy, now),
    });
    notice(ctx, (clock) => `${who}, so the watchdog is arming itself until ${clock(hours.end)}.`, REMINDER);
    return { endsAt: hours.end, hasReminded: false, reminder: null };
  }
  const reminder = `${who}, and nothing is armed.`;
  // The tray app shows the reminder in a window of its own, as a notification cannot have a button everywhere.
  notice(ctx.facts.runner.hasPopup ? { ...ctx, effects: [] } : ctx, reminder, REMINDER);
  return { endsAt: hours.end, hasReminded: true, reminder };
}

/** Whether a run is at work, as a loop between two rounds also is. */
function isAtWork(run: RunState, { policy, now }: Context): boolean {
  const { status, mayGoOnUntil, facts } = run;
  const awaitsRound =
    isLoop(run) && isAfter(mayGoOnUntil, now) && (run.script === 'alive' || ownWordOf(facts.activity, policy) === null);
  return isWorking(status) || (awaitsRound && hasEndedCleanly(status));
}

/** Whether a run has only talked. A question at bedtime must not arm a mission, whose silence would then page. */
function isMereChat({ status, facts }: RunState): boolean {
  return status.state === 'working' && hasOnlyTalked(facts);
}
