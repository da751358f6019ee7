import path from 'node:path';
import type { PlistValue } from 'plist';
import { removeQuietly } from '../files.ts';
import { ask, demand } from '../runner.ts';
import { fileEntry, posix, withoutProcFiles } from './common.ts';
import { inspectProcesses, listProcesses, listVariables } from './darwin-processes.ts';
import { CHECK_EVERY_MINUTES, type Host, type Platform, type Scheduler } from './platform.ts';

const LABELS = { check: 'app.session-watchdog.check', tray: 'app.session-watchdog.tray' };

export const darwin: Platform = {
  ...posix,
  ...withoutProcFiles,
  name: 'darwin',
  pidDomain: () => 'darwin',
  schedulers: async (host) => [launchd(host)],
  loginEntry: (host) => fileEntry(host, agentFile(host, LABELS.tray), (script) => launchAgent(LABELS.tray, [script])),
  listProcesses,
  listVariables,
  inspectProcesses,

  async battery(run) {
    const report = await ask(run, 'pmset', '-g', 'batt');
    if (report === null) return null;
    return { isPresent: report.includes('InternalBattery'), isDischarging: report.includes("'Battery Power'") };
  },
};

function launchd(host: Host): Scheduler {
  const { run, write, uid } = host;
  const [file, service] = [agentFile(host, LABELS.check), `gui/${uid}/${LABELS.check}`];
  return {
    name: 'launchd',
    async install({ argv, env }) {
      const keys = { StartInterval: CHECK_EVERY_MINUTES * 60, EnvironmentVariables: env };
      write(file, await launchAgent(LABELS.check, argv, keys), 0o600);
      await ask(run, 'launchctl', 'bootout', service);
      await demand(run, ['launchctl', 'bootstrap', `gui/${uid}`, file]);
    },
    async uninstall() {
      await ask(run, 'launchctl', 'bootout', service);
      removeQuietly(file);
    },
    isInstalled: async () => (await ask(run, 'launchctl', 'print', service)) !== null,
    runsLoggedOut: async () => false,
  };
}

function agentFile({ places }: Host, label: string): string {
  return path.join(places.userHome, 'Library', 'LaunchAgents', `${label}.plist`);
}

async function launchAgent(label: string, argv: string[], keys: Record<string, PlistValue> = {}): Promise<string> {
  const { build } = await import('plist');
  return build({ Label: label, ProgramArguments: argv, RunAtLoad: true, ...keys });
}
