import fs from 'node:fs';
import net from 'node:net';
import { describe, expect, it } from 'vitest';
import { downloadElectron } from '../../../main/cli/electron/download.ts';
import { installWithoutBinary, mirror, RELEASE } from '../../support/electron-package.ts';
import { Home, until } from '../../support/home.ts';

const HALF = RELEASE.length / 2;
const sendAll = (response) => response.end(RELEASE);
const sendHalf = (response, then) =>
  response.writeHead(200, { 'content-length': RELEASE.length }).write(RELEASE.subarray(0, HALF), then);

function startTray(home, url, env = {}) {
  const options = { env: { DISPLAY: 'unused', ELECTRON_MIRROR: url, ...env } };
  return home.spawn(process.execPath, [home.path('app/dist/cli.cjs'), 'tray'], options);
}

describe.runIf(process.platform === 'linux')("Electron's first download", () => {
  it('shows its progress from a slow mirror, starts the app, and is not made again', async () => {
    const home = new Home();
    installWithoutBinary(home);
    const waiting = [];
    const slow = await mirror((response) => {
      sendHalf(response);
      waiting.push(response);
    });
    const first = startTray(home, slow.url);
    await until(() => first.err.includes('Downloading Electron: 0.1 of 0.2 MB'));
    waiting[0].end(RELEASE.subarray(HALF));
    const started = { code: 0, out: expect.stringMatching(/^electron .*\/app\n$/) };
    expect(await first.ended).toMatchObject(started);
    expect(await startTray(home, slow.url).ended).toEqual({ ...started, err: '' });
    expect(slow.asked).toHaveLength(1);
  });

  it.each([
    ['fails', (response) => response.writeHead(503).end(), /Response code 503/],
    ['breaks off', (response) => sendHalf(response, () => response.destroy()), /other side closed|ECONNRESET/],
    ['sends something else', (response) => response.end('<h1>Log in to the hotel network</h1>'), /checksum/],
    ['refuses the connection', null, /ECONNREFUSED 127\.0\.0\.1/],
  ])('names the cause when the mirror %s, and the terminal watches', async (_, answer, cause) => {
    const home = new Home();
    installWithoutBinary(home);
    const { url, close } = await mirror(answer);
    if (!answer) close();
    const tray = startTray(home, url);
    await until(() => tray.out.includes('Watching') && tray.err.includes('this terminal'));
    expect(/^Electron could not be downloaded \((.*)\), so this terminal/m.exec(tray.err)?.[1]).toMatch(cause);
    expect(fs.readdirSync(home.path('tmp')).filter((name) => name.includes('download'))).toEqual([]);
  });

  it('names the cause when it cannot be unpacked', async () => {
    const home = new Home();
    installWithoutBinary(home);
    fs.mkdirSync(home.path('app/node_modules/electron/dist'));
    fs.symlinkSync(home.path('nowhere/path.txt'), home.path('app/node_modules/electron/path.txt'));
    const { url } = await mirror(sendAll);
    const tray = startTray(home, url);
    await until(() => tray.out.includes('Watching') && tray.err.includes('this terminal'));
    expect(tray.err).toMatch(/could not be downloaded \(Error: ENOENT.*path\.txt/);
  });

  it('goes through the proxy that the environment names', async () => {
    const home = new Home();
    installWithoutBinary(home);
    const [origin, proxy] = [await mirror(sendAll), await mirror(sendAll)];
    proxy.server.on('connect', (request, socket) => {
      proxy.asked.push(request.url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      const onward = net.connect(new URL(origin.url).port, '127.0.0.1');
      for (const end of [socket, onward]) end.on('error', () => {});
      socket.pipe(onward).pipe(socket);
    });
    const { out } = await startTray(home, origin.url, { HTTP_PROXY: proxy.url }).ended;
    expect(out).toMatch(/^electron /);
    expect(proxy.asked).toEqual([expect.stringContaining(new URL(origin.url).host)]);
  });

  function trickle(response) {
    const timer = setInterval(() => response.write('.'), 50);
    response.on('close', () => clearInterval(timer));
  }

  it.each([
    ['goes silent', (response) => sendHalf(response), { stallMs: 1000, limitMs: 50_000 }, 'nothing arrived for 1 s'],
    ['never ends', trickle, { stallMs: 50_000, limitMs: 1000 }, 'it took over 1 s'],
  ])('gives up on a mirror that %s', async (_, answer, limits, cause) => {
    const home = new Home();
    const { url } = await mirror(answer);
    const download = { ...installWithoutBinary(home), env: { ...home.env, ELECTRON_MIRROR: url }, tell() {} };
    await expect(downloadElectron(download, { tellEveryMs: 1000, ...limits })).rejects.toThrow(cause);
  });
});
