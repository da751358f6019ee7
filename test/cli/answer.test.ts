import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { ago, Home, ROOT, until } from '../support/home.ts';
import * as record from '../support/records.ts';

const BASH = { tool_name: 'Bash', tool_input: { command: 'rm -r build', description: 'Tidy up' } };
const QUESTION = {
  tool_name: 'AskUserQuestion',
  tool_input: { questions: [{ question: 'Which database?', options: [{ label: 'SQLite' }] }] },
};

const held = (home) => fs.readdirSync(home.path('.claude-watchdog/requests'));
const decisionOf = async (hook) => JSON.parse((await hook.ended).out).hookSpecificOutput.decision;

function startHook(home, fields, env = {}) {
  const about = { session_id: 'shop', transcript_path: home.transcriptPath('shop') };
  const input = JSON.stringify({ ...about, hook_event_name: 'PermissionRequest', ...fields });
  return home.spawn(process.execPath, [path.join(ROOT, 'dist/hook.cjs'), 'answer'], { input, env });
}

async function atDialog(fields, settings = {}) {
  const home = new Home().configure(settings);
  home.append('shop', [record.prompt(ago(2)), record.call(ago(1), 'call', fields.tool_input, fields.tool_name)]);
  const pid = home.register('shop', { status: 'waiting', waitingFor: 'permission prompt', statusUpdatedAt: ago(1) });
  fs.mkdirSync(home.path('.claude-watchdog/requests'));
  const hook = startHook(home, fields, { CLAUDE_PID: String(pid) });
  await until(() => held(home).some((name) => name.endsWith('.json')));
  return { home, hook, pid };
}

describe('answer', () => {
  it('gives its text to a question as text, through a running watchdog', async () => {
    const { home, hook } = await atDialog(QUESTION);
    await home.watch();
    const text = '"}} $(reboot) `id`\nSQLite';
    expect(await home.cli('answer', 'sh', text)).toMatchObject({ code: 0 });
    expect(await decisionOf(hook)).toEqual({
      behavior: 'allow',
      updatedInput: { ...QUESTION.tool_input, answers: { 'Which database?': text } },
    });
    expect([held(home), JSON.stringify([home.log(), home.state()]).includes('reboot')]).toEqual([[], false]);
  });

  it('is refused under an agent, and the dialog can still be denied', async () => {
    const { home, hook } = await atDialog(BASH, { mayAllow: true });
    const byAgent = await home.start(['answer', 'shop', '--allow'], { env: { CLAUDECODE: '1' } }).ended;
    expect(byAgent).toMatchObject({ code: 1, err: expect.stringContaining('under an agent') });
    expect(await home.cli('answer', 'shop', '--deny', 'Keep it.')).toMatchObject({ code: 0 });
    expect(await decisionOf(hook)).toEqual({ behavior: 'deny', message: 'Keep it.' });
    expect(home.events('answer').map(({ status }) => status)).toEqual(['refused', 'given']);
  });

  it('exits 1 when nothing can take it', async () => {
    const { home, hook } = await atDialog(BASH);
    hook.kill('SIGKILL');
    await hook.ended;
    expect(await home.cli('answer', 'shop', '--deny')).toMatchObject({
      code: 1,
      err: expect.stringContaining('no hook holds its dialog'),
    });
    expect(held(home)).toEqual([]);
  });
});

describe('the hook that waits for an answer', () => {
  it('leaves without a word when the dialog is answered in the terminal', async () => {
    const { home, hook, pid } = await atDialog(BASH);
    home.register('shop', { pid, status: 'busy', statusUpdatedAt: Date.now() });
    expect([await hook.ended, held(home)]).toEqual([{ code: 0, out: '', err: '' }, []]);
  });

  it.each([
    ['a subagent', { agent_id: 'a' }, {}],
    ['claude -p', {}, { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' }],
  ])('does not hold up %s', async (_, fields, env) => {
    expect(await startHook(new Home(), { ...BASH, ...fields }, env).ended).toEqual({ code: 0, out: '', err: '' });
  });

  it('is added to settings that lack it, which count as installed meanwhile', async () => {
    const home = new Home();
    await home.cli('hooks', 'install');
    const whole = JSON.parse(home.read('.claude/settings.json'));
    const released = structuredClone(whole);
    released.hooks.PermissionRequest[0].hooks.pop();
    home.write('.claude/settings.json', released);
    expect(await home.json('hooks', 'status')).toMatchObject({ installed: true, answers: false });
    expect(await home.json('hooks', 'install')).toMatchObject({ installed: true, answers: true });
    expect(JSON.parse(home.read('.claude/settings.json'))).toEqual(whole);
  });
});
