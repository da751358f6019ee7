import fs from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { codex } from '../../main/agents/codex/agent.ts';
import { pi } from '../../main/agents/pi/agent.ts';
import { isClientProcess, mayBeClient } from '../../main/sources/files/clients.ts';
import { darwin } from '../../main/system/platform/darwin.ts';
import { linux } from '../../main/system/platform/linux.ts';

const printing = (stdout, code = 0) => ({ ended: 'exit', code, stdout, stderr: '' });
const row = (command) => `  501     1   501 Thu Jun  4 02:00:00 2026     ${command}\n`;
const listed = (rows, programs) =>
  darwin.listProcesses(async (argv) => (argv.includes('pid=,comm=') ? programs : printing(rows)));
const inspected = async (report) =>
  (await darwin.inspectProcesses([{ pid: 12 }], async () => printing(`p12\n${report}`)))[0];

describe('on macOS', () => {
  it.each(['codex', 'codex-aarch64-apple-darwin'])('%s is found under a path with a space', async (name) => {
    const program = `/Users/me/Library/Application Support/fnm/${name}`;
    const [found] = await listed(row(`${program} exec Fix it`), printing(`  501 ${program}\n`));
    expect(found).toMatchObject({ pid: 501, parent: 1, group: 501, name, startedAt: Date.parse('2026-06-04T02:00Z') });
    expect(isClientProcess(found, codex)).toBe(true);
  });

  it.each([
    ['a row cannot be read', `${row('codex')}  502     1   502 jeu.  4 juin 02:00:00 2026 pi\n`, printing('501 codex')],
    ['the names cannot be had', row('codex'), printing('', 1)],
  ])('there is no list when %s', async (_, rows, programs) => {
    expect(await listed(rows, programs)).toEqual([]);
  });

  it('a runtime whose command line is withheld may be a client', async () => {
    const [found] = await listed(row('(node)'), printing('501 (node)'));
    expect([isClientProcess(found, pi), mayBeClient(found, pi)]).toEqual([false, true]);
  });

  it.each([
    [String.raw`/Users/me/caf\xc3\xa9 \xe5\xba\x97`, '/Users/me/café 店'],
    [String.raw`/Users/me/a\tb`, null],
  ])('the folder that lsof prints as %s is %s', async (printed, cwd) => {
    expect(await inspected(`fcwd\nn${printed}\nf7\nn/a.jsonl\n`)).toMatchObject({ cwd, openFiles: ['/a.jsonl'] });
  });

  it('a process of which lsof shows no file may hold any', async () => {
    expect((await inspected('fcwd\nn/shop\n')).openFiles).toBeNull();
  });

  it('variables are read from after the command line, whose own words are none', async () => {
    const commandLine = 'claude -p Set DEBUG=1';
    const run = async () => printing(`  12 ${commandLine} HOME=/Users/Ann Lee KEY=a=b\n  13 claude\n`);
    const processes = [
      { pid: 12, commandLine },
      { pid: 13, commandLine: 'claude' },
    ];
    expect([...(await darwin.listVariables(processes, run))]).toEqual([[12, { HOME: '/Users/Ann Lee', KEY: 'a=b' }]]);
  });
});

it.runIf(process.platform === 'linux')('on Linux, a process whose files cannot be opened is not dead', async () => {
  const { readFileSync } = fs;
  const spy = vi.spyOn(fs, 'readFileSync').mockImplementation((file, ...rest) => {
    if (file === `/proc/${process.pid}/stat`) throw Object.assign(new Error('too many open files'), { code: 'EMFILE' });
    return readFileSync(file, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  expect([linux.pidExists(process.pid), await linux.listProcesses()]).toEqual([true, []]);
});
