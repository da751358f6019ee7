import path from 'node:path';
import { isSafeName } from '../../storage/hook-files.ts';
import { readJsonOrNull } from '../../system/files.ts';
import { asObject, asTime } from '../json.ts';

/**
 * When a person stopped this background session. `claude stop` leaves the same transcript as a shutdown does. Only the
 * daemon's file about the job tells them apart.
 */
export function stoppedByHandAt(root: string, sessionId: string): number | null {
  if (!isSafeName(sessionId)) return null;
  const job = asObject(readJsonOrNull(path.join(path.dirname(root), 'jobs', sessionId.slice(0, 8), 'state.json')));
  return job.state === 'stopped' && job.sessionId === sessionId ? asTime(job.lastTerminalAt) : null;
}
