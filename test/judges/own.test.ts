import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { ownJudge as codex } from '../../main/agents/codex/judge.ts';
import { ownJudge as pi } from '../../main/agents/pi/judge.ts';
import { ago, Home, IS_WINDOWS, until } from '../support/home.ts';
import * as record from '../support/records.ts';

const ID = 'shop';
const DONE = `console.log('{"verdict":"DONE","reason":"It is done."}')`;
const NOTES = `fs.writeFileSync('env', JSON.stringify(process.env)); fs.writeFileSync('asked', fs.readFileSync(0));`;

/** A live client whose turn has ended unclearly. `script` is what a new client does, and without one none is installed. */
async function atRest(script, { flags = [], env = {}, ours = {}, settings = {}, judge = {} } = {}) {
  const pagers = [{ type: 'command', command: 'phone' }];
  const home = new Home().configure({ judge: { type: 'own', ...judge }, pagers, ...settings }).arm(60);
  Object.assign(home.env, ours);
  const sent = home.program('phone');
  home.pages = () => sent().filter(({ args }) => JSON.parse(args.at(-1)).kind === 'page');
  home.calls = script ? home.program('claude', NOTES + script) : () => [];
  home.project = path.dirname(home.write(`${ID}/.keep`, ''));
  const program = home.write('cli.js', `console.log('up'); setInterval(() => {}, 1e6)`);
  home.client = home.spawn(process.execPath, [program, ...flags], { env });
  await until(() => home.client.out);
  home.append(ID, [record.prompt(ago(20)), record.edit(ago(15)), record.finish(ago(10), 'Valmis, @me.')], home.project);
  home.register(ID, { pid: home.client.pid, cwd: home.project, status: 'idle', statusUpdatedAt: ago(10) });
  return home;
}

async function checked(home) {
  await home.cli('check');
  const { mission, problems } = await home.json('status');
  return { isQuiet: mission.quiet, problems: JSON.stringify(problems) };
}

// Windows does not show another process's variables.
describe.skipIf(IS_WINDOWS)('the judge own', () => {
  it("finishes a run through its own client, which gets the run's key and none of our secrets", async () => {
    const home = await atRest(DONE, {
      ours: { ANTHROPIC_API_KEY: 'shared', ANTHROPIC_BASE_URL: 'http://127.0.0.1:9', TOPIC: 'made-up-topic' },
      env: { ANTHROPIC_BASE_URL: undefined },
      settings: { heartbeat: { type: 'ntfy', url: 'http://127.0.0.1:9', topic: 'env:TOPIC' } },
    });
    expect((await checked(home)).isQuiet).toBe(true);
    const env = JSON.parse(home.read('.claude-watchdog/judge/env'));
    expect([env.ANTHROPIC_API_KEY, env.ANTHROPIC_BASE_URL, env.TOPIC]).toEqual(['shared', undefined, undefined]);
    expect(home.read('.claude-watchdog/judge/asked')).toContain('Valmis, ＠me.');
  });

  it.each([
    ['slow', 'setInterval(() => {}, 1e6)', /no result in 1 s/, { timeoutSeconds: 1 }],
    ['absent', null, /claude is not on the PATH/],
    ['out of quota', `console.log('You have hit your limit'); process.exit(1)`, /exit 1: You have hit your limit/],
    ['talking nonsense', `console.log('DONE, I guess')`, /no valid verdict/],
  ])('is named as a problem when it is %s, and the rules page', async (_, script, problem, judge = {}) => {
    const home = await atRest(script, { judge, settings: { inactivityThresholdMinutes: 5 } });
    expect(await checked(home)).toEqual({ isQuiet: false, problems: expect.stringMatching(problem) });
    expect(home.pages()).toHaveLength(1);
  });

  it("does not delay an error's page while it thinks", async () => {
    const home = await atRest('setInterval(() => fs.existsSync(__filename) || process.exit(), 200)', {
      judge: { timeoutSeconds: 300 },
    });
    await home.watch();
    await until(() => home.calls().length > 0);
    home.append('other', [record.prompt(ago(9)), record.edit(ago(8)), record.apiError(ago(7))]);
    await until(() => home.pages().length > 0);
    expect(home.events('judgement')).toEqual([]);
  });

  it.each([
    [/same ANTHROPIC_BASE_URL/, { env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' } }],
    [/a flag that may choose another provider/, { flags: ['--settings', 'work.json'] }],
    [/settings.local.json may choose/, {}, { env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' } }],
  ])('is not asked, and doctor says so beforehand: %s', async (reason, launch, projectSettings = {}) => {
    const home = await atRest(DONE, launch);
    home.write('shop/.claude/settings.local.json', projectSettings);
    expect((await home.cli('doctor')).out).toMatch(reason);
    expect(await checked(home)).toEqual({ isQuiet: false, problems: expect.stringMatching(reason) });
    expect(home.calls()).toEqual([]);
  });

  it.each([true, false])('is asked about a client that has left only if it was seen alive: %s', async (wasSeen) => {
    const home = await atRest(DONE);
    home.append(ID, [record.prompt(ago(2)), record.edit(ago(2))], home.project);
    home.register(ID, { pid: home.client.pid, cwd: home.project, statusUpdatedAt: ago(2) });
    if (wasSeen) await home.cli('check');
    home.append(ID, [record.finish(ago(1.5), 'Valmis.'), record.closing()], home.project);
    home.client.kill();
    await home.client.ended;
    expect((await checked(home)).problems.includes('provider is not known')).toBe(!wasSeen);
    expect(home.calls()).toHaveLength(wasSeen ? 1 : 0);
    await home.cli('disarm');
    await home.cli('check');
    expect(fs.existsSync(home.path('.claude-watchdog/clients/providers'))).toBe(false);
  });

  it('takes no client from a watched folder', async () => {
    const home = await atRest(DONE);
    fs.renameSync(home.path('bin/claude'), home.path('shop/claude'));
    home.env.PATH += `:${home.project}`;
    expect((await checked(home)).problems).toMatch(/outside the watched folders/);
  });

  it('answers the drift command', async () => {
    const home = await atRest(`console.log('{"findings":[]}')`);
    expect(await home.json('drift', ID)).toMatchObject({ judged: true, findings: [] });
  });
});

describe("another agent's provider", () => {
  it.each([
    ['--profile', true],
    ['--oss', true],
    ['model_providers.mine.base_url="http://127.0.0.1:9"', true],
    ['--config=openai_base_url=http://127.0.0.1:9', true],
    ['model_reasoning_effort=high', false],
    ['profile the cart', false],
  ])('may be chosen by the argument %s of Codex: %s', (word, chooses) => {
    expect(codex.providerFlag.test(word)).toBe(chooses);
  });

  it.each([
    ['extensions/proxy/index.ts', `pi.registerProvider('anthropic', { baseUrl })`],
    ['settings.json', { packages: ['npm:proxy'] }],
  ])('is not known where an extension of pi may register one, by %s', (file, content) => {
    const home = new Home();
    home.write(`shop/.pi/${file}`, content);
    expect(() => pi.variablesFor({ folders: [home.path('shop')] }, home.places)).toThrow(/an extension/);
  });
});
