import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { pause, until } from '../support/home.ts';
import { liveHome, SECONDS, startClient } from './client.ts';
import * as messages from './mock-api.ts';
import { CLIENTS, homeFor, startInTerminal } from './other-clients.ts';
import * as responses from './responses-api.ts';

const GO_ON = 'Carry on, please.';
const PATIENCE = 40_000;

/** `script(text)` gives a command to run, or nothing to end the turn. */
async function withClient(agent, script, settings) {
  const all = { graceMinutes: 60 * SECONDS, ...settings };
  if (agent === 'claude') {
    const api = await messages.mockApi(async (text) => {
      const command = await script(text);
      return [command ? messages.runs(command) : messages.says('WATCHDOG: DONE')];
    });
    const home = liveHome(api, all);
    // It must be continued without its terminal.
    fs.rmSync(home.path('bin/claude'));
    const launcher = `#!/bin/sh\nunset TMUX TMUX_PANE\nexec '${process.env.CLAUDE_TEST_BIN}' "$@"\n`;
    fs.chmodSync(home.write('bin/claude', launcher), 0o755);
    return { api, home, start: () => startClient(home), headless: ['-p', 'Ticket'] };
  }
  const api = await responses.responsesApi(async (text) => {
    const command = await script(text);
    return command ? CLIENTS[agent].runs(command) : responses.says('WATCHDOG: DONE');
  });
  const home = homeFor(agent, api, all);
  return { api, home, start: () => startInTerminal(home, agent), headless: CLIENTS[agent].headless('Ticket') };
}

const runIn = async (home) => (await home.json('status')).runs[0];
const rolloutIn = (home) =>
  fs
    .readdirSync(home.path('.codex/sessions'), { recursive: true })
    .flatMap((file) => (file.endsWith('.jsonl') ? home.read(`.codex/sessions/${file}`) : []))
    .join();

describe.each(['claude', 'codex', 'pi'])('with the real %s', (agent) => {
  it('a briefing arrives, and a run whose calls all fail is stopped and then continued', async () => {
    let serial = 0;
    const script = (text) => (text.includes(GO_ON) ? null : `sleep 0.3; echo ${'x'.repeat(++serial)}; exit 1`);
    const { api, home, start } = await withClient(agent, script, {
      nudge: { enabled: true, message: GO_ON },
      graceMinutes: 10 * SECONDS,
    });
    await home.cli('hooks', 'install');
    await home.watch();
    await start();
    await until(() => api.asked.at(-1)?.includes('[Session Watchdog]'), PATIENCE);
    expect(api.asked.at(-1).match(/The owner may be away/g)).toHaveLength(1);

    expect(await home.cli('stop', 'shop')).toMatchObject({ code: 0, out: expect.stringContaining('answer shop') });
    await until(async () => (await runIn(home)).state === 'idle', PATIENCE);
    expect([(await runIn(home)).role, api.asked.at(-1).includes(GO_ON)]).toEqual(['stopped', false]);

    expect(await home.cli('answer', 'shop')).toMatchObject({ code: 0, err: '' });
    await until(async () => (await runIn(home)).ending === 'finished', PATIENCE);
    expect(home.events('page')).toEqual([]);
  });

  it('a loop is stopped in mid-round, held without spinning, and then continued', async () => {
    let serial = 0;
    let isContinued = false;
    const script = () => (isContinued ? null : `sleep 0.3; echo ${'x'.repeat(++serial)}`);
    const { api, home, headless } = await withClient(agent, script, { graceMinutes: 8 * SECONDS });
    await home.cli('hooks', 'install');
    await home.watch();
    const loop = `for round in 1 2; do ${agent} ${headless.join(' ')} </dev/null; echo $round >> rounds; done`;
    home.start(['run', '--', 'bash', '-c', loop], { cwd: home.project, input: '' });
    await until(async () => api.asked.length > 1 && (await runIn(home))?.agent === agent, PATIENCE);

    expect(await home.cli('stop', (await runIn(home)).sessionId)).toMatchObject({ code: 0, err: '' });
    // Codex's script is suspended. The others' start the next round, which waits.
    await until(
      () => (agent === 'codex' ? rolloutIn(home).includes('turn_aborted') : home.read('shop/rounds')),
      PATIENCE,
    );
    const asked = api.asked.length;
    await pause(10_000);
    const { runs, faults } = await home.json('status');
    expect([api.asked.length, runs, faults]).toMatchObject([asked, [{ role: 'stopped' }], []]);

    isContinued = true;
    expect(await home.cli('answer', runs[0].sessionId)).toMatchObject({ code: 0, err: '' });
    await until(() => home.read('shop/rounds').includes('2'), PATIENCE);
    expect([api.asked.length, home.read('shop/rounds')]).toEqual([asked + 1, '1\n2\n']);
  });
});
