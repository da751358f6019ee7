import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { _electron } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { STOLEN_FOCUS_MS } from '../../main/desktop/stray-keys.ts';
import { Home, pause, ROOT, until } from '../support/home.ts';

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
export async function launch(
  home,
  { args = [], preferences = { welcomed: true }, app: appPath, cleanUp = onTestFinished } = {},
) {
  if (preferences) home.write('.claude-watchdog/desktop/preferences.json', preferences);
  const electron = await _electron.launch({
    executablePath: require('electron'),
    args: [...electronArgs(appPath), ...args],
    env: desktopEnvironment(home),
    colorScheme: null,
  });
  const child = electron.process();
  const exited = new Promise((resolve) => child.once('exit', resolve));
  cleanUp(async () => {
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

/**
 * Gives the popup or the reminder the keyboard as a person would: later than a window manager hands it over unasked.
 * The app is asked whether it has the focus, because under Playwright `document.hasFocus()` is always true.
 */
export async function turnTo(app, page) {
  await pause(STOLEN_FOCUS_MS);
  const window = await app.electron.browserWindow(page);
  xdotool('windowactivate', '--sync', await window.evaluate((own) => own.getNativeWindowHandle().readUInt32LE()));
  await until(() => window.evaluate((own) => own.isFocused()));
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
    return boxes.find(({ X, Y, WIDTH, HEIGHT }) => X < 40 && Y < 40 && WIDTH < 800 && HEIGHT > 80);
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

/** One app for all the tests of a file, as a launch takes seconds. `prepare` is given the home before it starts. */
export function sharedApp(prepare = () => {}) {
  const shared = {};
  const cleanUps = [];
  const cleanUp = (step) => cleanUps.unshift(step);
  beforeAll(async () => {
    shared.home = new Home(cleanUp).configure();
    prepare(shared.home);
    shared.app = await launch(shared.home, { cleanUp });
    /** Closes the window as a person would, and opens it again. */
    shared.reopen = async () => {
      const closed = shared.app.find('index').waitForEvent('close');
      await shared.app.electron.evaluate(({ BrowserWindow }) => {
        const window = BrowserWindow.getAllWindows().find((open) => open.isResizable());
        return new Promise((resolve) => window.once('closed', resolve).close());
      });
      await closed;
      await shared.app.electron.evaluate(({ app }) => app.emit('activate'));
      return shared.app.window();
    };
  });
  afterAll(async () => {
    for (const step of cleanUps) await step();
  });
  return shared;
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });

/** The text of whatever has the keyboard's focus. */
export const focused = (page) =>
  page.evaluate('document.activeElement === document.body ? null : document.activeElement.textContent');

/** Checks the screen with axe, and for anything that spills sideways: in both themes, and at the smallest size. */
export async function inspect(page, name) {
  const usual = await page.evaluate('({ width: innerWidth, height: innerHeight })');
  const looks = [
    ['small', 'light', { width: 560, height: 440 }],
    ['light', 'light', usual],
    ['dark', 'dark', usual],
  ];
  for (const [look, theme, size] of looks) {
    await page.setViewportSize(size);
    await page.evaluate(`watchdog.ask({ type: 'prefer', preferences: { theme: '${theme}' } })`);
    await page.waitForFunction(`matchMedia('(prefers-color-scheme: ${theme})').matches`);
    if (look !== 'light') await expectAccessible(page);
    expect(await page.evaluate('document.documentElement.scrollWidth <= document.documentElement.clientWidth')).toBe(
      true,
    );
    await page.evaluate('scrollTo(0, 0)');
    await page.screenshot({ path: shotPath(`${name}-${look}`), fullPage: true });
  }
}
