import { type ProcessInfo, pidExists } from '../system/processes.ts';
import type { FoundSession } from './assemble.ts';

/** How many clients are running, but for our own judge's. Those that keep no registry are known by `names` alone. */
export function countClients(
  table: ProcessInfo[],
  names: string[],
  sessions: FoundSession[],
  judgeFolder: string,
): number {
  const pids = new Set(table.filter(({ name, pid }) => names.includes(name) && pidExists(pid)).map(({ pid }) => pid));
  for (const { client, cwd } of sessions) {
    if (client?.liveness !== 'alive') continue;
    if (cwd === judgeFolder) pids.delete(client.pid);
    else pids.add(client.pid);
  }
  return pids.size;
}
