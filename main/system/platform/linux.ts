import fs from 'node:fs';
import path from 'node:path';
import { listOrEmpty } from '../files.ts';
import { fileEntry, posix } from './common.ts';
import { configFolder, schedulers } from './linux-schedulers.ts';
import type { Platform, ProcessInfo } from './platform.ts';

/** /proc counts a process's start in these since the boot, whatever the kernel's own rate. */
const TICK_MS = 10;

let ownDomain: string | undefined;

export const linux = {
  ...posix,
  name: 'linux',
  schedulers,
  pidDomain,
  pidExists: (pid) => readStat(pid) !== null,
  isLocalPid: (domain) => domain === null || domain === pidDomain(),
  quickStartToken: (pid) => readStat(pid)?.startToken ?? null,
  quickParent: (pid) => readStat(pid)?.parent ?? null,
  quickArguments: (pid) => read(`/proc/${pid}/cmdline`).replace(/\0$/, '').split('\0'),
  isConfined: (pid) => confinesOf(pid) !== confinesOf(process.pid),
  outputFileOf: (pid) => read(`/proc/${pid}/fd/1`, fs.readlinkSync) || null,
  variableOf: (pid, name) => new RegExp(`(?:^|\0)${name}=([^\0]*)`).exec(read(`/proc/${pid}/environ`))?.[1] ?? null,

  async listProcesses() {
    const bootedAt = Number(/^btime (\d+)/m.exec(read('/proc/stat'))?.[1]) * 1000;
    return fs.readdirSync('/proc').flatMap((entry) => {
      const stat = /^\d+$/.test(entry) ? readStat(Number(entry)) : null;
      if (!stat) return [];
      const commandLine = read(`/proc/${entry}/cmdline`).replaceAll('\0', ' ').trim();
      return { ...stat, commandLine, startedAt: bootedAt + Number(stat.startToken) * TICK_MS };
    });
  },

  inspectProcesses: async (processes) =>
    processes.map((found) => {
      const target = (link: string): string =>
        read(`/proc/${found.pid}/${link}`, fs.readlinkSync).replace(/ \(deleted\)$/, '');
      const cwd = target('cwd') || null;
      const openFiles = listOrEmpty(`/proc/${found.pid}/fd`).map((descriptor) => target(`fd/${descriptor}`));
      return { ...found, cwd, openFiles: cwd === null ? null : openFiles };
    }),

  loginEntry: (host) =>
    fileEntry(host, path.join(configFolder(host), 'autostart', 'session-watchdog.desktop'), async (script) => {
      // Escaped once as an argument, and once more as a value.
      const value = script.replace(/["`$\\]/g, '\\$&').replace(/[\\%]/g, '$&$&');
      return `[Desktop Entry]\nType=Application\nName=Session Watchdog\nExec="${value}"\n`;
    }),

  async battery(_run, supplies = '/sys/class/power_supply') {
    const says = (supply: string, fact: string, value: string): boolean =>
      read(path.join(supplies, supply, fact)).trim() === value;
    // A mouse's battery has the scope "Device".
    const own = listOrEmpty(supplies).filter((one) => says(one, 'type', 'Battery') && !says(one, 'scope', 'Device'));
    return { isPresent: own.length > 0, isDischarging: own.some((one) => says(one, 'status', 'Discharging')) };
  },
} satisfies Platform;

function pidDomain(): string {
  ownDomain ??= `linux:${read('/etc/machine-id').trim()}:${read('/proc/self/ns/pid', fs.readlinkSync)}`;
  return ownDomain;
}

function confinesOf(pid: number): string {
  const spaces = ['mnt', 'net', 'user'].map((space) => read(`/proc/${pid}/ns/${space}`, fs.readlinkSync));
  return [/^Uid:.*/m.exec(read(`/proc/${pid}/status`)), ...spaces].join();
}

function readStat(pid: number): Omit<ProcessInfo, 'commandLine' | 'startedAt'> | null {
  const text = read(`/proc/${pid}/stat`);
  // The name stands in brackets, and may itself hold spaces and brackets.
  const nameEnd = text.lastIndexOf(')');
  const { 0: state, 1: parent, 2: group, 19: startToken } = text.slice(nameEnd + 2).split(' ');
  if (startToken === undefined || state === 'Z' || state === 'X') return null;
  const name = text.slice(text.indexOf('(') + 1, nameEnd);
  return { pid, parent: Number(parent), group: Number(group), name, startToken };
}

/** Empty if it cannot be read. */
function read(file: string, how: (file: string, encoding: 'utf8') => string = fs.readFileSync): string {
  try {
    return how(file, 'utf8');
  } catch {
    return '';
  }
}
