import path from 'node:path';
import { writeWhole } from '../../storage/hook-files.ts';
import { listOrEmpty, removeQuietly, statOrNull } from '../../system/files.ts';
import { linux } from '../../system/platform/linux.ts';
import type { Registration } from './registration-schema.ts';
import { quietly } from './runtime.ts';

// How an extension says which process runs which session. The extensions' bundles hold this file, so it imports little.

/** The registrations of clients that have ended say how they ended, so the newest are kept. */
const ENDED_KEPT = 100;

export function registryFolder(home: string, agentId: string): string {
  return path.join(home, 'clients', agentId);
}

/** A client's file in a folder that has one for each. */
export function fileIn(folder: string, { sessionId, pid }: Pick<Registration, 'sessionId' | 'pid'>): string {
  return path.join(folder, `${path.basename(sessionId)}.${pid}.json`);
}

/** For a session that this process takes up now. */
export function newRegistration(
  session: Pick<Registration, 'sessionId' | 'transcriptPath' | 'cwd' | 'isHeadless'>,
): Registration {
  const now = Date.now();
  return {
    pid: process.pid,
    pidDomain: process.platform === 'linux' ? linux.pidDomain() : null,
    startToken: linux.quickStartToken(process.pid),
    processStartedAt: Math.round(now - process.uptime() * 1000),
    ...session,
    startedAt: now,
    status: 'idle',
    statusAt: now,
  };
}

export function register(folder: string, registration: Registration): void {
  writeWhole(fileIn(folder, registration), JSON.stringify(registration));
}

export function removeOldRegistrations(folder: string): void {
  const ended = listOrEmpty(folder)
    .filter((name) => !quietly(() => process.kill(Number(name.split('.')[1]), 0)))
    .map((name) => ({ file: path.join(folder, name), at: statOrNull(path.join(folder, name))?.mtimeMs ?? 0 }));
  for (const { file } of ended.sort((a, b) => b.at - a.at).slice(ENDED_KEPT)) removeQuietly(file);
}
