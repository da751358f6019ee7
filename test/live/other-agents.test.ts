import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { platform } from '../../main/system/platform/current.ts';
import { until } from '../support/home.ts';
import { launchClient } from '../support/launching.ts';
import { SECONDS } from './client.ts';
import { CLIENTS, homeFor, startInTerminal } from './other-clients.ts';
import { calls, OUTAGE, responsesApi, says } from './responses-api.ts';

const NUDGE = { enabled: true, message: 'Carry on, please.' };

describe.each(['codex', 'pi'])('with the real %s', (agent) => {
  const { runs, headless, readOnly } = CLIENTS[agent];

  it('an outage pages, a nudge ends it, and the stopped turn is answered', async () => {
    const api = await responsesApi((text, index) => {
      if (index === 0) return runs('echo 1 failing');
      if (!text.includes(NUDGE.message)) return OUTAGE;
      return text.includes('3 passing') ? says('The total is fixed, and all 3 tests pass.') : runs('echo 3 passing');
    });
    const home = homeFor(agent, api);
    await home.cli('hooks', 'install');
    await home.watch();
    await startInTerminal(home, agent);
    expect((await until(() => home.pages()[0], 60_000)).reason).toMatch(/API server error/);

    home.configure({ ...JSON.parse(home.read(home.places.config)), nudge: NUDGE });
    await until(() => home.events('recovered').length > 0, 60_000);
    expect(home.events('nudge')[0].text).toMatch(/^shop: nudged/);
    await until(async () => (await home.json('status')).sessions[0].state === 'idle');
    expect((await home.json('status')).sessions).toMatchObject([{ agent, cwd: home.project }]);

    expect(await home.cli('answer', 'shop', '--', '--now the receipt')).toMatchObject({ code: 0 });
    await until(() => api.asked.at(-1).includes('--now the receipt'));
  });

  it('a hung command is killed, and the model is told why', async () => {
    const api = await responsesApi((text, index) => {
      const [, running] = /session ID (\d+)/.exec(text) ?? [];
      if (index === 0) return runs('sleep 300');
      return running && !/exited with code/.test(text)
        ? calls('write_stdin', { session_id: Number(running), yield_time_ms: 5000 })
        : says('I will take another way.');
    });
    const stuckTools = { enabled: true, firstCheckMinutes: 2 * SECONDS, intervalMinutes: SECONDS, agreeChecks: 1 };
    const home = homeFor(agent, api, { stuckTools, judge: { type: 'command', command: 'judge' } });
    home.program('judge', `console.log('{"state":"stuck","confidence":1,"service":0,"reason":"It prints nothing."}')`);
    await home.cli('hooks', 'install');
    await home.watch();
    await startInTerminal(home, agent);
    await until(() => api.asked.at(-1)?.includes('Session Watchdog stopped your command `sleep 300`'), 60_000);
    expect(api.asked.at(-1)).toMatch(/exited with code 143/);
  });

  it('a headless run that a signal cuts off pages as a crash', async () => {
    const api = await responsesApi((_, index) => (index === 0 ? runs('echo begun > begun') : new Promise(() => {})));
    const home = homeFor(agent, api);
    await home.cli('hooks', 'install');
    const client = home.spawn(home.path('bin', agent), headless('Fix the cart'), { cwd: home.project, input: '' });
    await until(() => api.asked.length > 1, 60_000);
    expect((await home.json('status')).sessions).toMatchObject([{ agent, state: 'working' }]);
    client.kill('SIGTERM');
    await home.watch();
    expect((await until(() => home.pages()[0])).reason).toMatch(/died mid-turn/);
  });

  it('a client that is killed in mid-turn is restarted, with no more rights than it had', async () => {
    const api = await responsesApi((_, index) => {
      if (index === 0) return runs('echo 3 passing');
      if (index === 1) return new Promise(() => {});
      return index === 2 ? runs('echo done > report') : says('The total is right now.');
    });
    const home = homeFor(agent, api, { restart: { enabled: true }, graceMinutes: 15 * SECONDS });
    await home.cli('hooks', 'install');
    await home.watch();
    const args = [...headless('Fix the cart').slice(0, -1), ...readOnly, 'Fix the cart'];
    const client = await launchClient(home, [home.path('bin', agent), ...args], { cwd: home.project });
    await until(() => api.asked.length > 1 && home.read('.claude-watchdog/state.json').includes('"launch"'), 60_000);
    await client.kill();
    await until(() => api.asked.length > 3 && home.events('restart').length > 0, 60_000);
    expect([home.events('restart'), home.pages(), home.read('shop/report')]).toMatchObject([
      [{ text: 'shop: restarted' }],
      [],
      '',
    ]);
    expect((await home.json('status')).sessions).toHaveLength(1);
  });
});

