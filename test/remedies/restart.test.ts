import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { ago, Home, IS_WINDOWS, until } from '../support/home.ts';
import * as record from '../support/records.ts';

const ID = 'c0ffee-1234';
const WAITS = 'setInterval(() => {}, 1e6)';

/** A check has seen these clients at work, and they have been killed since. */
async function afterKill({ ids = [ID], script = '' } = {}) {
  const home = new Home().configure({ graceMinutes: 0.001, stallMinutes: 600, pagers: [] }).arm(60, { restart: true });
  home.calls = home.program('claude', `fs.appendFileSync('started', Date.now() + ' '); ${script}`);
  const clients = ids.map((id) => {
    const cwd = path.dirname(home.write(`${id}/.keep`, ''));
    const client = home.spawn(process.execPath, [home.write('cli.js', WAITS), '--model', 'opus']);
    home.append(id, [record.prompt(ago(2)), record.call(ago(1), 'hangs')], cwd);
    home.register(id, { pid: client.pid, cwd });
    return client;
  });
  await home.cli('check');
  await Promise.all(clients.map((client) => client.kill('SIGKILL') && once(client, 'exit')));
  home.outcomes = async () => {
    await home.cli('check');
    return home.events('restart').map(({ text }) => text.replace(`${ID}: `, ''));
  };
  return home;
}

describe.skipIf(IS_WINDOWS)('a restart', () => {
  it('runs the client in its own folder with its flags and a prompt, a few seconds after the one before', async () => {
    const home = await afterKill({ ids: [ID, 'other'] });
    expect(await home.outcomes()).toHaveLength(2);
    expect(home.calls().find(({ args }) => args.includes(ID)).args).toEqual([
      ...['--resume', ID, '--bg', '--model', 'opus', '--'],
      expect.stringContaining('approves nothing'),
    ]);
    expect(Math.abs(home.read(`${ID}/started`) - home.read('other/started'))).toBeGreaterThan(2000);
  });

  it('says so when the client refuses', async () => {
    const home = await afterKill({ script: 'process.exit(3)' });
    expect(await home.outcomes()).toEqual(['was not restarted: claude exited with 3']);
  });

  it('is not made beside a client that is only starting', async () => {
    const home = await afterKill();
    const starting = home.write('claude-code/cli.js', `console.log('up'); ${WAITS}`);
    const client = home.spawn(process.execPath, [starting, '--resume', ID]);
    await until(() => client.out);
    expect([await home.outcomes(), home.calls()]).toEqual([['was not restarted: a client of it is running'], []]);
  });

  it('takes no program from the watched folder, by the PATH or by a link', async () => {
    const home = await afterKill();
    fs.renameSync(home.path('bin/claude'), home.path(ID, 'claude'));
    fs.symlinkSync(home.path(ID, 'claude'), home.path('bin/claude'));
    home.env.PATH = ['.', home.path(ID), home.env.PATH].join(path.delimiter);
    expect([await home.outcomes(), home.calls()]).toEqual([[expect.stringContaining('not on the PATH')], []]);
  });
});
