import path from 'node:path';
import type { PlistValue } from 'plist';
import { removeQuietly } from '../files.ts';
import { ask, demand } from '../runner.ts';
import { fileEntry, posix, withoutProcFiles } from './common.ts';
import { CHECK_EVERY_MINUTES, type Host, type Platform, type Scheduler } from './platform.ts';

const LABELS = { check: 'app.session-watchdog.check', tray: 'app.session-watchdog.tray' };

export const darwin: Platform = {
  ...posix,
  ...withoutProcFiles,
  name: 'darwin',
  pidDomain: () => 'darwin',
  schedulers: async (host) => [launchd(host)],
  loginEntry: (host) => fileEntry(host, agentFile(host, LABELS.tray), (script) => launchAgent(LABELS.tray, [script])),

  async listProcesses(run) {
    const table = (await ask(run, 'ps', '-axww', '-o', 'pid=,ppid=,pgid=,lstart=,command=')) ?? '';
    const rows = table.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\w{3} \w{3} +\d+ [\d:]{8} \d{4}) +(.*)$/gm);
    return [...rows].map(([, pid, parent, group, start = '', commandLine = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      name: path.posix.basename(commandLine.split(' ')[0] ?? ''),
      commandLine,
      startToken: start,
      startedAt: Date.parse(`${start} UTC`),
    }));
  },

  async inspectProcesses(processes, run) {
    const pids = processes.map(({ pid }) => pid).join();
    // It exits with 1 when one of them has just ended, and still lists the others.
    const result = await run(['lsof', '-n', '-P', '-w', '-F', 'fn', '-p', pids], { timeoutMs: 10_000 });
    const reports = result.ended === 'exit' ? result.stdout.split(/^p(?=\d+$)/m) : [];
    return processes.map((found) => {
      const report = reports.find((text) => text.startsWith(`${found.pid}\n`)) ?? '';
      const cwd = /^fcwd\nn(\/.*)/m.exec(report)?.[1] ?? null;
      const openFiles = [...report.matchAll(/^f\d+\nn(.*)/gm)].map(([, file = '']) => file);
      return { ...found, cwd, openFiles: cwd === null ? null : openFiles };
    });
  },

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
