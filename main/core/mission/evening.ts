import { plainLine } from '../../base/text.ts';
import { type Clock, isAfter, MINUTE } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import { planMission } from '../model/mission-plan.ts';
import { comingPagingHours } from '../model/paging-hours.ts';
import type { Roll, RunState } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import { isLoop } from '../runs/loops.ts';
import { hasOnlyTalked } from '../session/facts.ts';
import { ownWordOf } from '../session/own-word.ts';
import { hasEndedCleanly } from '../session/status.ts';

/** Forgetting to arm leaves a whole night unwatched. Work near the paging hours earns one reminder, or arms. */
export function remindToArm(draft: Draft<'evening'>, night: Roll): void {
  const { mission, policy, mode, now } = night;
  const hours = comingPagingHours(policy, now);
  if (!hours || draft.evening?.endsAt !== hours.end) draft.evening = null;
  if (draft.evening && (mission || inputsOf(night, 'dismiss-reminder').length > 0)) draft.evening.reminder = null;
  // A check that cannot save would remind at every look.
  if (mission || !hours || policy.whenUnarmed === 'nothing' || mode === 'command' || mode === 'unsaved-check') return;

  // Work that begins in the second half of the paging hours is the morning's.
  const begins = hours.start - policy.eveningMinutes * MINUTE;
  if (now < begins || now >= (hours.start + hours.end) / 2 || draft.evening?.hasReminded) return;

  // An end may be noticed long after the mission has run out.
  const { endedAt = null, expiresAt = null } = draft.mission ?? {};
  const hadMission = endedAt !== null && Math.min(endedAt, expiresAt ?? Infinity) > begins;
  // Whoever ended a mission this evening knew of the work so far. Nobody decided for one that ran out.
  const knownUntil = hadMission && endedAt < (expiresAt ?? Infinity) ? endedAt : null;
  const atWork = night.runs.filter(
    (run) => isAtWork(run, night) && (!knownUntil || isAfter(run.facts.activity.personPromptAt, knownUntil)),
  );
  // It arms once. If that failed, or a mission has ended since, it only reminds.
  const arms = policy.whenUnarmed === 'arm' && !hadMission && !draft.evening;
  const [first, ...others] = arms ? atWork.filter((run) => !isMereChat(run)) : atWork;
  if (!first) return;

  const who = `${plainLine(first.name, 80)} ${others.length > 0 ? `and ${others.length} more are` : 'is'} at work`;
  if (arms) {
    draft.evening = { endsAt: hours.end, hasReminded: false, reminder: null };
    night.effects.push({
      type: 'write-marker',
      plan: planMission({ until: hours.end, armedBy: 'evening' }, null, policy, now),
    });
    const say = (clock: Clock): string => `${who}, so the watchdog is arming itself until ${clock(hours.end)}.`;
    tell(night, say(night.clock));
    night.effects.push({ type: 'notify', text: say(night.desktopClock) });
    return;
  }
  const reason = `${who}, and nothing is armed.`;
  draft.evening = { endsAt: hours.end, hasReminded: true, reminder: reason };
  tell(night, reason);
  // The tray app shows the reminder in a window, as a notification cannot have a button everywhere.
  if (!night.facts.runner.hasPopup) night.effects.push({ type: 'notify', text: reason });
}

/** A loop between two rounds is at work too. */
function isAtWork(run: RunState, { policy, now }: Roll): boolean {
  const { status, mayGoOnUntil, facts } = run;
  const awaitsRound = isLoop(run) && isAfter(mayGoOnUntil, now) && ownWordOf(facts.activity, policy) === null;
  return status.state === 'working' || status.state === 'retrying' || (awaitsRound && hasEndedCleanly(status));
}

/** A question at bedtime must not arm a mission, whose silence would then page. */
function isMereChat({ status, facts }: RunState): boolean {
  return status.state === 'working' && hasOnlyTalked(facts);
}

function tell({ events, notices }: Roll, reason: string): void {
  events.push({ event: 'notice', reason });
  notices.push({ kind: 'notice', reason, mission: '', sessionIds: [] });
}
