import fs from 'node:fs';
import path from 'node:path';
import querystring from 'node:querystring';
import { parseArgsStringToArgv } from 'string-argv';
import { escapeMarkup } from '../../base/text.ts';
import { removeQuietly } from '../files.ts';
import { outputOf, type Run, runOrThrow } from '../runner.ts';
import { withoutProcFiles } from './common.ts';
import { type Account, CHECK_EVERY_MINUTES, type Entry, type Job, type Platform, type Scheduler } from './platform.ts';

/** Windows looks for a bare name in the current folder first, which may be a watched project. */
const SYSTEM = path.win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32');
const [CONHOST, REG, SCHTASKS] = [`${SYSTEM}\\conhost.exe`, `${SYSTEM}\\reg.exe`, `${SYSTEM}\\schtasks.exe`];
export const POWERSHELL = `${SYSTEM}\\WindowsPowerShell\\v1.0\\powershell.exe`;
const TASK = ['/TN', 'Session Watchdog check'];
const RUN_KEY = ['HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Run', '/v', 'Session Watchdog'];
/** Percent-encoding carries a command line's tabs, line breaks and letters through any console code page. */
const PROCESSES =
  "$ErrorActionPreference = 'Stop'; " +
  'Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object { ($_.ProcessId, $_.ParentProcessId, ' +
  "$_.CreationDate.ToUniversalTime().ToString('o'), $_.Name, [uri]::EscapeDataString([string]$_.CommandLine)) -join [char]9 }";
const TASKS =
  "Get-ScheduledTask | Where-Object State -ne 'Disabled' | ForEach-Object { $_.TaskName + [char]9 + ($_.Actions.Arguments -join ' ') }";

export const win32: Platform = {
  ...withoutProcFiles,
  name: 'win32',
  paths: path.win32,
  hasProcessGroups: false,
  hasFileModes: false,
  // A batch file such as npm's would otherwise take its `node` from the current folder.
  childVariables: { NoDefaultCurrentDirectoryInExePath: '1' },
  scriptEnding: '.cmd',
  script,
  splitCommand: parseArgsStringToArgv,
  pidDomain: () => 'win32',
  inspectProcesses: async (processes) => processes.map((found) => ({ ...found, cwd: null, openFiles: null })),
  schedulers: async (account) => [taskScheduler(account)],
  loginEntry,

  async listProcesses(run) {
    const rows = ((await powerShell(run, PROCESSES)) ?? '').matchAll(/^(\d+)\t(\d+)\t([^\t]+)\t([^\t]*)\t?(.*)/gm);
    return [...rows].map(([, pid, parent, start = '', name = '', commandLine = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: null,
      name: name.replace(/\.exe$/i, ''),
      commandLine: unquoted(querystring.unescape(commandLine)),
      startToken: start,
      startedAt: Date.parse(start),
    }));
  },

  async endTree(pid, run) {
    await runOrThrow(run, [`${SYSTEM}\\taskkill.exe`, '/PID', `${pid}`, '/T', '/F']).catch((error) => {
      // It also fails when one of the tree has just ended by itself.
      if (withoutProcFiles.pidExists(pid)) throw error;
    });
  },

  // A caller that dropped the arguments, and gave the first to a shell, would have cmd run its input as commands.
  // The detour through a folder with a space means nothing to Windows, and makes any shell fail instead.
  withoutShell: (file) => [`${SYSTEM}\\no shell\\..\\cmd.exe`, '/d', '/c', 'call', file],

  async battery(run) {
    const status = await powerShell(run, '(Get-CimInstance Win32_Battery).BatteryStatus');
    return status === null ? null : { isPresent: status.trim() !== '', isDischarging: /^[145]\s*$/m.test(status) };
  },

  async scheduledTasks(run) {
    const rows = (await powerShell(run, TASKS))?.matchAll(/^(.*?)\t(.*)/gm);
    return rows ? [...rows].map(([, name = '', args = '']) => ({ name, args })) : null;
  },
};

