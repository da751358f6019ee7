import path from 'node:path';
import type { OwnerFinder, Ownership } from '../agent.ts';

/**
 * Whoever runs a session holds its transcript and its lock open. That is seldom the terminal's process: one daemon
 * runs every interactive session. Files are matched by name, as a container knows them by another path.
 */
export const findOwners: OwnerFinder = (processes, sessions) => {
  // A child that has just been forked holds its parent's files too, so the oldest counts.
  const newestFirst = processes.toSorted((a, b) => b.startedAt - a.startedAt || b.pid - a.pid);
  const holders = new Map(
    newestFirst.flatMap((owner) => (owner.openFiles ?? []).map((file) => [path.basename(file), owner])),
  );
  const hidden = processes.filter(({ openFiles }) => openFiles === null);
  return new Map<string, Ownership>(
    sessions.map(({ id, path: file, writtenAt }) => {
      const owner = holders.get(path.basename(file)) ?? holders.get(`${id}.lock`);
      return [id, owner ?? (hidden.some(({ startedAt }) => startedAt <= writtenAt) ? 'unknown' : 'none')];
    }),
  );
};
