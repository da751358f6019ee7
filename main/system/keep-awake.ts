import { type ChildProcess, spawn } from 'node:child_process';
import path from 'node:path';
import { errorText } from '../base/text.ts';
import { findProgram } from './command-line.ts';
import { platform } from './platform/current.ts';
import type { Platform } from './platform/platform.ts';
import { POWERSHELL } from './platform/win32.ts';

const UNTIL_INPUT_ENDS = ['/bin/sh', '-c', 'read line'];
/** 2147483649 is ES_CONTINUOUS with ES_SYSTEM_REQUIRED. */
const HOLD_EXECUTION_STATE = `$ErrorActionPreference = 'Stop'
$api = Add-Type -PassThru -Name Power -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'
if ($api::SetThreadExecutionState(2147483649) -eq 0) { exit 1 }
[void][Console]::In.ReadToEnd()`;

/** Programs that keep the machine awake until their stdin is closed, the best first. */
const INHIBITORS: Record<Platform['name'], string[][]> = {
  // A desktop's own timer heeds only `sleep`, which polkit may refuse to a remote login.
  linux: ['idle:sleep', 'idle'].map((what) => [
    'systemd-inhibit',
    `--what=${what}`,
    '--who=Session Watchdog',
    '--why=A mission is armed',
    ...UNTIL_INPUT_ENDS,
  ]),
  darwin: [['caffeinate', '-i', ...UNTIL_INPUT_ENDS]],
  win32: [[POWERSHELL, '-NoProfile', '-NonInteractive', '-Command', HOLD_EXECUTION_STATE]],
};

/**
 * Stops idle sleep without Electron. The system closes the inhibitor's stdin however this process ends, so none is left
 * behind. Nothing can stop a closed lid.
 */
export class KeepAwake {
  private isOn = false;
  private inhibitor: ChildProcess | null = null;

  /** `onFailure` hears why the last inhibitor did not hold, once for each time that this is switched on. */
  constructor(
    private readonly onFailure: (reason: string) => void,
    private readonly inhibitors: string[][] = INHIBITORS[platform.name],
  ) {}

  /** Does nothing unless `isOn` has changed. */
  set(isOn: boolean): void {
    if (isOn === this.isOn) return;
    this.isOn = isOn;
    this.inhibitor?.stdin?.destroy();
    this.inhibitor = null;
    if (isOn) this.start(this.inhibitors);
  }

  private start([[name = '', ...args] = [], ...others]: string[][]): void {
    const fail = (reason: string): void =>
      others.length > 0 ? this.start(others) : this.onFailure(`${path.win32.parse(name).name} ${reason}`);
    const program = findProgram(name);
    if (!program) {
      fail('was not found');
      return;
    }
    // In a group of its own, so that Ctrl-C reaches us alone.
    const child = spawn(program, args, {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: platform.hasProcessGroups,
      windowsHide: true,
    });
    const onEnd = (reason: string): void => {
      if (this.inhibitor !== child) return;
      this.inhibitor = null;
      fail(reason);
    };
    child.on('error', (error) => onEnd(`could not be started: ${errorText(error)}`));
    child.on('exit', (code, signal) => onEnd(`ended with ${signal ?? `exit ${code}`}`));
    child.unref();
    this.inhibitor = child;
  }
}
