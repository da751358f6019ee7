import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { runsCommand } from '../../main/sessions/claude/shell.ts';
import { pidExists } from '../../main/system/processes.ts';
import { ago, Home, until } from '../support/home.ts';
import * as record from '../support/records.ts';

const shellFor = (quoted) => `true && eval ${quoted} < /dev/null && pwd -P >| /tmp/cwd`;

it.each([
  ['./migrate.sh', './migrate.sh', true],
  [`'echo '"'"'a b'"'"' && eval make'`, "echo 'a b' && eval make", true],
  [`'echo '"'"'a b'"'"' && eval make'`, 'make', false],
  ["'make test'", 'make', false],
  ["'cd x && pwd -P >| f'", 'cd x && pwd -P >| f', true],
])('the shell of %s runs %s: %s', (quoted, command, expected) => {
  expect(runsCommand(`/bin/bash -c ${shellFor(quoted)}`, command)).toBe(expected);
});

describe.skipIf(process.platform === 'win32')('killing a stuck command', () => {
  /** A stand-in client with these children, each of which ignores SIGTERM and has a child of its own. */
  async function stuck(children, calls = ['job']) {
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
    home.register('s', { pid: client.pid, startedAt: ago(process.platform === 'linux' ? 10 : 0.9) });
    home.append('s', [
      record.prompt(ago(0.8)),
      calls.map((name) => record.call(ago(0.8), name, { command: `hang ${name}` })),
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
