import { outputOf } from '../runner.ts';
import { posix, withoutProcFiles } from './common.ts';
import { inspectProcesses, listProcesses, listVariables } from './darwin-processes.ts';
import { launchdLoginEntry, launchdService, launchdTimer } from './launchd.ts';
import type { Platform } from './platform.ts';

export const darwin: Platform = {
  ...posix,
  ...withoutProcFiles,
  name: 'darwin',
  pidDomain: () => 'darwin',
  schedulers: async (account) => [launchdTimer(account)],
  service: launchdService,
  loginEntry: launchdLoginEntry,
  listProcesses,
  listVariables,
  inspectProcesses,

  async battery(run) {
    const report = await outputOf(run, 'pmset', '-g', 'batt');
    if (report === null) return null;
    return { isPresent: report.includes('InternalBattery'), isDischarging: report.includes("'Battery Power'") };
  },
};
