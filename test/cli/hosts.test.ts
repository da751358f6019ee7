import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readStops } from '../../main/storage/control-files.ts';
import { spool } from '../../main/storage/hook-files.ts';
import { ago, Home, IS_WINDOWS } from '../support/home.ts';
import { commandTo } from '../support/other-machine.ts';
import * as record from '../support/records.ts';

const hostsIn = (home) => JSON.parse(home.read(home.places.config)).hosts;
const noteOn = (box) => JSON.parse(box.read('.claude-watchdog/probe/watcher.json'));
const hooksOn = (box, file = '.claude/settings.json') => box.read(file).includes('session-watchdog-hook');
const asAgent = (home, ...args) => home.start(args, { env: { CLAUDE_CODE_CHILD_SESSION: '1' } }).ended;

function withBox(settings = {}) {
  const box = new Home();
  const command = commandTo(box);
  return { box, command, home: new Home().configure({ hosts: [{ name: 'box', command }], ...settings }) };
}

describe.skipIf(IS_WINDOWS)('hosts add', () => {
  it('says what it found, saves, and shows the host in the list and the status', async () => {
    const [home, box] = [new Home(), new Home()];
    home.write(home.places.config, '{\n  // mine\n  "graceMinutes": 4\n}\n');
    box.append('shop', [record.step(ago(1))]);
    const { code, out } = await home.cli('hosts', 'add', 'box', '--', ...commandTo(box));
    expect([code, out]).toEqual([0, expect.stringMatching(/with Claude.*hooks install --host box/s)]);
    expect(home.read(home.places.config)).toContain('// mine');
    expect((await home.json('hosts', 'list')).hosts).toMatchObject([
      { name: 'box', state: 'up', agents: ['Claude'], hooks: false, status: 'ok' },
    ]);
    expect((await home.json('status')).hosts).toEqual([{ name: 'box', state: 'up', trouble: null }]);
  });

  it.each([
    [['dev@box'], "host's name must be"],
    [['c'], 'read as a drive'],
    [['box', '--ssh=-oProxyCommand=x'], "host's ssh must be"],
    [['box', '--node', 'node;id'], "host's node must be"],
    [['box', '--ssh', 'box', '--', 'env'], 'not both'],
  ])('refuses %j before it connects', async (args, words) => {
    const home = new Home().configure();
    const calls = home.program('ssh');
    const { code, err } = await home.cli('hosts', 'add', ...args);
    expect([code, err, calls(), hostsIn(home)]).toEqual([1, expect.stringContaining(words), [], undefined]);
  });

  it('names the trouble and its cure, and saves nothing', async () => {
    const home = new Home().configure();
    home.program('ssh', 'console.error("dev@box: Permission denied (publickey)."); process.exit(255)');
    const { code, err } = await home.cli('hosts', 'add', 'box');
    expect([code, err, hostsIn(home)]).toEqual([1, expect.stringMatching(/wants a password.*ssh-copy-id/), undefined]);
  });

  it('refuses a name that is taken, a host that it has, and this machine', async () => {
    const { home, command } = withBox();
    const refusal = async (name, prefix) => (await home.cli('hosts', 'add', name, '--', ...prefix)).err;
    expect(await refusal('Box', commandTo(new Home()))).toContain('already a host called box');
    expect(await refusal('twin', command)).toContain('the same as box');
    expect(await refusal('self', commandTo(home))).toContain('this very machine');
    expect([hostsIn(home).length, fs.readdirSync(home.path('.claude-watchdog/hosts'))]).toEqual([1, ['box.json']]);
  });

  it('tells two machines with one pid domain and home folder apart by their names', async () => {
    const { home, box, command } = withBox();
    box.program('hostname', 'console.log(process.env.CLONE ?? "first")');
    expect((await home.cli('hosts', 'add', 'clone', '--', ...command, 'CLONE=second')).code).toBe(0);
  });

  it('asks the login shell for Node, and takes only a plain path', async () => {
    const [home, box] = [new Home().configure(), new Home()];
    const command = commandTo(box, { hasNode: false, env: { SHELL: box.path('bin/login-shell') } });
    box.program('login-shell', 'console.log("/bin/true;/bin/node")');
    expect((await home.cli('hosts', 'add', 'box', '--', ...command)).err).toMatch(/it has no Node.*Install Node/);

    const node = box.path('tmp/node');
    fs.symlinkSync(process.execPath, node);
    box.program('login-shell', `console.log(${JSON.stringify(`Welcome\n${node}\nlogout`)})`);
    expect((await home.cli('hosts', 'add', 'box', '--', ...command)).code).toBe(0);
    expect(hostsIn(home)).toEqual([{ name: 'box', command, node }]);
  });

  it('is for the owner, as is removing', async () => {
    const { home } = withBox();
    for (const args of [
      ['add', 'other'],
      ['remove', 'box'],
    ])
      expect(await asAgent(home, 'hosts', ...args)).toMatchObject({ code: 1, err: expect.stringContaining('owner') });
    expect(hostsIn(home)).toHaveLength(1);
  });
});

