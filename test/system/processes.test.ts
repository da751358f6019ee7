import { describe, expect, it } from 'vitest';
import { win32 } from '../../main/system/platform/win32.ts';
import { pidExists } from '../../main/system/processes.ts';
import { run } from '../../main/system/run.ts';
import { Home, until } from '../support/home.ts';

it('the process table of Windows is read', async () => {
  const stdout = '501\t1\t2026-06-04T02:00:00.0000000Z\tclaude.exe\tC%3A%5Cbin%5Cclaude.exe%20--resume\r\n';
  const table = await win32.listProcesses(async () => ({ ended: 'exit', code: 0, stdout, stderr: '' }));
  expect(table).toMatchObject([
    { pid: 501, parent: 1, group: null, name: 'claude', startedAt: Date.parse('2026-06-04T02:00Z') },
  ]);
});

describe('a program that is cut short takes its children with it', () => {
  const PARENT = `
    const child = require('node:child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 6e4)'], { stdio: 'inherit' });
    require('node:fs').writeFileSync('child', String(child.pid));`;

  async function start(options) {
    const home = new Home();
    const result = run([process.execPath, home.write('parent.cjs', PARENT)], { cwd: home.root, ...options });
    return { result, child: Number(await until(() => home.read('child'))) };
  }

  it('at its time limit', async () => {
    const { result, child } = await start({ timeoutMs: 4000 });
    expect(await result).toEqual({ ended: 'timeout', detail: 'no result in 4 s' });
    await until(() => !pidExists(child));
  });

  it('when it is cancelled', async () => {
    const controller = new AbortController();
    const { result, child } = await start({ timeoutMs: 60_000, signal: controller.signal });
    controller.abort();
    expect(await result).toEqual({ ended: 'stopped', detail: 'stopped' });
    await until(() => !pidExists(child));
  });
});
