import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { PlistValue } from 'plist';
import { removeQuietly } from '../files.ts';
import { outputOf, runOrThrow } from '../runner.ts';
import { fileEntry } from './common.ts';
import {
  type Account,
  CHECK_EVERY_MINUTES,
  type Entry,
  RESTART_AFTER_SECONDS,
  type Scheduler,
  type Service,
} from './platform.ts';

const CHECK = 'app.session-watchdog.check';
const TRAY = 'app.session-watchdog.tray';
const WATCH = 'app.session-watchdog.watch';
/** launchd kills a job that has not ended this long after it was told to. */
const EXIT_TIMEOUT_MS = 20_000;
const POLL_MS = 250;

type Keys = Record<string, PlistValue>;

export function launchdLoginEntry(account: Account): Entry<string> {
  return fileEntry(account, agentFile(account, TRAY), (script) => agentText(TRAY, [script]));
}

export function launchdTimer(account: Account): Scheduler {
  return {
    name: 'launchd',
    install: ({ argv, env }) =>
      loadAgent(account, CHECK, argv, { StartInterval: CHECK_EVERY_MINUTES * 60, EnvironmentVariables: env }),
    uninstall: () => removeAgent(account, CHECK),
    isInstalled: async () => (await describeAgent(account, CHECK)) !== null,
    runsLoggedOut: async () => false,
  };
}

/** An agent lives in the desktop's session: it ends at logout, and starts at the next login there. */
export function launchdService(account: Account): Service {
  // `AbandonProcessGroup` lets a client that the watchdog has restarted outlive it.
  const keys = { KeepAlive: true, ThrottleInterval: RESTART_AFTER_SECONDS, AbandonProcessGroup: true };
  return {
    name: 'launchd',
    isAvailable: async () => (await outputOf(account.run, 'launchctl', 'print', domainOf(account))) !== null,
    install: (script) => loadAgent(account, WATCH, [script], keys),
    uninstall: () => removeAgent(account, WATCH),
    isInstalled: async () => fs.existsSync(agentFile(account, WATCH)),
    isRunning: () => isRunning(account, WATCH),
    runsLoggedOut: async () => false,
  };
}

async function loadAgent(account: Account, label: string, argv: string[], keys: Keys): Promise<void> {
  const file = agentFile(account, label);
  account.write(file, await agentText(label, argv, keys), 0o600);
  await unloadAgent(account, label);
  await runOrThrow(account.run, ['launchctl', 'bootstrap', domainOf(account), file]);
}

async function removeAgent(account: Account, label: string): Promise<void> {
  await unloadAgent(account, label);
  removeQuietly(agentFile(account, label));
}

/** `bootout` may return while the job is still ending, and until it has ended the label cannot be loaded again. */
async function unloadAgent(account: Account, label: string): Promise<void> {
  await outputOf(account.run, 'launchctl', 'bootout', `${domainOf(account)}/${label}`);
  for (let waited = 0; await isRunning(account, label); waited += POLL_MS) {
    if (waited > EXIT_TIMEOUT_MS) throw new Error(`launchd did not stop ${label}`);
    await sleep(POLL_MS);
  }
}

async function isRunning(account: Account, label: string): Promise<boolean> {
  return /^\s*pid = \d/m.test((await describeAgent(account, label)) ?? '');
}

/** Null unless it is loaded. */
function describeAgent(account: Account, label: string): Promise<string | null> {
  return outputOf(account.run, 'launchctl', 'print', `${domainOf(account)}/${label}`);
}

function domainOf({ uid }: Account): string {
  return `gui/${uid}`;
}

function agentFile({ places }: Account, label: string): string {
  return path.join(places.userHome, 'Library', 'LaunchAgents', `${label}.plist`);
}

async function agentText(label: string, argv: string[], keys: Keys = {}): Promise<string> {
  const { build } = await import('plist');
  return build({ Label: label, ProgramArguments: argv, RunAtLoad: true, ...keys });
}
