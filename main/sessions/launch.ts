import type { Agent, ClientEntry } from '../agents/agent.ts';
import type { Launch } from '../core/session/launch.ts';
import { platform } from '../system/platform/current.ts';
import type { ProcessInfo } from '../system/processes.ts';

/** How a live client of this machine was started. Undefined while its command line cannot be had. */
export function readLaunch(
  { pid, isSupervised, launch }: Pick<ClientEntry, 'pid' | 'isSupervised' | 'launch'>,
  agent: Agent,
  table: ProcessInfo[],
): Launch | undefined {
  if (!agent.restart) return { obstacle: `${agent.name} cannot be restarted` };
  if (isSupervised) return { obstacle: 'that is left to its daemon' };
  if (platform.isConfined(pid)) return { obstacle: 'it runs in a sandbox, or as another user' };
  if (launch) return launch;
  const exact = platform.quickArguments(pid);
  const words = exact ?? table.find((found) => found.pid === pid)?.commandLine.split(/\s+/);
  if (!words?.[0]) return undefined;
  // A program that renames itself writes over its arguments.
  if (words.length > 1 && words.slice(1).every((word) => word === '')) return { obstacle: 'it hides its flags' };
  return agent.restart.readLaunch(words, exact !== null);
}
