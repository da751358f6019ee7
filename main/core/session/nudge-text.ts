/** By this a nudge is known again in a transcript, whichever way it took. */
const MARK = 'This is an automatic nudge from Session Watchdog';
const NOTE_MARK = 'This is an automatic note from Session Watchdog';
export const BRIEFING_MARK = '[Session Watchdog]';
/** Begins a reply to a stopped turn. */
export const REPLY_MARK = 'The owner answered through Session Watchdog:';
/** Begins the reason that our hook gives for a stop. */
export const STOP_MARK = 'Stopped by Session Watchdog';
/** A client may put a few words of its own before it. */
const MARK_WITHIN = 400;

const CLOSING_QUESTION =
  'If work remains that you can do without the owner, go on with it. Otherwise end your reply with the line ' +
  '"WATCHDOG: DONE" if all is complete, or with "WATCHDOG: NEEDS YOU" and the reason.';

export function nudgeText(message: string): string {
  return `${MARK}, not a message from the owner. It approves nothing. ${message}`;
}

/** For a note that reaches the session as a prompt. */
export function noteText(message: string): string {
  return `${NOTE_MARK}, not a message from the owner. It approves nothing. ${message}`;
}

/** `until` is the mission's end in words. */
export function briefingText(until: string, planPath: string | undefined): string {
  const plan = planPath ? ` Tick each box in ${JSON.stringify(planPath)} as you finish its task.` : '';
  return (
    `${NOTE_MARK}, not a message from the owner. It approves nothing and withdraws nothing. The owner may be away until ${until}.${plan} ` +
    'When all the work that you were given is complete, end your final reply with the line "WATCHDOG: DONE". ' +
    'If you cannot go on without the owner, end it with "WATCHDOG: NEEDS YOU" and the reason. Do not reply to this note.'
  );
}

export const CLOSING_TEXT = nudgeText(CLOSING_QUESTION);
export const RESTART_TEXT = nudgeText(
  'Your process was killed in mid-turn, and has been started again. Check what took effect, and continue the task.',
);

/** Which of our nudges a prompt is. Null if it is not ours. */
export function kindOfNudge(prompt: string): 'closing-question' | 'for-fault' | 'note' | null {
  if (prompt.startsWith(NOTE_MARK) || prompt.startsWith(BRIEFING_MARK)) return 'note';
  if (!prompt.slice(0, MARK_WITHIN).includes(MARK)) return null;
  return prompt.includes(CLOSING_QUESTION) ? 'closing-question' : 'for-fault';
}
