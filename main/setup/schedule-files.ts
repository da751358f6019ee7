import { escapeMarkup } from '../core/text.ts';
import { batchText, launcherPath, shellQuote } from './installation.ts';
import type { Machine } from './machine.ts';

const EVERY_MINUTES = 5;
export const UNIT = 'session-watchdog';
export const LAUNCHD_LABEL = 'app.session-watchdog.check';
export const TASK_NAME = 'Session Watchdog check';
export const CRON_MARK = '# session-watchdog';

/** What the scheduler runs, and the few variables that it needs. None is a secret. */
export interface Job {
  launcher: string;
  env: Record<string, string>;
}

const RECORDED = ['PATH', 'CLAUDE_CONFIG_DIR', 'CLAUDE_CODE_TMPDIR', 'TMPDIR', 'TZ'];

/** What the system starts gets none of the shell's variables, and without them would watch other folders. */
export function jobOf({ places, platform }: Machine): Job {
  const env = Object.fromEntries(RECORDED.flatMap((name) => (places.env[name] ? [[name, places.env[name]]] : [])));
  if (env.CLAUDE_CONFIG_DIR) env.CLAUDE_CONFIG_DIR = places.claude;
  return { launcher: launcherPath(places, platform), env: { ...env, SESSION_WATCHDOG_HOME: places.home } };
}

export function xmlText(text: string): string {
  return escapeMarkup(text).replaceAll('"', '&quot;');
}

export function systemdService({ launcher, env }: Job): string {
  const quote = (text: string): string =>
    `"${text.replace(/[\\"]/g, '\\$&').replaceAll('%', '%%').replaceAll('\n', '\\n')}"`;
  return [
    '[Unit]',
    'Description=Session Watchdog check',
    '',
    '[Service]',
    'Type=oneshot',
    'TimeoutStartSec=10min',
    ...Object.entries(env).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`),
    // systemd refuses quotes and backslashes in a program's path, but not in an argument.
    `ExecStart=/bin/sh ${quote(launcher).replaceAll('$', '$$$$')} check`,
    '',
  ].join('\n');
}

export function systemdTimer(): string {
  return [
    '[Unit]',
    `Description=Session Watchdog check every ${EVERY_MINUTES} minutes`,
    '',
    '[Timer]',
    `OnCalendar=*:0/${EVERY_MINUTES}`,
    'AccuracySec=5s',
    'Persistent=true',
    '',
    '[Install]',
    'WantedBy=timers.target',
    '',
  ].join('\n');
}

/** For cron and the login entry, in whose own syntax variables are awkward or impossible. */
export function shellScript({ launcher, env }: Job, args: string): string {
  const exports = Object.entries(env).map(([name, value]) => `export ${name}=${shellQuote(value)}\n`);
  return `#!/bin/sh\n${exports.join('')}exec ${shellQuote(launcher)} ${args}\n`;
}

export function cronLine(script: string): string {
  return `*/${EVERY_MINUTES} * * * * ${shellQuote(script).replaceAll('%', '\\%')} >/dev/null 2>&1 ${CRON_MARK}`;
}

export function launchdPlist({ launcher, env }: Job): string {
  const variables = Object.entries(env).map(([name, value]) => `<key>${name}</key><string>${xmlText(value)}</string>`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>${LAUNCHD_LABEL}</string>
  <key>ProgramArguments</key><array><string>${xmlText(launcher)}</string><string>check</string></array>
  <key>StartInterval</key><integer>${EVERY_MINUTES * 60}</integer>
  <key>RunAtLoad</key><true/>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
</dict>
</plist>
`;
}

/** A task cannot set variables, so it runs this script. */
export function windowsScript({ launcher, env }: Job, args: string): string {
  const variables = Object.entries(env).map(([name, value]) => `set "${name}=${batchText(value)}"`);
  return ['@echo off', 'chcp 65001 >nul', ...variables, `"${batchText(launcher)}" ${args}`, ''].join('\r\n');
}

/** The battery settings are spelled out because the schema's defaults would stop it. conhost keeps a window from flashing. */
export function windowsTask(script: string): string {
  return `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT${EVERY_MINUTES}M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author"><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT10M</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>conhost.exe</Command>
      <Arguments>--headless cmd.exe /d /c call "${xmlText(script)}"</Arguments>
    </Exec>
  </Actions>
</Task>
`;
}
