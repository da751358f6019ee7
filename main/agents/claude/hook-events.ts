import { isAfter, latest } from '../../base/time.ts';
import type { Activity } from '../../core/session/activity.ts';
import type { SessionFacts } from '../../core/session/facts.ts';
import { fold } from '../../core/session/fold.ts';
import type { SpooledEvent } from '../../storage/hook-files.ts';
import { askedBy } from '../tools.ts';
import { causeOfCode } from './failures.ts';
import { TOOLS } from './tools.ts';

const ENDED_BY_A_PERSON = ['prompt_input_exit', 'clear', 'logout', 'resume'];

/** Adds what hooks have said since the transcript's last record. It only fills in: where the registry speaks, that stands. */
export function applyHookEvents(
  session: SessionFacts,
  events: SpooledEvent[],
): Pick<SessionFacts, 'activity' | 'dialog'> {
  let { activity } = session;
  let dialog: SessionFacts['dialog'] = null;
  const knownUntil = latest(
    activity.lastEventAt,
    session.client?.startedAt,
    ...activity.calls.map(({ startedAt }) => startedAt),
  );

  for (const { event, at, detail, tool } of events) {
    if (!isAfter(at, knownUntil) || event === 'Rewake') continue;
    if (event === 'PermissionRequest') {
      dialog = { at, cause: askedBy(TOOLS, tool ?? '') ?? 'permission', tool: tool ?? null };
    } else if (event === 'Notification' && detail !== 'idle_prompt') {
      if (detail === 'permission_prompt') dialog ??= { at, cause: 'permission', tool: null };
      if (detail === 'elicitation_dialog') dialog ??= { at, cause: 'dialog', tool: null };
    } else {
      dialog = null;
      activity = afterEvent(activity, { event, at, detail }, session.client !== null);
    }
  }
  return { activity, dialog };
}

function afterEvent(activity: Activity, { event, at, detail = '' }: SpooledEvent, hasRegistry: boolean): Activity {
  const isOpen = activity.turn === 'open';
  switch (event) {
    case 'StopFailure': {
      const cause = causeOfCode(detail) ?? 'unknown';
      // The record says more than the hook does, however late the hook is.
      if (!activity.failure || isOpen)
        return fold(activity, { type: 'failure', at, failure: { cause, limit: null }, text: '' });
      return activity.failure.cause === 'unknown' ? { ...activity, failure: { ...activity.failure, cause } } : activity;
    }
    case 'SessionEnd': {
      // Escape before any reply leaves no record, so without this `/exit` would look like a crash.
      const ended =
        isOpen && ENDED_BY_A_PERSON.includes(detail) ? fold(activity, { type: 'interrupted', at }) : activity;
      return fold(ended, { type: 'closed', at });
    }
    case 'SessionStart':
      return detail === 'compact' ? activity : { ...activity, closed: false };
    case 'PostToolUseFailure':
      return isOpen && detail === 'interrupt' && !hasRegistry ? fold(activity, { type: 'interrupted', at }) : activity;
    case 'Stop':
    case 'Notification':
      return isOpen && !hasRegistry ? fold(activity, { type: 'turn-ended', at }) : activity;
    default:
      return activity;
  }
}