describe.skipIf(IS_WINDOWS)('hosts remove', () => {
  it("withdraws the mission, mayAllow and the hooks, also a project's", async () => {
    const { home, box } = withBox({ mayAllow: true });
    box.write('shop/README', '');
    box.append('shop', [record.step(ago(1))], box.path('shop'));
    box.append('gone', [record.step(ago(1))]);
    for (const more of [[], ['--project', 'shop']]) await home.cli('hooks', 'install', '--host', 'box', ...more);
    await home.arm().cli('check');
    const installed = () => [hooksOn(box), hooksOn(box, 'shop/.claude/settings.local.json')];
    expect([noteOn(box), installed()]).toEqual([{ missionEndsAt: expect.any(Number), mayAllow: true }, [true, true]]);

    expect((await home.cli('hosts', 'remove', 'box')).out).toContain('Removed the hooks on box');
    expect([noteOn(box), installed()]).toEqual([{ missionEndsAt: null, mayAllow: false }, [false, false]]);
    expect(hostsIn(home)).toEqual([]);
  });

  async function withStoppedRun() {
    const { home, box, command } = withBox();
    box.append('shop', [record.step(ago(0.2)), record.call(ago(0.1), 'call')]);
    box.register('shop', { status: 'busy' });
    spool(box.places.home, 'shop', { event: 'PostToolUse', at: ago(0.2) });
    await home.arm(1).cli('stop', 'shop');
    expect(readStops(box.places.home).size).toBe(1);
    return { home, box, command };
  }

  it.each([
    ['hosts', 'remove', 'box'],
    ['config', 'unset', 'hosts.0'],
  ])('releases the runs that are stopped there: %s %s %s', async (...args) => {
    const { home, box, command } = await withStoppedRun();
    const { code, out } = await home.cli(...args);
    expect([readStops(box.places.home).size, code, out]).toEqual([0, 0, expect.stringContaining('Released')]);
    // A run that passed for stopped would page nobody.
    home.configure({ hosts: [{ name: 'box', command }] });
    expect((await home.json('status')).runs).toMatchObject([{ stoppedUtc: null }]);
  });

  it('says what stays stopped on a host that is away, and how to release it', async () => {
    const { home } = await withStoppedRun();
    home.configure({ hosts: [{ name: 'box' }] });
    home.program('ssh', 'console.error("ssh: connect to host box: No route to host"); process.exit(255)');
    const { code, out } = await home.cli('hosts', 'remove', 'box');
    expect([code, out]).toEqual([0, expect.stringMatching(/session shop stays stopped on box.*delete .*stops/s)]);
  });

  it('leaves the hooks to a watchdog that runs there', async () => {
    const { home, box } = withBox();
    await box.cli('hooks', 'install');
    await box.watch();
    expect((await home.cli('hosts', 'remove', 'box')).out).toContain('Left the hooks');
    expect(hooksOn(box)).toBe(true);
  });

  it('lists and removes hosts that are away or written wrongly', async () => {
    const home = new Home().configure({ hosts: [{ name: 'bad', ssh: '-v' }, { name: 'off' }, { ssh: 'nameless' }] });
    home.program('ssh', 'console.error("ssh: connect to host off: No route to host"); process.exit(255)');
    expect((await home.json('hosts', 'list')).hosts).toMatchObject([
      { name: 'bad', state: 'invalid', text: expect.stringContaining('hosts[0].ssh must be') },
      { name: 'off', state: 'lost', via: 'ssh off', fix: expect.stringContaining('Check that it is on') },
      { name: 'hosts[2]', state: 'invalid' },
    ]);
    for (const name of ['hosts[2]', 'bad']) await home.cli('hosts', 'remove', name);
    expect(await home.cli('hosts', 'remove', 'off')).toMatchObject({ code: 0, out: expect.stringContaining('stay') });
    expect([hostsIn(home), (await home.cli('hosts', 'remove', 'off')).code]).toEqual([[], 1]);
  });
});

describe.skipIf(IS_WINDOWS)('hooks --host', () => {
  it('installs there and not here, and says where the launcher is', async () => {
    const { home, box } = withBox();
    const { out } = await home.cli('hooks', 'install', '--host', 'box');
    expect(out).toContain(`export PATH='${box.path('.claude-watchdog/bin')}'`);
    expect([hooksOn(box), hooksOn(home)]).toEqual([true, false]);
    const { launcher } = await home.json('hooks', 'status', '--host', 'box');
    expect((await box.script(launcher, ['done']).ended).out).toContain('Nothing is armed');
    expect(await home.json('hooks', 'uninstall', '--host', 'box')).toMatchObject({ installed: false });
    expect((await home.cli('hooks', 'install', '--host', '')).code).toBe(1);
  });

  it('gets the right to allow when the owner switches it on, and never from an agent', async () => {
    const { home } = withBox({ mayAllow: true });
    const allows = async () => (await home.json('hooks', 'status', '--host', 'box')).allows;
    expect((await asAgent(home, 'hooks', 'install', '--host', 'box')).out).toContain('no right to allow');
    expect(await allows()).toBe(false);
    await home.cli('config', 'set', 'hosts.1', '{"name": "off"}');
    expect((await home.cli('config', 'set', 'mayAllow', 'true')).err).toContain('hooks install --host off');
    expect(await allows()).toBe(true);
  });

  // Elsewhere it would reach the real launchd.
  it.runIf(process.platform === 'linux')('is taken back by uninstall', async () => {
    const { home, box } = withBox();
    await home.cli('hooks', 'install', '--host', 'box');
    expect((await home.cli('uninstall')).out).toContain('Removed the hooks on box');
    expect([hooksOn(box), hostsIn(home).length]).toEqual([false, 1]);
  });
});
