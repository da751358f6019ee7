import { claimMessages, type MessageKind } from '../../storage/hook-files.ts';

// What any extension needs inside its client. An extension is one file of ours that the client loads as it starts.

/** Stands in a bundle for our folder, until the extension is installed. */
export const HOME_MARK = '{{home}}';

/** How often an extension looks for nudges, answers and stops. */
export const POLL_MS = 500;
const MESSAGE_ROOM = 9500;

/** A session's messages from the outbox, as one text. It is empty if there are none. */
export function claimText(home: string, sessionId: string, kind: MessageKind): string {
  return claimMessages(home, sessionId, [kind], MESSAGE_ROOM).join('\n\n');
}

export function quietly<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    // Nothing depends on an extension.
    return undefined;
  }
}
