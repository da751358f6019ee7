import fs from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { stopItem } from '../../main/actions/stop-item.ts';
import { claude } from '../../main/agents/claude/agent.ts';
import { runsCommand } from '../../main/agents/claude/shell.ts';
import { listOrEmpty } from '../../main/system/files.ts';
import { platform } from '../../main/system/platform/current.ts';
import { pidExists } from '../../main/system/processes.ts';
import { ago, Home, until } from '../support/home.ts';
import * as record from '../support/records.ts';

const shellFor = (quoted) => `true && eval ${quoted} < /dev/null && pwd -P >| /tmp/cwd`;

it.each([
  ['./migrate.sh', './migrate.sh', true],
  [`'echo '"'"'a b'"'"' && eval make'`, "echo 'a b' && eval make", true],
  [`'echo '"'"'a b'"'"' && eval make'`, 'make', false],
  ["'make test'", 'make', false],
  ['make test', 'make test', false],
  [String.raw`'grep a\\b '"'"'c'"'"`, String.raw`grep a\\b 'c'`, true],
  [String.raw`"echo 'a' \"\$b\""`, `echo 'a' "$b"`, true],
  ["'cd x && pwd -P >| f'", 'cd x && pwd -P >| f', true],
])('the shell of %s runs %s: %s', (quoted, command, expected) => {
  expect(runsCommand(`/bin/bash -c ${shellFor(quoted)}`, command)).toBe(expected);
});

describe('a stop that did not happen is not told to the session', () => {
  async function stop(tool) {
    const home = new Home();
    const shell = { pid: 8, parent: 7, group: null, commandLine: shellFor('make'), startToken: '1', startedAt: ago(9) };
    vi.spyOn(platform, 'listProcesses').mockResolvedValue([shell]);
    const endTree = vi.spyOn(platform, 'endTree').mockRejectedValue(new Error('taskkill failed'));
    onTestFinished(() => vi.restoreAllMocks());
    const client = { pid: 7, liveness: 'alive' };
    const target = { session: { id: 's', client }, freshClient: () => client, agent: claude };
    const order = { how: 'kill', item: { tool, command: 'make', startedAt: ago(9) }, state: 'stuck', reason: 'Hung.' };
    const error = await stopItem(home.root, target, order).catch(({ message }) => message);
    return { error, tries: endTree.mock.calls.length, messages: listOrEmpty(home.path('outbox')) };
  }

  it('when the system refuses', async () => {
    expect(await stop('Bash')).toEqual({ error: 'taskkill failed', tries: 1, messages: [] });
  });

  it('for a PowerShell call, even beside a Bash call of the same words', async () => {
    const error = "a PowerShell call's process cannot be identified";
    expect(await stop('PowerShell')).toEqual({ error, tries: 0, messages: [] });
  });
});

// Wine's PowerShell lists no processes, and Windows has no sh.
describe.skipIf(process.platform === 'win32')('killing a stuck command', () => {
  /** A stand-in client with these children, each of which ignores SIGTERM and has a child of its own. */
  async function stuck(children, calls = ['job'], minutesAgo = 0.5) {
    const judge = { type: 'command', command: 'judge' };
    const home = new Home().configure({ judge, stuckTools: { enabled: true, agreeChecks: 1 } }).arm();
    home.program(
      'judge',
      `console.log('{"state":"stuck","confidence":1,"service":0,"reason":"Hung.","pid":1,"command":"hang other"}')`,
    );
    const started = home.program(
      'hang',
      `process.on('SIGTERM', () => {}); setInterval(() => fs.existsSync(${JSON.stringify(home.root)}) || process.exit(), 100)`,
    );
    const spawns = children.map(
      ({ name, detached = true }) =>
        `require('child_process').spawn('sh', ['-c', ${JSON.stringify(shellFor(`'hang ${name}'`))}], { detached: ${detached}, stdio: 'ignore' });`,
    );
    const client = home.spawn(process.execPath, ['-e', `${spawns.join('')} setInterval(() => {}, 1e6)`]);
    await until(() => started().length === children.length);
    home.register('s', { pid: client.pid, startedAt: ago(10) });
    home.append('s', [
      record.prompt(ago(minutesAgo)),
      calls.map((name) => record.call(ago(minutesAgo), name, { command: `hang ${name}` })),
    ]);
    home.configure({ judge, stuckTools: { enabled: true, agreeChecks: 1, firstCheckMinutes: 0 } });
    await home.cli('check');
    const alive = started()
      .filter(({ pid }) => pidExists(pid))
      .map(({ args }) => args[0]);
    return {
      alive: alive.sort(),
      said: home.events('stuck')[0]?.text,
      messages: fs.readdirSync(home.path('.claude-watchdog')).includes('outbox')
        ? fs.readdirSync(home.path('.claude-watchdog/outbox')).length
        : 0,
      isClientAlive: pidExists(client.pid),
    };
  }

  it('ends that process group alone, whatever else the judge names', async () => {
    expect(await stuck([{ name: 'job' }, { name: 'other' }])).toEqual({
      alive: ['other'],
      said: expect.stringContaining('was stopped. Hung.'),
      messages: 1,
      isClientAlive: true,
    });
  });

  it('kills neither of two commands whose output cannot be told apart', async () => {
    expect((await stuck([{ name: 'job' }, { name: 'other' }], ['job', 'other'])).alive).toEqual(['job', 'other']);
  });

  it.runIf(process.platform === 'linux')('spares a process that is newer than the call', async () => {
    expect(await stuck([{ name: 'job' }], ['job'], 5)).toMatchObject({
      alive: ['job'],
      said: expect.stringContaining('began later'),
    });
  });

  it.each([
    ['no process matches it', [{ name: 'other' }]],
    ['no process matches it', [{ name: 'job', detached: false }]],
    ['several processes match it', [{ name: 'job' }, { name: 'job' }]],
  ])('only warns when %s (%#)', async (why, children) => {
    expect(await stuck(children)).toEqual({
      alive: children.map(({ name }) => name),
      said: expect.stringContaining(why),
      messages: 0,
      isClientAlive: true,
    });
  });
});
