import path from 'node:path';

// What the extension and the engine agree on. The extension's bundle holds this file, so it imports little.

/** Stands in the bundle for our folder, until the extension is installed. */
export const HOME_MARK = '{{home}}';

/** Marks our messages in a transcript. */
export const NUDGE_TYPE = 'session-watchdog';
export const NOTE_TYPE = 'session-watchdog-note';

/** What a client says of itself. It outlasts the client, so nothing here is transcript text or a flag's value. */
export interface Registration {
  pid: number;
  pidDomain: string | null;
  startToken: string | null;
  processStartedAt: number;
  sessionId: string;
  transcriptPath: string;
  cwd: string;
  /** When this process took the session up. */
  startedAt: number;
  isHeadless: boolean;
  /** Why it must not be restarted, now that it has ended. */
  launch?: { obstacle: string } | undefined;
  status: 'busy' | 'idle' | 'waiting';
  statusAt: number;
  /** When a tool last printed something. */
  outputAt?: number | undefined;
  /** A person ended it, and no signal. */
  wasQuit?: boolean | undefined;
}

export function registryFolder(home: string): string {
  return path.join(home, 'clients', 'pi');
}

/**
 * Where clients write down their launches. The engine makes it for a mission and removes it afterwards. The extension
 * never does.
 */
export function launchFolder(home: string): string {
  return path.join(home, 'clients', 'pi-launches');
}

/** A client's file in either folder. */
export function fileIn(folder: string, { sessionId, pid }: Registration): string {
  return path.join(folder, `${path.basename(sessionId)}.${pid}.json`);
}
