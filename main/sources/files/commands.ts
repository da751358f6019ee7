import { MINUTE } from '../../base/time.ts';
import type { WrappedCommand } from '../../core/session/command.ts';
import { THIS_HOST } from '../../core/session/host.ts';
import type { CommandFiles, CommandRecord } from '../../storage/commands.ts';
import { pidDomain } from '../../system/processes.ts';
import { livenessOf } from './clients.ts';

/** A wrapper writes each minute. One in a container, whose process cannot be checked, has died after this long without. */
const DEAD_AFTER = 10 * MINUTE;

/** The commands that still run or ended after `horizon`, the oldest first. One whose wrapper was killed may live on. */
export function findCommands(records: CommandRecord[], horizon: number): WrappedCommand[] {
  return records
    .map((record): WrappedCommand => {
      const { wrapper, child, pidDomain: domain, aliveAt, leftovers, hasOutlivedWrapper, ...command } = record;
      const lastSignAt = Math.max(aliveAt, command.outputAt ?? command.startedAt);
      const isHere = domain === pidDomain();
      const isLost =
        !command.exit && (isHere ? !isAlive(wrapper) && !isAlive(child) : Date.now() - lastSignAt > DEAD_AFTER);
      const lost = { at: lastSignAt, code: null, signal: null, isByCtrlC: false, isUnknown: hasOutlivedWrapper };
      const hasLeftovers = isHere && leftovers.some(isAlive);
      return { ...command, hostId: THIS_HOST, hasLeftovers, pid: child.pid, exit: isLost ? lost : command.exit };
    })
    .filter(({ exit }) => (exit?.at ?? Infinity) >= horizon)
    .sort((a, b) => a.startedAt - b.startedAt);
}

/** The commands' records. It keeps up those whose wrapper has died before its command. */
export function readCommands(files: CommandFiles, now: number): CommandRecord[] {
  return files.read().map((record) => {
    const isDue = !record.hasOutlivedWrapper || now >= record.aliveAt + MINUTE;
    if (record.exit || record.pidDomain !== pidDomain() || !isDue) return record;
    if (isAlive(record.wrapper) || !isAlive(record.child)) return record;
    const outlived = { ...record, hasOutlivedWrapper: true, aliveAt: now };
    try {
      files.write(outlived);
    } catch {
      // Its end then counts as a death, which pages.
    }
    return outlived;
  });
}

function isAlive(process: CommandRecord['child']): boolean {
  return livenessOf(process, []) === 'alive';
}
