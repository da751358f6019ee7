import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { ago, Home, until } from '../support/home.ts';
import * as record from '../support/records.ts';
import { launch } from './app.ts';

// `.ci/run` makes these.
const { INSTALLED_COMMANDS, PACKAGED_APP } = process.env;

function outage() {
  const home = new Home().configure({ pagers: [{ type: 'command', command: 'phone' }] }).arm();
  home.append('shop', [record.step(ago(10)), record.apiError(ago(9))]);
  return { home, pages: home.program('phone') };
}

describe.runIf(INSTALLED_COMMANDS)('installed outside the checkout', () => {
  it.each(INSTALLED_COMMANDS?.split(':') ?? [''])(
    '%s pages, and installs hooks that name the launcher',
    async (command) => {
      const { home, pages } = outage();
      home.lend('node');
      const run = (...args) => home.spawn(command, args).ended;
      expect([(await run('check')).out, pages().length]).toEqual([expect.stringMatching(/^paged: shop/), 1]);
      expect((await run('hooks', 'install')).code).toBe(0);
      expect(home.read('.claude/settings.json')).toContain(home.path('.claude-watchdog/bin/session-watchdog-hook'));
    },
  );
});

describe.runIf(PACKAGED_APP)('the packaged app', () => {
  it('pages, with its popup and its sound', async () => {
    const { home, pages } = outage();
    const app = await launch(home, { app: path.join(PACKAGED_APP, 'resources/app.asar') });
    const popup = await app.popup();
    await popup.getByText('API overloaded').waitFor();
    await until(() => pages().length === 1 && popup.evaluate('!document.querySelector("audio").paused'));
  });

  it('has a command line and hooks that need no Node', async () => {
    const { home, pages } = outage();
    home.lend('dirname', 'readlink');
    const run = (...args) => home.spawn(path.join(PACKAGED_APP, 'resources/bin/session-watchdog'), args).ended;
    expect([(await run('check')).out, pages().length]).toEqual([expect.stringMatching(/^paged: shop/), 1]);

    expect((await run('hooks', 'install')).out).toContain('The agent skill is installed');
    const [{ command }] = JSON.parse(home.read('.claude/settings.json')).hooks.Stop[0].hooks;
    await home.spawn('/bin/sh', ['-c', command], { input: '{"session_id":"s","hook_event_name":"Stop"}' }).ended;
    expect(fs.readdirSync(home.path('.claude-watchdog/spool'))).toEqual(['s.Stop.json']);
  });
});
