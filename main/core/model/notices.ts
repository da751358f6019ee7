import type { Clock } from '../../base/time.ts';
import type { Context } from './context.ts';
/** Informs without waking. Words that hold a time are made twice, as the desktop may have a 12-hour clock. */
export function notice(
  context: Context,
  words: string | ((clock: Clock) => string),
  ...sessionIds: (string | null)[]
): void {
  const say = typeof words === 'string' ? () => words : words;
  const reason = say(context.clock);
  context.events.push({ event: 'notice', reason });
  context.effects.push({ type: 'notify', text: say(context.desktopClock) });
  context.notices.push({ kind: 'notice', reason, sessionIds });
}

/** `details` is transcript text. Only the pagers that ask for such get it, and neither the log nor the desktop. */
export function noticeWithDetails(context: Context, reason: string, details: string): void {
  context.events.push({ event: 'notice', reason });
  context.effects.push({ type: 'notify', text: reason });
  context.notices.push({ kind: 'notice', reason, details, sessionIds: [] });
}
