import { addErrand } from './errands.ts';
import type { Pass } from './pass.ts';
import { sessionName } from './session.ts';
import type { Fault, Message } from './state.ts';
import { plainLine } from './text.ts';
import { utcText } from './time.ts';

const REASONS_SPELLED_OUT = 3;

/** One line, however many faults there are. */
export function reasonOf(faults: Fault[]): string {
  const reasons = faults.slice(0, REASONS_SPELLED_OUT).map(({ reason }) => reason);
  const others = faults.length - reasons.length;
  return [...reasons, ...(others > 0 ? [`and ${others} more`] : [])].join('; ');
}

export function compose(
  pass: Pass,
  kind: Message['kind'],
  reason: string,
  sessionIds: (string | null)[] = [],
): Message {
  return {
    kind,
    reason,
    mission: plainLine(pass.state.mission?.name ?? ''),
    timeUtc: utcText(pass.now),
    sessions: pass.sessions
      .filter(({ facts }) => sessionIds.includes(facts.id))
      .map(({ facts, status }) => ({
        id: facts.id,
        folder: sessionName(facts),
        state: status.state,
        cause: status.cause,
      })),
  };
}

/** Hands a quiet message to every pager that takes its kind. */
export function tellPagers(pass: Pass, message: Message): void {
  for (const pager of pass.facts.pagers) {
    if (pager.hears.includes(message.kind)) addErrand(pass, pager.name, { type: 'tell', message });
  }
}

/** Informs without waking. */
export function notice(pass: Pass, reason: string, sessionId: string | null = null): void {
  pass.events.push({ event: 'notice', reason });
  pass.effects.push({ type: 'notify', text: reason });
  tellPagers(pass, compose(pass, 'notice', reason, [sessionId]));
}
