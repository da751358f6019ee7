import path from 'node:path';
import { IN_ENGLISH, type Run, succeeded } from '../runner.ts';
import { parseVariables } from './common.ts';
import type { InspectedProcess, ProcessInfo, Variables } from './platform.ts';

const ROW = /^(\d+) +(\d+) +(\w{3} \w{3} +\d+ [\d:]{8} \d{4}) *(.*)/s;
/** Dates in English, and letters as they are. launchd gives no locale, and without one `ps` garbles accents. */
const PS_LOCALE = { LC_ALL: undefined, LC_TIME: 'C', LC_CTYPE: 'en_US.UTF-8', TZ: 'UTC' };

export async function listProcesses(run: Run): Promise<ProcessInfo[]> {
  // A command line does not show where a program's path ends, and only the last column may hold spaces.
  const rows = await ps(run, '-axww', '-o', 'pid=,ppid=,pgid=,lstart=,command=');
  const programs = await ps(run, '-axww', '-o', 'pid=,comm=');
  const table = [...rows].flatMap(([pid, row]) => {
    const [, parent, group, start, command = ''] = ROW.exec(row) ?? [];
    if (!start) return [];
    // A name in brackets stands for a command line that cannot be read.
    const [, bareName] = /^\((.*)\)$/.exec(command) ?? [];
    return {
      pid,
      parent: Number(parent),
      group: Number(group),
      name: bareName ?? path.posix.basename(programs.get(pid)?.trim() ?? ''),
      commandLine: bareName ? '' : command,
      startToken: start,
      startedAt: Date.parse(`${start} UTC`),
    };
  });
  return programs.size > 0 && table.length === rows.size ? table : [];
}

/** `ps` puts them after the command line. A value that holds ` word=` is cut short there. */
export async function listVariables(processes: ProcessInfo[], run: Run): Promise<Map<number, Variables>> {
  const rows = await ps(run, 'eww', '-o', 'pid=,command=', '-p', processes.map(({ pid }) => pid).join());
  return new Map(
    processes.flatMap(({ pid, commandLine }) => {
      const row = rows.get(pid);
      const variables =
        row?.startsWith(commandLine) && parseVariables(row.slice(commandLine.length).split(/ (?=\w+=)/));
      return variables ? [[pid, variables]] : [];
    }),
  );
}

export async function inspectProcesses(processes: ProcessInfo[], run: Run): Promise<InspectedProcess[]> {
  const pids = processes.map(({ pid }) => pid).join();
  // It exits with 1 when one of them has just ended, and still lists the others.
  const result = await run(['lsof', '-n', '-P', '-w', '-F', 'fn', '-p', pids], IN_ENGLISH);
  const reports = result.ended === 'exit' ? result.stdout.split(/^p(?=\d+$)/m) : [];
  return processes.map((found) => {
    const report = withLetters(reports.find((text) => text.startsWith(`${found.pid}\n`)) ?? '');
    // `\` and `^` stand for themselves, and also begin what `lsof` writes for a control character.
    const cwd = /^fcwd\nn(\/[^\\^\n]*)$/m.exec(report)?.[1] ?? null;
    const openFiles = [...report.matchAll(/^f\d+\nn(.*)/gm)].map(([, file = '']) => file);
    return { ...found, cwd, openFiles: openFiles.length > 0 ? openFiles : null };
  });
}

/** `lsof` writes each byte beyond ASCII as `\xc3`. */
function withLetters(text: string): string {
  return text.replace(/(\\x[\da-f]{2})+/g, (bytes) => Buffer.from(bytes.replaceAll('\\x', ''), 'hex').toString());
}

/** The rest of each row, by the pid that it begins with. Empty if `ps` fails. */
async function ps(run: Run, ...args: string[]): Promise<Map<number, string>> {
  const result = await run(['ps', ...args], { ...IN_ENGLISH, env: PS_LOCALE });
  const rows = succeeded(result) ? result.stdout.matchAll(/^ *(\d+) +([^\n]*)/gm) : [];
  return new Map([...rows].map(([, pid, rest = '']) => [Number(pid), rest]));
}
