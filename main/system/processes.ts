import fs from 'node:fs';
import path from 'node:path';
import { type Run, run, succeeded } from './run.ts';

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** Null on Windows, which has no process groups. */
  group: number | null;
  name: string;
  commandLine: string;
  /** Differs between two processes that had the same pid. */
  startToken: string;
  /** Null on Linux, where the token is exact and a time would only be an estimate. */
  startedAt: number | null;
}

export function pidExists(pid: number): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  if (process.platform === 'linux') return readLinuxStat(pid) !== null;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Null where it cannot be had without starting a program. */
export function quickStartToken(pid: number): string | null {
  return process.platform === 'linux' ? (readLinuxStat(pid)?.startToken ?? null) : null;
}

let ownDomain: string | undefined;

/** Names the set of processes that we can see. A pid from another domain says nothing here. */
export function pidDomain(): string {
  ownDomain ??=
    process.platform === 'linux'
      ? `linux:${readOrEmpty('/etc/machine-id').trim()}:${linkOrEmpty('/proc/self/ns/pid')}`
      : process.platform;
  return ownDomain;
}

/** Every process that we can see. Empty if the system will not say. */
export async function listProcesses(platform = process.platform, runner: Run = run): Promise<ProcessInfo[]> {
  if (platform === 'linux') return listLinux();
  const [argv, parse] = platform === 'win32' ? [WINDOWS_QUERY, parseWindowsTable] : [PS_QUERY, parsePsTable];
  const result = await runner(argv, { timeoutMs: 15_000, env: { LC_ALL: 'C', TZ: 'UTC' } });
  return succeeded(result) ? parse(result.stdout) : [];
}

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

function listLinux(): ProcessInfo[] {
  return fs.readdirSync('/proc').flatMap((entry) => {
    const stat = /^\d+$/.test(entry) ? readLinuxStat(Number(entry)) : null;
    return stat ? [{ ...stat, commandLine: readOrEmpty(`/proc/${entry}/cmdline`).replaceAll('\0', ' ').trim() }] : [];
  });
}

function readLinuxStat(pid: number): Omit<ProcessInfo, 'commandLine'> | null {
  const text = readOrEmpty(`/proc/${pid}/stat`);
  // The name stands in brackets, and may itself hold spaces and brackets.
  const nameEnd = text.lastIndexOf(')');
  const fields = text.slice(nameEnd + 2).split(' ');
  const [state, parent, group] = fields;
  const startToken = fields[19];
  if (startToken === undefined || state === 'Z' || state === 'X') return null;
  const name = text.slice(text.indexOf('(') + 1, nameEnd);
  return { pid, parent: Number(parent), group: Number(group), name, startToken, startedAt: null };
}

const PS_QUERY = ['ps', '-axww', '-o', 'pid=,ppid=,pgid=,lstart=,command='];

function parsePsTable(output: string): ProcessInfo[] {
  const rows = output.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\w{3} \w{3} +\d+ [\d:]{8} \d{4}) +(.*)$/gm);
  return [...rows].map(([, pid, parent, group, start = '', commandLine = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    name: path.posix.basename(commandLine.split(' ')[0] ?? ''),
    commandLine,
    startToken: start,
    startedAt: Date.parse(`${start} UTC`),
  }));
}

const WINDOWS_QUERY = [
  'powershell.exe',
  '-NoProfile',
  '-NonInteractive',
  '-Command',
  'Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object { ($_.ProcessId, $_.ParentProcessId, ' +
    "$_.CreationDate.ToUniversalTime().ToString('o'), $_.Name, ($_.CommandLine -replace '\\s', ' ')) -join [char]9 }",
];

function parseWindowsTable(output: string): ProcessInfo[] {
  const rows = output.matchAll(/^(\d+)\t(\d+)\t([^\t]+)\t([^\t]*)\t?([^\r\n]*)/gm);
  return [...rows].map(([, pid, parent, start = '', name = '', commandLine = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: null,
    name: name.replace(/\.exe$/i, ''),
    commandLine,
    startToken: start,
    startedAt: Date.parse(start),
  }));
}

function readOrEmpty(file: string): string {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

function linkOrEmpty(file: string): string {
  try {
    return fs.readlinkSync(file);
  } catch {
    return '';
  }
}
