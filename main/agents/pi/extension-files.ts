import path from 'node:path';
import type { Launch } from '../../core/session/launch.ts';

// What the extension and the engine agree on. The extension's bundle holds this file, so it imports little.

/** Stands in the bundle for our folder, until the extension is installed. */
export const HOME_MARK = '{{home}}';

/** Marks our messages in a transcript. */
export const NUDGE_TYPE = 'session-watchdog';
export const NOTE_TYPE = 'session-watchdog-note';

/** What a client says of itself. Nothing here is transcript text. */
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
  launch: Launch;
  status: 'busy' | 'idle' | 'waiting';
  statusAt: number;
  /** A person ended it, and no signal. */
  wasQuit?: boolean | undefined;
}

export function registryFolder(home: string): string {
  return path.join(home, 'clients', 'pi');
}
