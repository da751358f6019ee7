import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import which from 'which';
import { parse } from 'yaml';
import { linkFormerPaths } from '../../build/former-paths.ts';
import { Home, ROOT } from '../support/home.ts';

const FILES = ['session-watchdog-app', 'resources/app.asar', 'resources/bin/session-watchdog'];

describe.runIf(which.sync('dpkg', { nothrow: true }))('the deb', () => {
  it("leads from the paths in version 0.1's launchers to the new app, after a real upgrade", async () => {
    const home = new Home();
    const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
    const run = async (...argv) => {
      const { code, err } = await home.spawn('dpkg', argv, { env }).ended;
      expect(code, err).toBe(0);
    };
    async function install(version, folder) {
      const control = { Package: 'session-watchdog', Version: version, Architecture: 'all' };
      home.write(
        `${version}/DEBIAN/control`,
        Object.entries(control)
          .map(([key, value]) => `${key}: ${value}\n`)
          .join(''),
      );
      fs.chmodSync(home.path(version, 'DEBIAN'), 0o755);
      for (const file of FILES) home.write(path.join(version, folder, file), `${file} ${version}`);
      await run('--build', version);
      await run(`--root=${home.path('root')}`, `--log=${home.path('log')}`, '--force-not-root', '-i', `${version}.deb`);
    }
    home.write('root/var/lib/dpkg/status', '');
    await install('0.1', 'opt/Session Watchdog');

    linkFormerPaths(home.root);
    const { deb } = parse(fs.readFileSync(path.join(ROOT, 'build/electron-builder.yml'), 'utf8'));
    const [from, to] = deb.fpm.at(-1).split('=');
    fs.cpSync(home.path(from), home.path('0.2', to), { recursive: true, verbatimSymlinks: true });
    await install('0.2', 'opt/session-watchdog');
    expect(FILES.map((file) => home.read(`root/opt/Session Watchdog/${file}`))).toEqual(
      FILES.map((file) => `${file} 0.2`),
    );
  });
});