/** Quotes a word for PowerShell, which takes curly quotes for straight ones. */
export function powerShellQuote(text: string): string {
  return `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;
}

function powerShell(run: Run, command: string): Promise<string | null> {
  return outputOf(run, POWERSHELL, '-NoProfile', '-NonInteractive', '-Command', command);
}

/** Undoes Windows' quoting, in which backslashes are escapes only before a quotation mark. */
function unquoted(commandLine: string): string {
  return commandLine.replace(/(\\+)"?|"/g, (whole, run = '') =>
    whole.endsWith('"') ? '\\'.repeat(run.length >> 1) + '"'.repeat(run.length % 2) : whole,
  );
}

function script({ argv, env, onlyWith = [] }: Job): string {
  const quote = (text: string): string => `"${text.replaceAll('%', '%%')}"`;
  const lines = [
    // A batch file that runs another ends there, and with it would end a `setlocal`.
    ...(argv[0]?.endsWith('.cmd') ? [] : ['setlocal']),
    ...onlyWith.map((file) => `if not exist ${quote(file)} exit /b 0`),
    ...Object.entries(env).map(([name, value]) => `set ${quote(`${name}=${value}`)}`),
    `${argv.map(quote).join(' ')} %*`,
  ];
  // Without `<nul`, chcp would swallow the input that is meant for the program.
  if (/\P{ASCII}/u.test(lines.join())) lines.unshift(`"${SYSTEM}\\chcp.com" 65001 <nul >nul`);
  return ['@echo off', ...lines, ''].join('\r\n');
}

/** The arguments with which conhost runs a script, so that no window flashes. */
const headless = (file: string): string => `--headless ${SYSTEM}\\cmd.exe /d /c call "${file}"`;

function loginEntry({ run }: Account): Entry<string> {
  const isInstalled = async (): Promise<boolean> => (await outputOf(run, REG, 'query', ...RUN_KEY)) !== null;
  return {
    install: (file) => runOrThrow(run, [REG, 'add', ...RUN_KEY, '/f', '/d', `${CONHOST} ${headless(file)}`]),
    uninstall: async () => ((await isInstalled()) ? runOrThrow(run, [REG, 'delete', ...RUN_KEY, '/f']) : undefined),
    isInstalled,
  };
}

/** Windows' Task Scheduler. A task cannot set variables, so it runs a script. */
function taskScheduler({ places, run, write }: Account): Scheduler {
  const stem = path.join(places.home, 'bin', 'scheduled-check');
  const query = (): Promise<string | null> => outputOf(run, SCHTASKS, '/Query', ...TASK, '/XML');
  return {
    name: 'task-scheduler',
    async install(job) {
      write(`${stem}.cmd`, script(job));
      write(`${stem}.xml`, Buffer.from(`\uFEFF${taskXml(`${stem}.cmd`)}`, 'utf16le'));
      await runOrThrow(run, [SCHTASKS, '/Create', '/F', ...TASK, '/XML', `${stem}.xml`]);
    },
    async uninstall() {
      if ((await query()) !== null) await runOrThrow(run, [SCHTASKS, '/Delete', '/F', ...TASK]);
      for (const ending of ['cmd', 'xml']) removeQuietly(`${stem}.${ending}`);
    },
    isInstalled: async () => fs.existsSync(`${stem}.cmd`) && (await query())?.includes('<Enabled>false') === false,
    runsLoggedOut: async () => false,
  };
}

/** The task's definition. The battery settings are spelled out because the schema's defaults would stop it. */
function taskXml(file: string): string {
  return `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT${CHECK_EVERY_MINUTES}M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals><Principal id="Author"><LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT10M</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>${escapeMarkup(CONHOST)}</Command><Arguments>${escapeMarkup(headless(file))}</Arguments></Exec>
  </Actions>
</Task>
`;
}
