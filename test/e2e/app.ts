import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { _electron } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { pause, ROOT, until } from '../support/home.ts';

const require = createRequire(import.meta.url);
const SHOTS = path.join(ROOT, 'test-results');

export const xdotool = (...args) => execFileSync('xdotool', args.map(String), { encoding: 'utf8' }).trim();

export function desktopEnvironment(home) {
  const { DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS, ELECTRON_OVERRIDE_DIST_PATH } = process.env;
  return {
    ...home.env,
    DISPLAY,
    XAUTHORITY,
    DBUS_SESSION_BUS_ADDRESS,
    ELECTRON_OVERRIDE_DIST_PATH,
    LANG: 'en_GB.UTF-8',
  };
}

export const electronArgs = (app = ROOT) => [...(process.getuid() === 0 ? ['--no-sandbox'] : []), app];

export function shotPath(name) {
  fs.mkdirSync(SHOTS, { recursive: true });
  return path.join(SHOTS, `${name}.png`);
}

/** The real app, on an X desktop whose first tray icon is at (16, 16). */
export async function launch(home, { args = [], preferences = { welcomed: true }, app: appPath } = {}) {
  if (preferences) home.write('.claude-watchdog/desktop/preferences.json', preferences);
  const electron = await _electron.launch({
    executablePath: require('electron'),
    args: [...electronArgs(appPath), ...args],
    env: desktopEnvironment(home),
    colorScheme: null,
  });
  const child = electron.process();
  const exited = new Promise((resolve) => child.once('exit', resolve));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  const find = (name) => electron.windows().find((page) => !page.isClosed() && page.url().endsWith(`${name}.html`));
  return {
    electron,
    child,
    exited,
    find,
    window: () => until(() => find('index')),
    popup: () => until(() => find('popup')),
  };
}

/** Opens the tray's menu with the pointer, and returns where it is. */
export function openTrayMenu() {
  const menus = () => {
    const ids = xdotool('search', '--onlyvisible', '--maxdepth', 1, '--name', '').split('\n');
    const boxes = ids.map((id) =>
      Object.fromEntries(
        xdotool('getwindowgeometry', '--shell', id)
          .split('\n')
          .map((line) => line.split('=')),
      ),
    );
    return boxes.find(({ X, Y, WIDTH, HEIGHT }) => X < 40 && Y < 40 && WIDTH < 700 && HEIGHT > 80);
  };
  return until(async () => {
    xdotool('mousemove', 16, 16, 'click', 3);
    await pause(700);
    return menus();
  });
}

/** Clicks the item that stands just above "Open Session Watchdog": Arm tonight, or Disarm. */
export async function clickArmOrDisarm() {
  const { X, Y, HEIGHT } = await openTrayMenu();
  xdotool('mousemove', Number(X) + 60, Number(Y) + Number(HEIGHT) - 68);
  await pause(200);
  xdotool('click', 1);
}

export function screenshotDesktop(name, crop) {
  execFileSync('import', ['-window', 'root', ...(crop ? ['-crop', crop, '+repage'] : []), shotPath(name)]);
}

export async function expectAccessible(page) {
  await page.evaluate(fs.readFileSync(require.resolve('axe-core'), 'utf8'));
  const { violations } = await page.evaluate('axe.run()');
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
}
