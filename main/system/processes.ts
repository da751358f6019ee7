import { platform } from './platform/current.ts';
import type { InspectedProcess, ProcessInfo } from './platform/platform.ts';
import { run } from './run.ts';

export type { InspectedProcess, ProcessInfo };
export const { pidDomain, quickStartToken } = platform;
export const pidExists = (pid: number): boolean => Number.isInteger(pid) && pid > 0 && platform.pidExists(pid);
export const listProcesses = (): Promise<ProcessInfo[]> => platform.listProcesses(run);
export const inspectProcesses = async (processes: ProcessInfo[]): Promise<InspectedProcess[]> =>
  processes.length > 0 ? platform.inspectProcesses(processes, run) : [];

/** The parents of `pid`, nearest first. */
export function ancestorsOf(pid: number, table: ProcessInfo[]): ProcessInfo[] {
  const byPid = new Map(table.map((entry) => [entry.pid, entry]));
  const line: ProcessInfo[] = [];
  let parent = byPid.get(byPid.get(pid)?.parent ?? -1);
  while (parent && !line.includes(parent)) {
    line.push(parent);
    parent = byPid.get(parent.parent);
  }
  return line;
}
