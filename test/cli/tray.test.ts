import { describe, expect, it } from 'vitest';
import { Home, until } from '../support/home.ts';

const WAYLAND = { WAYLAND_DISPLAY: 'wayland-0', XDG_SESSION_TYPE: 'wayland' };

/** Starts the tray with a stand-in for Electron. */
function startTray(env, script = '') {
  const home = new Home();
  const calls = home.program('electron', script);
  const tray = home.start(['tray'], { env: { ELECTRON_OVERRIDE_DIST_PATH: home.path('bin'), ...env } });
  return { tray, calls };
}

describe.runIf(process.platform === 'linux')('starting the tray', () => {
  it.each([
    ['X11', { DISPLAY: ':0' }, 'x11'],
    ['Wayland alone', WAYLAND, 'wayland'],
    ['Wayland with a DISPLAY that leads nowhere', { ...WAYLAND, DISPLAY: ':54321' }, 'wayland'],
  ])('on %s names the display to Electron', async (_, env, display) => {
    const { tray, calls } = startTray(env);
    await tray.ended;
    expect(calls()[0].args).toContain(`--ozone-platform=${display}`);
  });

  it("passes on a crashing app's last words, and blames no sandbox for them", async () => {
    const { tray } = startTray({ DISPLAY: ':0' }, 'console.error("out of memory"); process.exit(3)');
    await until(() => tray.out.includes('Watching') && tray.err.includes('this terminal'));
    expect(tray.err).toBe(
      'out of memory\nThe tray app ended with exit 3, so this terminal is used instead of the tray.\n',
    );
  });

  it('does not hold up a talkative app, or the watch after it, when nobody reads the terminal', async () => {
    const script = 'process.stderr.write("noise\\n".repeat(1e6), () => process.exit(3))';
    const { tray } = startTray({ DISPLAY: ':0' }, script);
    tray.stderr.pause();
    await expect.poll(() => tray.out, { timeout: 30_000 }).toContain('Watching');
  });

  it('watches in the terminal when Electron is not where it was said to be', async () => {
    const { tray } = startTray({ DISPLAY: ':0', ELECTRON_OVERRIDE_DIST_PATH: '/nowhere' });
    await until(() => tray.out.includes('Watching') && tray.err !== '');
    expect(tray.err).toMatch(/^Electron could not be started: .*\/nowhere\/electron/);
  });

  it.each([
    ['warns', WAYLAND, ['warn']],
    ['does not warn', { DISPLAY: ':0' }, []],
  ])('doctor %s that the popup cannot come on top, with %j', async (_, env, statuses) => {
    const { out } = await new Home().start(['doctor', '--json'], { env }).ended;
    const popup = JSON.parse(out).checks.filter(({ id }) => id === 'popup');
    expect(popup.map(({ status }) => status)).toEqual(statuses);
  });
});