it("the real Codex's approval dialog pages, gets no nudge, and is then denied and allowed", async () => {
  const asking = { sandbox_permissions: 'require_escalated', justification: 'May I remove this file?' };
  const api = await responsesApi((_, index) =>
    index < 2 ? CLIENTS.codex.runs(['rm cart.js', "rm 'old cart.js'"][index], asking) : says('Removed.'),
  );
  const home = homeFor('codex', api, { nudge: NUDGE, mayAllow: true });
  home.write('.codex/config.toml', home.read('.codex/config.toml').replace('danger-full-access', 'read-only'));
  for (const name of ['cart.js', 'old cart.js']) home.write(`shop/${name}`, 'keep me');
  await home.watch();
  await startInTerminal(home, 'codex');
  expect((await until(() => home.pages()[0], 60_000)).reason).toMatch(/waiting for permission/);
  expect([api.asked.length, home.events('nudge')]).toEqual([1, []]);

  expect(await home.cli('answer', 'shop', 'Remove the old one.', '--deny')).toMatchObject({ code: 0 });
  expect(await until(() => api.asked[1])).toContain('Remove the old one.');
  await until(() => home.events('fault').length > 1);
  const { id } = (await home.json('status')).runs[0].request;
  expect(await home.cli('answer', 'shop', '--allow', '--request', id)).toMatchObject({ code: 0 });
  await until(() => api.asked.length > 2);
  expect([home.read('shop/cart.js'), home.read('shop/old cart.js')]).toEqual(['keep me', '']);
});

it("the real Codex's dialog for a patch pages, and can be denied but not allowed", async () => {
  const input = 'text(await tools.apply_patch("*** Begin Patch\\n*** Add File: cart.js\\n+total()\\n*** End Patch"))';
  const patch = { type: 'custom_tool_call', call_id: 'patch', status: 'completed', name: 'exec', input };
  const api = await responsesApi((_, index) => (index === 0 ? patch : says('I will leave it.')));
  const home = homeFor('codex', api, { mayAllow: true });
  // Only a model that Codex knows is given the tool.
  const model = 'gpt-6.3-astra';
  const config = home.read('.codex/config.toml').replace('danger-full-access', 'read-only');
  home.write('.codex/config.toml', config.replace(/^model = .*/, `model = "${model}"`));
  await home.watch();
  await startInTerminal(home, 'codex', model);
  expect((await until(() => home.pages()[0], 90_000)).reason).toMatch(/waiting for permission/);
  const { id } = (await home.json('status')).runs[0].request;
  expect(await home.cli('answer', 'shop', '--allow', '--request', id)).toMatchObject({ code: 1 });
  expect(await home.cli('answer', 'shop', '--deny')).toMatchObject({ code: 0 });
  await until(() => api.asked[1]);
  expect(home.read('shop/cart.js')).toBe('');
});

it.each([
  ['a person quits has exited', (keys) => keys('/quit'), 'exited'],
  ['a signal ends has crashed', (_, pid) => process.kill(pid, 'SIGTERM'), 'crashed'],
])('the real pi in mid-turn that %s', async (_, end, state) => {
  const api = await responsesApi(() => new Promise(() => {}));
  const home = homeFor('pi', api);
  await home.cli('hooks', 'install');
  const { type } = await startInTerminal(home, 'pi');
  await until(() => api.asked.length > 0, 60_000);
  const [registration] = fs.readdirSync(home.path('.claude-watchdog/clients/pi'));
  const { pid } = JSON.parse(home.read(`.claude-watchdog/clients/pi/${registration}`));
  await end(type, pid);
  await until(() => !platform.pidExists(pid));
  expect((await home.json('status')).sessions).toMatchObject([{ state }]);
});

it("the real Codex's question is answered", async () => {
  const options = ['Yes', 'No'].map((label) => ({ label, description: label }));
  const questions = [{ id: 'tax', header: 'Tax', question: 'Should the total include tax?', options }];
  const api = await responsesApi((_, index) =>
    index === 0 ? calls('request_user_input', { questions }) : says('Fine.'),
  );
  const home = homeFor('codex', api);
  home.write(
    '.codex/config.toml',
    home.read('.codex/config.toml').replace('apps = false', 'apps = false, default_mode_request_user_input = true'),
  );
  await home.watch();
  await startInTerminal(home, 'codex');
  await until(() => home.pages()[0], 60_000);
  expect(await home.cli('answer', 'shop', 'Only in the EU.')).toMatchObject({ code: 0 });
  expect(await until(() => api.asked[1])).toContain('Only in the EU.');
});
