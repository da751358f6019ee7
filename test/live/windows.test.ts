import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { leaveMessage } from '../../main/storage/hook-files.ts';
import { IS_WINDOWS, until } from '../support/home.ts';
import { liveHome } from './client.ts';
import { calls, mockApi, says } from './mock-api.ts';

const SESSION = '0f0e0d0c-0b0a-4908-8706-050403020100';
const readsCart = () => [calls('Read', { file_path: 'cart.js' })];

function headless(home, folder, ...args) {
  home.write(`${folder}/cart.js`, 'total = 0');
  return home.spawn(process.env.CLAUDE_TEST_BIN, ['-p', ...args], { cwd: home.path(folder), input: '' });
}

describe.runIf(IS_WINDOWS)('with the real client for Windows', () => {
  it('the hooks deliver a note without Git Bash', async () => {
    const api = await mockApi((_, index) => (index === 0 ? readsCart() : [says('Done.')]));
    const home = liveHome(api);
    await home.cli('hooks', 'install');
    leaveMessage(home.places.home, SESSION, 'note', 'Mind the tax.');
    const ended = await headless(home, 'shop', 'Fix the cart', '--session-id', SESSION).ended;
    expect(ended).toMatchObject({ code: 0, out: expect.stringContaining('Done.') });
    expect(api.asked.at(-1)).toContain('Mind the tax.');
    expect(fs.readdirSync(home.path('.claude-watchdog/spool'))).toContain(`${SESSION}.Stop.json`);
  });

  it.each(['alive', 'dead'])('a crash outlasts its registry file, if the client was last seen %s', async (seen) => {
    const api = await mockApi((text, index) =>
      text.includes('What day is it') ? [says('Friday.')] : index === 0 ? readsCart() : new Promise(() => {}),
    );
    const home = liveHome(api, { graceMinutes: 0, repageMinutes: 0.001 });
    const crashing = headless(home, 'shop', 'Fix the cart', '--session-id', SESSION);
    const entry = home.path(`.claude/sessions/${crashing.pid}.json`);
    await until(() => home.read(home.transcriptPath(SESSION, home.project)).includes('total = 0'), 120_000);
    if (seen === 'alive') await home.cli('check');
    crashing.kill('SIGKILL');
    await crashing.ended;
    if (seen === 'dead') await home.cli('check');
    expect(fs.existsSync(entry)).toBe(true);

    // In the same folder and so soon, it would be the next session of a loop.
    await headless(home, 'blog', 'What day is it?').ended;
    expect(fs.existsSync(entry)).toBe(false);
    await home.cli('check');
    const page = { reason: expect.stringContaining('Claude died mid-turn') };
    expect(home.messages('page')).toMatchObject(seen === 'dead' ? [page, page] : [page]);
  });
});
