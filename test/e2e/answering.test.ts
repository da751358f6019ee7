import path from 'node:path';
import { expect, it } from 'vitest';
import { ago, Home, pause, ROOT, until } from '../support/home.ts';
import * as record from '../support/records.ts';
import { TOKEN, telegramServer } from '../support/services.ts';
import { button, expectAccessible, inspect, launch, shotPath, xdotool } from './app.ts';

/** Returns the hook that holds its dialog. */
function askToRun(home, session_id, command) {
  home.append(session_id, [record.step(ago(10)), record.call(ago(9), 'call', { command })]);
  home.register(session_id, { status: 'waiting', waitingFor: 'permission prompt', statusUpdatedAt: ago(9) });
  const input = JSON.stringify({
    session_id,
    hook_event_name: 'PermissionRequest',
    tool_name: 'Bash',
    tool_input: { command },
  });
  return home.spawn(process.execPath, [path.join(ROOT, 'dist/hook.cjs'), 'answer', '--may-allow'], { input });
}

it('the popup allows a command only once all of it was shown, and by no stray key', async () => {
  const home = new Home().configure({ mayAllow: true }).arm();
  const hook = askToRun(home, 'shop', `echo '<b>tidy</b>'${'\n'.repeat(40)}rm -r build`);
  const app = await launch(home, { args: ['--hidden'] });
  const popup = await app.popup();
  await popup.getByText('scroll to its end').waitFor();
  xdotool('key', 'Return', 'space', 'y', '1', 'Tab', 'Tab', 'Return', 'Tab', 'space');
  await pause(1000);
  expect([home.events('answer'), await button(popup, 'Allow').isDisabled()]).toEqual([[], true]);
  await expectAccessible(popup);
  await popup.screenshot({ path: shotPath('popup-permission') });

  await popup.getByText('<b>tidy</b>').evaluate((words) => words.scrollTo(0, words.scrollHeight));
  await button(popup, 'Allow').click({ noWaitAfter: true });
  expect(JSON.parse((await hook.ended).out).hookSpecificOutput.decision).toEqual({ behavior: 'allow' });
  await until(() => !app.find('popup'));
});

it('the window shows what each run needs, says why an answer failed, and pairs a phone', async () => {
  const telegram = await telegramServer();
  const home = new Home().configure({ pagers: [{ type: 'telegram', token: TOKEN, url: telegram.url }] }).arm();
  const hook = askToRun(home, 'shop', 'git push --force origin main');
  home.append('blog', [record.step(ago(10)), record.finish(ago(9), "The drafts are in.\n\nNext I'll fix the feed.")]);
  home.register('blog', { status: 'idle', statusUpdatedAt: ago(9) });
  home.append('docs', [record.step(ago(10)), record.call(ago(9), 'cut'), record.closing()]);
  const app = await launch(home);
  const [window, popup] = [await app.window(), await app.popup()];
  await popup.locator('pre').waitFor();
  await popup.screenshot({ path: shotPath('popup-three-runs') });
  await button(window, 'Acknowledge all').click();

  await button(window.locator('.answer-box'), 'Copy').click();
  await button(window, 'Copied').waitFor();
  expect(await app.electron.evaluate(({ clipboard }) => clipboard.readText())).toBe(
    'cd /work/docs && claude --resume docs',
  );
  await button(window, 'Continue').click();
  await window
    .getByText(/did nothing: .*tmux/)
    .first()
    .waitFor();
  await inspect(window, 'answering');
  expect(await button(window, 'Allow').count()).toBe(0);
  await window.getByPlaceholder('Why not').fill('Not to main.');
  await button(window, 'Deny').click();
  expect(JSON.parse((await hook.ended).out).hookSpecificOutput.decision.message).toBe('Not to main.');

  // A run that has said nothing has no box to show while its answer is under way.
  home.append('site', [record.prompt(Date.now()), record.apiError(Date.now())]);
  const site = window.locator('.faults li', { hasText: 'site: API overloaded' });
  await button(site, 'Continue').click();
  await site.getByText(/did nothing: .*tmux/).waitFor();

  await button(window, 'Settings').click();
  await button(window, 'Pair my phone').click();
  const message = await window.getByText(/^\/start /).textContent();
  await inspect(window, 'pairing');
  telegram.type(message);
  await window.getByText('Paired with Ann').waitFor();
  expect(JSON.parse(home.read(home.places.config)).pagers[0].chatId).toBe('42');
});
