import { describe, expect, it } from 'vitest';
import { ago, Home, until } from '../support/home.ts';
import * as record from '../support/records.ts';
import { sampleNight } from '../support/sample-night.ts';
import { ntfyServer, TOKEN } from '../support/services.ts';
import { expectAccessible, launch, openTrayMenu, screenshotDesktop, shotPath, xdotool } from './app.ts';

const button = (page, name) => page.getByRole('button', { name, exact: true });
const config = (home) => home.read(home.places.config);

/** Checks the screen with axe, and for anything that spills sideways, in both themes. */
async function inspect(page, name) {
  for (const theme of ['light', 'dark']) {
    await page.evaluate(`watchdog.ask({ type: 'prefer', preferences: { theme: '${theme}' } })`);
    await page.waitForFunction(`matchMedia('(prefers-color-scheme: ${theme})').matches`);
    await expectAccessible(page);
    expect(await page.evaluate('document.documentElement.scrollWidth <= document.documentElement.clientWidth')).toBe(
      true,
    );
    await page.screenshot({ path: shotPath(`${name}-${theme}`), fullPage: true });
  }
}

it('the first run ends with a tested phone alarm', async () => {
  const [home, phone] = [new Home(), await ntfyServer()];
  const shocks = home.program('pavlok');
  home.program('systemctl');
  const app = await launch(home, { preferences: null });
  const page = await app.window();
  await page.getByText(/it will shock you as soon as a page is due/).waitFor();
  await inspect(page, 'welcome-1');

  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.getByLabel('ntfy server').fill(phone.url);
  await button(page, 'Create a private topic').click();
  await page.getByRole('img', { name: /QR code/ }).waitFor();
  expect(await page.locator('code').textContent()).toBe(JSON.parse(config(home)).pagers[0].topic);
  await inspect(page, 'welcome-2');

  await button(page, 'Next').click();
  for (const name of [/^Start at login/, /^Outside check/, /^Heartbeat/]) await page.getByLabel(name).click();
  await until(() => config(home).includes('heartbeat') && home.read('.config/systemd/user/session-watchdog.timer'));
  expect(home.read('.config/autostart/session-watchdog.desktop')).toContain('/bin/start-tray"');
  expect(home.read('.claude-watchdog/bin/start-tray')).toMatch(/export PATH=.*session-watchdog' tray --hidden/s);
  await inspect(page, 'welcome-3');

  await button(page, 'Next').click();
  await button(page, 'Send a test page').click();
  await app.popup();
  await until(() => phone.pages().length > 0);
  await phone.press();
  await page.getByText('Acknowledged from ntfy.').waitFor();
  await inspect(page, 'welcome-4');
  await button(page, 'Finish').click();
  await page.getByRole('heading', { name: 'Not armed' }).waitFor();
  expect([shocks(), app.find('popup')]).toEqual([[], undefined]);
});

describe('Tonight', () => {
  it('arms, follows sessions live, leaves one out, and disarms', async () => {
    const home = new Home();
    const page = await (await launch(home)).window();
    await page.getByText('No pager reaches beyond this computer').waitFor();
    await page.getByText('Folders, spec and nudging').click();
    await inspect(page, 'tonight-empty');

    await page.getByLabel('Name').fill('<b>Board</b>');
    await page.getByLabel(/Watch from now/).check();
    await page.getByLabel('Hours').fill('2');
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: '<b>Board</b>' }).waitFor();
    const { startedUtc, expiresUtc, watchNow } = JSON.parse(home.read(home.markerPath));
    expect([Date.parse(expiresUtc) - Date.parse(startedUtc), watchNow]).toEqual([7_200_000, true]);

    home.append('shop', [record.prompt(Date.now()), record.call(Date.now(), 'a')]);
    await page.getByText('running Bash').waitFor();
    home.append('shop', [record.apiError(Date.now())]);
    await page.getByRole('heading', { name: 'Needs you' }).waitFor();
    await button(page, 'Leave out shop').click();
    await page.getByRole('heading', { name: 'Needs you' }).waitFor({ state: 'detached' });
    await button(page, 'Disarm').click();
    await until(() => home.read(home.markerPath) === '');
  });

  it('shows a usual night', async () => {
    const home = new Home().configure({ pagers: [{ type: 'command', command: 'phone' }] }).arm(95);
    home.program('phone');
    const titled = (aiTitle) => ({ type: 'ai-title', aiTitle });
    home.append('shop', [titled('Fix the cart total'), record.step(ago(3)), record.apiError(ago(2))]);
    home.append('blog', [titled('Migrate to the new image pipeline'), record.call(ago(0), 'a')]);
    home.append('billing-api', [
      titled('Watch the deploy'),
      record.scheduleWakeup(ago(12), ago(-18)),
      record.finish(ago(12)),
    ]);
    const page = await (await launch(home)).window();
    await page.getByText('3 sessions at work').or(page.getByText('2 sessions at work')).waitFor();
    await inspect(page, 'tonight');
    await openTrayMenu();
    screenshotDesktop('tray', '420x290+0+0');
    xdotool('key', 'Escape');
  });

  it('holds 30 sessions and very long names', async () => {
    const long = 'a-very-long-name-'.repeat(12);
    const home = new Home().configure({ graceMinutes: 'soon' }).arm(600, { mission: long });
    const endings = [
      [record.call(ago(1), 'a')],
      record.finish(ago(1)),
      [record.usageLimit(ago(1), ago(-90))],
      [record.apiError(ago(9))],
    ];
    for (let index = 0; index < 30; index++) {
      home.append(
        `s${index}`,
        [{ type: 'ai-title', aiTitle: long }, record.step(ago(10)), endings[index % 4]],
        `/work/${index}-${index % 3 ? long : 'app'}`,
      );
    }
    const app = await launch(home);
    const [page, popup] = [await app.window(), await app.popup()];
    await popup.getByRole('heading').waitFor();
    await popup.screenshot({ path: shotPath('popup-long') });
    await until(async () => (await page.locator('.sessions li').count()) === 30);
    await inspect(page, 'tonight-30');
  });
});

