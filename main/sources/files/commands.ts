import type { WrappedCommand } from '../../core/session/command.ts';
import { THIS_HOST } from '../../core/session/host.ts';
import type { CommandRecord } from '../../storage/commands.ts';
import { pidDomain } from '../../system/processes.ts';
import { livenessOf } from './clients.ts';

/** The commands that still run or ended after `horizon`, the oldest first. One whose wrapper was killed may live on. */
export function findCommands(records: CommandRecord[], horizon: number): WrappedCommand[] {
  return records
    .map(({ wrapper, child, pidDomain: domain, aliveAt, leftovers, ...command }): WrappedCommand => {
      const isLost =
        !command.exit && domain === pidDomain() && [wrapper, child].every((one) => livenessOf(one, []) === 'dead');
      const lost = {
        at: Math.max(aliveAt, command.outputAt ?? command.startedAt),
        code: null,
        signal: null,
        isByCtrlC: false,
      };
      const hasLeftovers = domain === pidDomain() && leftovers.some((one) => livenessOf(one, []) === 'alive');
      return { ...command, hostId: THIS_HOST, hasLeftovers, pid: child.pid, exit: isLost ? lost : command.exit };
    })
    .filter(({ exit }) => (exit?.at ?? Infinity) >= horizon)
    .sort((a, b) => a.startedAt - b.startedAt);
}
