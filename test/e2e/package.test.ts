import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import which from 'which';
import { Home, ROOT } from '../support/home.ts';

const { ELECTRON_OVERRIDE_DIST_PATH: electron } = process.env;

/** Runs `npm run package` in a copy of the project that has no git remote, with tools that need no download. */
function pack(home, ...args) {
  for (const name of ['package.json', 'build', 'assets', 'dist']) {
    fs.cpSync(path.join(ROOT, name), home.path('clone', name), { recursive: true });
  }
  fs.symlinkSync(path.join(ROOT, 'node_modules'), home.path('clone/node_modules'));
  const version = fs.readFileSync(path.join(electron, 'version'), 'utf8');
  const options = [`-c.electronDist=${electron}`, `-c.electronVersion=${version}`, '-c.compression=store'];
  const env = {
    PATH: process.env.PATH,
    ELECTRON_BUILDER_7ZIP_PATH: which.sync('7za'),
    CUSTOM_FPM_PATH: home.path('bin/fpm'),
    NO_UPDATE_NOTIFIER: '1',
    npm_config_update_notifier: 'false',
  };
  const command = ['run', '--ignore-scripts', 'package', '--', ...args, ...options];
  return home.spawn('npm', command, { cwd: home.path('clone'), env }).ended;
}

describe.runIf(electron)('npm run package', () => {
  it('builds what it can in a plain clone, and says what it left out', async () => {
    const home = new Home();
    const { code, out } = await pack(home);
    expect(out).toMatch(/Built the unpacked app\.\nBuilt the tar\.gz\.\nLeft out the deb: .*homepage.*\n.*npm pkg set/);
    expect(code).toBe(0);
    const archive = fs.readdirSync(home.path('clone/release')).find((name) => name.endsWith('.tar.gz'));
    const listing = execFileSync('tar', ['xzvf', home.path('clone/release', archive)], { cwd: home.root }).toString();
    expect(listing).not.toContain(' ');
    home.lend('dirname', 'readlink');
    const [command] = /^.*\/resources\/bin\/session-watchdog$/m.exec(listing);
    expect((await home.spawn(home.path(command), ['status']).ended).out).toContain('Not armed');
  });

  it('fails when a package that was asked for by name cannot be built', async () => {
    const { code, out } = await pack(new Home(), '--linux', 'deb');
    expect([code, out]).toEqual([1, expect.stringContaining('homepage')]);
  });

  it.each(['-mwl', '--win --linux deb'])('refuses %s, which would put a space in the path of the deb', async (args) => {
    const { code, err } = await pack(new Home(), ...args.split(' '));
    expect([code, err]).toEqual([1, expect.stringContaining('Build for Linux in a run of its own')]);
  });

  it("gives fpm a deb with all of Electron's libraries, under a path without a space", async () => {
    const home = new Home();
    const copyEntry = `fs.copyFileSync(args.at(-1).split('=')[0], ${JSON.stringify(home.path('entry.desktop'))})`;
    const calls = home.program('fpm', copyEntry);
    const { code, out } = await pack(home, '--linux', 'deb', '-c.extraMetadata.homepage=http://127.0.0.1/');
    expect(code, out).toBe(0);
    const [{ args }] = calls();
    const depends = args.filter((_, index) => args[index - 1] === '-d');
    expect(depends).toEqual(expect.arrayContaining(['libgbm1', 'libasound2t64 | libasound2', 'libgtk-3-0', 'libnss3']));
    const folder = args.find((arg) => arg.includes('linux-unpacked/=')).split('=')[1];
    expect(folder).toBe('/opt/session-watchdog');
    expect(home.read('clone/build/packaging/session-watchdog')).toContain(`${folder}/resources`);
    expect(home.read('entry.desktop')).toContain(`Name=Session Watchdog\nExec=${folder}/session-watchdog-app`);
  });
});