it('Settings edits the same file, shows errors in place, follows outside edits, and never shows a token', async () => {
  const [home, phone] = [new Home(), await ntfyServer({ token: TOKEN })];
  const pager = JSON.stringify({ type: 'ntfy', url: phone.url, topic: 'night', token: TOKEN });
  home.write(home.places.config, `{\n  // mine\n  "GraceMinutes": 4,\n  "_later": true,\n  "pagers": [${pager}]\n}\n`);
  const page = await (await launch(home)).window();
  await button(page, 'Settings').click();
  const grace = page.getByLabel('Minutes a fault may stand');
  const enter = (field, text) => field.fill(text).then(() => field.press('Enter'));

  await enter(grace, 'soon');
  await page.getByText('Must be a number').waitFor();
  expect(config(home)).toContain('"GraceMinutes": 4');
  await enter(grace, '7');
  await until(() => config(home).includes('// mine\n  "GraceMinutes": 7,\n  "_later": true'));

  home.write(home.places.config, config(home).replace('"GraceMinutes": 7', '"GraceMinutes": 9, "stallMinutes": -1'));
  await page.getByText('Must be at least 0').waitFor();
  expect(await grace.inputValue()).toBe('9');

  await button(page, 'Test ntfy').click();
  await page.getByText('ntfy: sent').waitFor();
  expect(
    JSON.stringify(await page.evaluate('Promise.all(["settings", "view"].map((type) => watchdog.ask({ type })))')),
  ).not.toContain(TOKEN);
  await enter(page.getByLabel('Access token', { exact: true }), 'tk_replaced');
  await until(() => config(home).includes('tk_replaced'));

  await page.getByLabel('New pager').selectOption('pavlok-cloud');
  await button(page, 'Add').click();
  await page.getByText('Is missing').waitFor();
  await inspect(page, 'settings');
  await button(page, 'Remove pavlok-cloud').click();
  await until(() => !config(home).includes('pavlok-cloud'));
});

describe('History', () => {
  async function open(night) {
    const home = new Home();
    if (night) home.write('.claude-watchdog/watchdog.log.jsonl', record.lines(night.log));
    const page = await (await launch(home)).window();
    await button(page, 'History').click();
    return page;
  }

  it('says what will come, before the first night', async () => {
    const page = await open(null);
    await page.getByText('No night has been watched yet').waitFor();
    await inspect(page, 'history-empty');
  });

  it('plots a night, on the clock that the user prefers', async () => {
    const page = await open(await sampleNight());
    await page.getByRole('img', { name: /^working 22:00 to 01:50, failed 01:50 to 02:35, working 02:35 to/ }).waitFor();
    const counts = await Promise.all(
      ['.marks .page', '.marks .ack', '.backdrop .gap', '.backdrop .window'].map((part) => page.locator(part).count()),
    );
    expect(counts).toEqual([2, 1, 1, 1]);
    await inspect(page, 'history');
    await page.evaluate(`watchdog.ask({ type: 'prefer', preferences: { clock: '12-hour' } })`);
    await page.getByText(/^You were paged for: shop: API overloaded since 1:50\sAM/).waitFor();
  });

  it('holds 30 sessions and very long names', async () => {
    const page = await open(
      await sampleNight(Array.from({ length: 30 }, (_, index) => `${index}-${'very-long-name-'.repeat(index % 5)}`)),
    );
    await until(async () => (await page.locator('.lanes [role=img]').count()) === 30);
    await inspect(page, 'history-30');
  });
});
