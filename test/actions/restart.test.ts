import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import which from 'which';
import { ago, Home, IS_WINDOWS, until } from '../support/home.ts';
import { launchClient } from '../support/launching.ts';
import * as record from '../support/records.ts';

const ID = 'c0ffee-1234';
const WAITS = 'setInterval(() => {}, 1e6)';

/** A check has seen these clients at work, and they have been killed since. `under` is a command that runs each. */
async function afterKill({ ids = [ID], script = '', settings = {}, under = [], ...launch } = {}) {
  const home = new Home().configure({ graceMinutes: 0.001, stallMinutes: 600, pagers: [], ...settings });
  home.arm(60, { restart: true });
  const notes = `fs.appendFileSync('started', Date.now() + ' '); fs.writeFileSync('env', JSON.stringify(process.env));`;
  home.calls = home.program('claude', notes + script);
  const clients = [];
  for (const id of ids) {
    const cwd = path.dirname(home.write(`${id}/.keep`, ''));
    const program = home.write(`${id}/cli.js`, `console.log('up'); ${WAITS}`);
    const client = await launchClient(home, [...under, process.execPath, program, '--model', 'opus'], launch);
    await until(() => client.script.out.includes('up'));
    home.append(id, [record.prompt(ago(2)), record.call(ago(1), 'hangs')], cwd);
    home.register(id, { pid: client.pid, cwd });
    clients.push(client);
  }
  await home.cli('check');
  await Promise.all(clients.map((client) => client.kill()));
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

  it('is left to a script that lives on', async () => {
    const home = await afterKill({ afterwards: 'read -r line' });
    expect([await home.outcomes(), home.calls()]).toEqual([[expect.stringContaining('left to the script')], []]);
  });

  it.runIf(process.platform === 'linux').each([
    ['setpriv', '--no-new-privs'],
    ['prlimit', '--cpu=600'],
  ])('is not made outside what %s %s set', async (program, flag) => {
    const home = await afterKill({ under: [which.sync(program), flag] });
    expect([await home.outcomes(), home.calls()]).toEqual([[expect.stringContaining('in a sandbox')], []]);
  });

  it.each([
    ['ANTHROPIC_BASE_URL', {}, {}],
    ['ANTHROPIC_API_KEY', {}, { ANTHROPIC_API_KEY: 'another' }],
    ['AWS_PROFILE', { CLAUDE_CODE_USE_BEDROCK: '1' }, { CLAUDE_CODE_USE_BEDROCK: '1' }],
  ])('is not made without the same %s, whose value is not stored', async (name, theirs, ours) => {
    const home = await afterKill({ env: { [name]: 'in-house', ...theirs } });
    Object.assign(home.env, ours);
    expect([await home.outcomes(), home.calls()]).toEqual([[expect.stringContaining(`the same ${name}`)], []]);
    expect(JSON.stringify([home.state(), home.log()])).not.toContain('in-house');
  });

  it('gets no variable that the old client lacked, and none that holds a secret of ours', async () => {
    const env = { ANTHROPIC_BASE_URL: 'in-house', EDITOR: 'vi', HOOK_URL: 'http://127.0.0.1:1/secret' };
    const settings = { pagers: [{ type: 'webhook', url: 'env:HOOK_URL' }] };
    const home = await afterKill({ env: { ...env, TEAM_KEY: 'theirs' }, settings });
    Object.assign(home.env, env, { ANTHROPIC_API_KEY: 'ours', TEAM_KEY: 'ours' });
    expect(await home.outcomes()).toEqual(['restarted']);
    const given = JSON.parse(home.read(`${ID}/env`));
    expect([...Object.keys(env), 'ANTHROPIC_API_KEY', 'TEAM_KEY'].filter((name) => name in given)).toEqual([
      'ANTHROPIC_BASE_URL',
      'EDITOR',
    ]);
  });

  it('is not made from the flags alone, which were all that release 0.2 kept', async () => {
    const home = await afterKill();
    const state = home.state();
    state.mission.remedies[ID].started.launch = { flags: ['--model', 'opus'] };
    home.write('.claude-watchdog/state.json', state);
    expect([await home.outcomes(), home.calls()]).toEqual([[expect.stringMatching(/variables .* were not seen/)], []]);
  });

  it('takes no program from the watched folder, by the PATH or by a link', async () => {
    const home = await afterKill();
    fs.renameSync(home.path('bin/claude'), home.path(ID, 'claude'));
    fs.symlinkSync(home.path(ID, 'claude'), home.path('bin/claude'));
    home.env.PATH = ['.', home.path(ID), home.env.PATH].join(path.delimiter);
    expect([await home.outcomes(), home.calls()]).toEqual([[expect.stringContaining('not on the PATH')], []]);
  });
});
