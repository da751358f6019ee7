import { expect, it } from 'vitest';
import { Home, until } from '../support/home.ts';
import { FAULTY_NAMES, NAMES, twelveRuns } from '../support/twelve-runs.ts';
import {
  button,
  expectAccessible,
  inspect,
  launch,
  openTrayMenu,
  screenshotDesktop,
  shotPath,
  xdotool,
} from './app.ts';

/** The text that a page shows without scrolling, less any that is cut off. */
const textInSight = (page, selector) =>
  page.locator(selector).evaluateAll((elements) =>
    elements
      .filter((element) => {
        const { left, bottom, top } = element.getBoundingClientRect();
        return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(left + 4, y)));
      })
      .map((element) => element.textContent),
  );

/** Each name as far as it can be read. */
const namesShown = (page, selector) =>
  page.locator(`${selector} .run-name`).evaluateAll((names) =>
    names.map(({ children: [head, tail] }) => {
      const share = Math.min(1, (head.clientWidth + 1) / (head.scrollWidth || 1));
      return head.textContent.slice(0, Math.floor(head.textContent.length * share)) + tail.textContent;
    }),
  );

const FAULT_LINES = [
  expect.stringMatching(/^Waiting for permission to run Bash · …refunds-eu-west/),
  expect.stringMatching(/^Stopped at .* with a question · …refunds-eu-north/),
  expect.stringMatching(/^API overloaded since .* · …checkout-us-east, …invoices-v2/),
];

async function openPanel(app) {
  xdotool('mousemove', 16, 16, 'click', 1);
  const panel = await until(() => app.find('panel'));
  const window = await app.electron.browserWindow(panel);
  await until(() => window.evaluate((own) => own.isFocused()));
  return { panel, isShown: () => window.evaluate((own) => own.isVisible()) };
}

it('shows twelve runs with four faults at a glance, in the window, the panel and the menu', async () => {
  // The long grace keeps the popup from covering the others.
  const home = await twelveRuns(new Home().configure({ graceMinutes: 30, whenIdle: 'page-unless-finished' }).arm(90), {
    isInTmux: true,
  });
  const app = await launch(home);
  const page = await app.window();
  await page.getByText('4 need you · 8 working').waitFor();
  await page.locator('.figures', { hasText: '$' }).first().waitFor();
  await inspect(page, 'glance');
  for (const size of [
    { width: 560, height: 440 },
    { width: 880, height: 720 },
  ]) {
    await page.setViewportSize(size);
    expect(await textInSight(page, '.lead, .fault-lines li')).toEqual(['4 need you · 8 working', ...FAULT_LINES]);
    expect(new Set(await namesShown(page, '.runs')).size).toBe(NAMES.length);
  }

  const { panel, isShown } = await openPanel(app);
  await panel.getByText('4 need you · 8 working').waitFor();
  expect(await textInSight(panel, '.fault-lines li')).toEqual(FAULT_LINES);
  expect(await textInSight(panel, '.listed li:has(.run-label)')).toHaveLength(NAMES.length - FAULTY_NAMES.length);
  expect(new Set(await namesShown(panel, 'main')).size).toBe(NAMES.length);
  for (const theme of ['dark', 'light']) {
    await panel.evaluate(`watchdog.ask({ type: 'prefer', preferences: { theme: '${theme}' } })`);
    await panel.waitForFunction(`matchMedia('(prefers-color-scheme: ${theme})').matches`);
    await expectAccessible(panel);
    await panel.screenshot({ path: shotPath(`panel-${theme}`) });
  }
  await button(panel, 'Acknowledge').press('Enter');
  await until(async () => (await panel.getByText('acknowledged').count()) === 3);
  xdotool('key', 'Escape');
  await until(async () => !(await isShown()));

  await openTrayMenu();
  screenshotDesktop('tray', '760x620+0+0');
  xdotool('key', 'Escape');
});

it('fits twelve healthy runs on one screen, opens a card by keyboard, and arms from the panel', async () => {
  const home = await twelveRuns(new Home().configure(), { hasFaults: false });
  const app = await launch(home);
  const page = await app.window();
  const { panel } = await openPanel(app);
  await button(panel, 'Arm').press('Enter');
  await button(panel, 'Disarm').waitFor();

  await page.getByText('12 working').waitFor();
  await page.setViewportSize({ width: 880, height: 720 });
  expect(await textInSight(page, '.run')).toHaveLength(12);
  await page.screenshot({ path: shotPath('twelve-healthy') });

  const card = page.locator('.run', { hasText: 'Render invoices as PDF without a browser' });
  await card.getByText('npm run build').waitFor();
  await card.getByRole('button').press('Enter');
  await card.getByRole('list', { name: 'Last steps' }).waitFor();
  await inspect(page, 'run-card');
  await card.getByRole('button', { name: /^Leave out/ }).press('Enter');
  await card.getByRole('img', { name: 'Not watched' }).waitFor();
  await page.getByText('11 working').waitFor();
});
