import fs from 'node:fs';
import path from 'node:path';
import type { Places } from '../storage/places.ts';
import { listOrEmpty } from '../system/files.ts';
import { describeFailure, type Run, run, succeeded } from '../system/run.ts';

/** The system to set up. Tests put another platform, and a recorder for its programs, in its place. */
export interface Machine {
  platform: NodeJS.Platform;
  places: Places;
  uid: number;
  run: Run;
}

export function thisMachine(places: Places): Machine {
  return { platform: process.platform, places, uid: process.getuid?.() ?? 0, run };
}

/** A system program's output, or null if it failed. */
export async function ask(machine: Machine, ...argv: string[]): Promise<string | null> {
  const result = await machine.run(argv, { timeoutMs: 15_000 });
  return succeeded(result) ? result.stdout : null;
}

export async function demand(machine: Machine, argv: string[], input?: string): Promise<void> {
  const result = await machine.run(argv, { timeoutMs: 15_000, ...(input === undefined ? {} : { input }) });
  if (!succeeded(result)) throw new Error(`${argv[0]} failed: ${describeFailure(result)}`);
}

export type PowerSource = 'mains' | 'laptop-on-mains' | 'battery' | 'unknown';

export async function powerSource(machine: Machine, supplies = '/sys/class/power_supply'): Promise<PowerSource> {
  if (machine.platform === 'linux') {
    const read = (supply: string, name: string): string => {
      const file = path.join(supplies, supply, name);
      return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim() : '';
    };
    // A mouse's battery has the scope "Device".
    const batteries = listOrEmpty(supplies).filter(
      (supply) => read(supply, 'type') === 'Battery' && read(supply, 'scope') !== 'Device',
    );
    return describePower(
      batteries.length > 0,
      batteries.some((supply) => read(supply, 'status') === 'Discharging'),
    );
  }
  if (machine.platform === 'darwin') {
    const report = await ask(machine, 'pmset', '-g', 'batt');
    return report === null
      ? 'unknown'
      : describePower(report.includes('InternalBattery'), report.includes("'Battery Power'"));
  }
  const status = await ask(
    machine,
    'powershell.exe',
    '-NoProfile',
    '-Command',
    '(Get-CimInstance Win32_Battery).BatteryStatus',
  );
  return status === null ? 'unknown' : describePower(status.trim() !== '', /^[145]\s*$/m.test(status));
}

function describePower(hasBattery: boolean, isDischarging: boolean): PowerSource {
  return !hasBattery ? 'mains' : isDischarging ? 'battery' : 'laptop-on-mains';
}

/** Enabled tasks that run the PowerShell tool. It shares our marker, so it would page beside us. */
export async function oldWatchdogTasks(machine: Machine): Promise<string[] | null> {
  if (machine.platform !== 'win32') return [];
  const query =
    "Get-ScheduledTask | Where-Object State -ne 'Disabled' | ForEach-Object { $_.TaskName + [char]9 + ($_.Actions.Arguments -join ' ') }";
  const tasks = await ask(machine, 'powershell.exe', '-NoProfile', '-Command', query);
  const isOld = (line: string): boolean =>
    /watchdog/i.test(line) && /claude|session/i.test(line) && /\.ps1\b/i.test(line);
  return tasks === null
    ? null
    : tasks.split(/\r?\n/).flatMap((line) => (isOld(line) ? (line.split('\t')[0] ?? []) : []));
}
