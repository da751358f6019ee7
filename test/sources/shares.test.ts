import { expect, it } from 'vitest';
import { CLI, Home } from '../support/home.ts';

it.skipIf(process.platform === 'win32')('probes a share with no program of the current folder', async () => {
  const home = new Home().configure({ projectsPath: '/mnt/no-such-share' }).arm(1);
  const calls = home.program('df');
  await home.spawn(process.execPath, [CLI, 'status'], { cwd: home.path('bin'), env: { PATH: '.:' } }).ended;
  expect(calls()).toEqual([]);
  await home.cli('status');
  expect(calls()).toMatchObject([{ args: ['/mnt/no-such-share'] }]);
});
