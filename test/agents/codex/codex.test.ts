import fs from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { failureOf } from '../../../main/agents/codex/failures.ts';
import { createParser } from '../../../main/agents/codex/records.ts';
import { restart } from '../../../main/agents/codex/restart.ts';
import { toolOutputOf, toolUseOf } from '../../../main/agents/codex/tools.ts';
import { noteText } from '../../../main/core/session/nudge-text.ts';
import { runOfCaller } from '../../../main/engine/caller.ts';
import { AgentSession, checkOnce, snapshotOf, statesIn } from '../../support/agents.ts';
import * as record from '../../support/codex-records.ts';
import { ago, Home, until } from '../../support/home.ts';

/** In a folder that a setting names, where a missing process proves nothing. */
function unseen(header = {}) {
  const home = new Home().configure({ agents: { codex: { folders: '~/share' } } }).arm();
  home.program('pavlok');
  const add = (id, fields) => new AgentSession(home, 'codex', id, { root: 'share', folder: 'shop', header: fields });
  return { home, add, shop: add('shop', header) };
}

describe('failures', () => {
  const AT = Date.UTC(2026, 5, 10, 22);
  it.each([
    ['auth', { http_connection_failed: { http_status_code: 403 } }, 'unexpected status 403'],
    ['server', { response_too_many_failed_attempts: { http_status_code: 502 } }, 'exceeded retry limit'],
    ['network', { response_stream_connection_failed: { http_status_code: null } }, 'error sending request'],
    ['too_long', 'context_window_exceeded', 'Codex ran out of room'],
    ['billing', 'project_spend_limit_exceeded', 'Spend limit reached'],
    ['billing', 'usage_limit_exceeded', 'Quota exceeded. Check your plan and billing details.'],
    ['refused', 'cyber_policy', 'This request was flagged'],
    ['unknown', 'a_code_of_next_year', 'Something new'],
  ])('%s: %j', (cause, info, message) => {
    expect(failureOf({ codex_error_info: info, message }, AT, null)).toEqual({ cause, limit: null });
  });

  it('a limit without a window takes its reset from the text', () => {
    const message = 'You’ve hit your usage limit. Try again in 1 day 2 hours 5 minutes.';
    expect(failureOf({ message }, AT, AT - 1).limit).toEqual({ resetAt: AT + (26 * 60 + 5) * 60_000 });
  });
});

describe('tools', () => {
  it.each([
    [{ name: 'exec', input: 'await tools.exec_command({cmd: "echo \\"a\\"", tty: true})' }, 'echo "a"'],
    [{ name: 'exec', input: "await tools.exec_command({ cmd: 'make' })" }, 'make'],
    [{ name: 'exec', input: 'await tools.exec_command({cmd: script})' }, null],
    [{ name: 'exec', input: `await tools.apply_patch("+run({ cmd: 'make' })")` }, null],
    [{ name: 'exec_command', arguments: '{"cmd":"make"}' }, 'make'],
    [{ name: 'shell', arguments: '{"command":["bash","-lc","make all"]}' }, 'make all'],
    [{ name: 'shell', arguments: '{"command":' }, null],
  ])('%j runs %s', (item, command) => {
    expect(toolUseOf(item).call.command).toBe(command);
  });

  it.each([
    ['Chunk ID: 7d\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:\nno', true],
    ['{"output":"no","metadata":{"exit_code":1}}', true],
    ['Exit code: 0\nWall time: 1 seconds\nOutput:\nno', false],
  ])('the output %j', (output, hasFailed) => {
    expect(toolOutputOf({ output })).toMatchObject({ text: 'no', hasFailed });
  });
});

describe('a command that is polled', () => {
  const polls = (outputAt) =>
    [25, 20, 15, 10, 5, 1].map((minutes) => [
      record.script(ago(minutes), `poll${minutes}`, 'text(await tools.write_stdin({session_id: 7, chars: ""}))'),
      record.output(ago(minutes), `poll${minutes}`, { session_id: 7, output: outputAt(minutes) }),
      record.reply(ago(minutes), `Still waiting, ${minutes} to go.`),
    ]);

  it.each([
    ['stalls while it prints nothing, whatever is said between', () => '', 'stalled/tool'],
    ['works while it prints', (minutes) => `table ${minutes}`, 'working'],
  ])('%s', async (_, outputAt, state) => {
    const { home, shop } = unseen();
    const begun = [record.call(ago(26), 'run'), record.output(ago(26), 'run', { session_id: 7, output: 'waiting' })];
    shop.write(record.prompt(ago(27)), begun, polls(outputAt));
    expect(await statesIn(home)).toEqual({ shop: state });
  });

  const poll = (minutes, id, handle) =>
    record.script(ago(minutes), id, `text(await tools.write_stdin({session_id: ${handle}}))`);

  it('stalls also when its script passes on nothing but the output', async () => {
    const { home, shop } = unseen();
    shop.write(record.prompt(ago(27)), record.call(ago(26), 'run'), record.output(ago(26), 'run', { session_id: 7 }));
    for (const minutes of [25, 15, 5, 1])
      shop.write(poll(minutes, `p${minutes}`, 7), record.printed(ago(minutes), `p${minutes}`, ''));
    expect(await statesIn(home)).toEqual({ shop: 'stalled/tool' });
  });

  it.each([
    ['fails in the same way each time is a loop', () => 'cart.js: 1 failing', 'looping'],
    ['fails in a new way each time is work', (run) => `${'abcdef'[run]}.js: 1 failing`, 'working'],
  ])('and %s, wherever its output is cut', async (_, outputOf, state) => {
    const { home, shop } = unseen();
    shop.write(record.prompt(ago(10)));
    for (let run = 0; run < 6; run++) {
      const [first, rest] = [outputOf(run).slice(0, run), outputOf(run).slice(run)];
      shop.write(
        record.call(ago(9 - run), `run${run}`),
        record.output(ago(9 - run), `run${run}`, { session_id: 70 + run, output: first }),
        poll(9 - run, `poll${run}`, 70 + run),
        record.output(ago(9 - run), `poll${run}`, { exit_code: 1, output: rest }),
      );
    }
    expect(await statesIn(home)).toEqual({ shop: state });
  });

  it.each([
    ['prints the same for ever', (minutes, id) => (minutes === 150 ? record.call(ago(150), id) : poll(minutes, id, 7))],
    ['is begun again and again', (minutes, id) => record.call(ago(minutes), id)],
  ])('is a loop if it %s', async (_, call) => {
    const { home, shop } = unseen();
    shop.write(record.prompt(ago(151)));
    for (let minutes = 150; minutes > 0; minutes--)
      shop.write(
        call(minutes, `c${minutes}`),
        record.output(ago(minutes), `c${minutes}`, { session_id: 7, output: 'waiting' }),
      );
    expect(await statesIn(home)).toEqual({ shop: 'looping' });
  });

  it('is a loop if the model sleeps between empty polls', async () => {
    const { home, shop } = unseen();
    shop.write(
      record.prompt(ago(151)),
      record.call(ago(150), 'run'),
      record.output(ago(150), 'run', { session_id: 7 }),
    );
    for (let minutes = 149; minutes > 1; minutes -= 2)
      shop.write(
        poll(minutes, `p${minutes}`, 7),
        record.output(ago(minutes), `p${minutes}`, { session_id: 7, output: '' }),
        record.script(ago(minutes), `s${minutes}`, 'await tools.sleep({duration_ms: 120000})'),
        record.printed(ago(minutes - 2), `s${minutes}`, ''),
      );
    expect(await statesIn(home)).toEqual({ shop: 'looping' });
  });

  it('is not taken for a server that was started after it', () => {
    const parse = createParser(() => record.header(ago(9), 'shop', '/shop'));
    for (const [handle, command] of ['./migrate.sh', 'npm start'].entries()) {
      parse(record.call(ago(3), command, { command }));
      parse(record.output(ago(3), command, { session_id: handle, output: '' }));
    }
    expect(parse(poll(2, 'poll', 0)).events.at(-1).call.command).toBe('./migrate.sh');
  });
});

it("a subagent's subagent keeps its session working, and copied history is skipped", async () => {
  const { home, shop, add } = unseen();
  shop.write(record.prompt(ago(40)), record.finish(ago(39), 'A subagent is on it.'));
  add('grandchild', { session_id: 'shop', parent_thread_id: 'child', subagent_history_start_ordinal: 5 }).write(
    record.started(ago(38), null),
    record.step(ago(1)),
    { ...record.interrupt(ago(1)), ordinal: 4 },
  );
  expect(await statesIn(home)).toEqual({ shop: 'working' });
});

describe('a subagent that ends after its session has come to rest', () => {
  const spawned = (at) =>
    record.event(at, 'item_completed', {
      item: { type: 'SubAgentActivity', kind: 'started', agent_thread_id: 'child' },
    });
  const turn = () => [record.prompt(ago(20)), spawned(ago(19)), record.finish(ago(18), 'A subagent is on it.')];

  it('fails for the session, until that goes on', async () => {
    const { home, shop, add } = unseen();
    shop.write(turn());
    add('child', { parent_thread_id: 'shop' }).write(record.started(ago(19), null), record.apiError(ago(10)));
    expect(await checkOnce(home)).toMatchObject({
      outcome: 'paged',
      reason: expect.stringMatching(/shop.*overloaded/),
    });
    shop.write(record.prompt(ago(1)), record.finish(ago(0)));
    expect(await statesIn(home)).toEqual({ shop: 'idle' });
  });

  it.runIf(process.platform === 'linux')('is not waited for when the daemon lets the session go', async () => {
    const home = new Home().configure().arm();
    home.program('pavlok');
    new AgentSession(home, 'codex', 'shop').write(turn());
    const child = new AgentSession(home, 'codex', 'child', { header: { parent_thread_id: 'shop' } });
    child.write(record.started(ago(19), null), record.finish(ago(10)));
    expect([await statesIn(home), (await checkOnce(home)).outcome]).toEqual([{ shop: 'exited' }, 'healthy']);
  });
});

describe('a note of ours, which starts a turn', () => {
  const note = () => record.prompt(ago(9), noteText('The tests were skipped.'), 'queue');

  it.each([
    ['Postgres or SQLite?', () => record.finish(ago(8), 'Noted.'), 'question'],
    ['WATCHDOG: DONE', () => record.finish(ago(8), 'Noted. Next I will run them.'), 'finished'],
    ['Postgres or SQLite?', () => record.finish(ago(8), 'WATCHDOG: DONE'), 'finished'],
    ['WATCHDOG: DONE', () => [record.step(ago(8)), record.finish(ago(8), 'Postgres or SQLite?')], 'question'],
  ])('changes the ending %j only by work or a closing line (%#)', async (before, answer, ending) => {
    const { home, shop } = unseen();
    shop.write(record.prompt(ago(12)), record.step(ago(11)), record.finish(ago(10), before), note(), answer());
    expect((await snapshotOf(home)).sessions).toMatchObject([{ ending }]);
  });

  it('does not end a failure with talk', async () => {
    const { home, shop } = unseen();
    shop.write(record.prompt(ago(12)), record.step(ago(11)), record.apiError(ago(10)));
    shop.write(note(), record.finish(ago(8), 'Noted.'));
    expect((await checkOnce(home)).outcome).toBe('paged');
  });
});

it('a headless run is known as such when the start of its turn lies far back', async () => {
  const { home, shop } = unseen({ source: 'exec' });
  shop.write(record.prompt(ago(40), 'Fix it', 'exec'), record.bookkeeping(3_000_000));
  shop.write(record.step(ago(31)), record.finish(ago(30), 'Postgres or SQLite?\n\nWATCHDOG: NEEDS YOU'));
  expect((await checkOnce(home)).outcome).toBe('paged');
});

it('a completed goal finishes its run', async () => {
  const { home, shop } = unseen();
  const goal = [
    record.script(ago(2), 'g', 'await tools.update_goal({status: "complete"})'),
    record.output(ago(2), 'g', {}),
  ];
  shop.write(record.started(ago(3), 'goal'), goal, record.finish(ago(1), 'Hm.'));
  expect((await snapshotOf(home)).sessions).toMatchObject([{ ending: 'finished' }]);
});

it.runIf(process.platform === 'linux')('a loop of headless runs is one run', async () => {
  const home = new Home().arm();
  for (const minutes of [30, 20, 10]) {
    const options = { folder: 'shop', startedAt: ago(minutes), header: { source: 'exec' } };
    const work = [
      record.prompt(ago(minutes), 'Take a ticket', 'exec'),
      record.step(ago(minutes - 1)),
      record.finish(ago(minutes - 2), `Hm ${minutes}.`),
    ];
    new AgentSession(home, 'codex', `loop${minutes}`, options).write(work);
  }
  expect((await snapshotOf(home)).runs.map(({ sessionCount }) => sessionCount)).toEqual([3]);
});

it('an older client, which records only messages, is read', async () => {
  const { home, shop } = unseen({ history_mode: undefined });
  shop.write(record.event(ago(3), 'user_message', { message: 'Fix it' }));
  expect(await statesIn(home)).toEqual({ shop: 'working' });
  shop.write(record.event(ago(2), 'agent_message', { message: 'Fixed.' }));
  expect(await statesIn(home)).toEqual({ shop: 'idle' });
});

it('a newer format in mid-file is a problem, and no stall; a few new records are neither', async () => {
  const { home, shop } = unseen();
  shop.write(record.prompt(ago(50)), record.unknown(ago(45)));
  expect([await statesIn(home), (await snapshotOf(home)).problems]).toEqual([{ shop: 'stalled/unknown' }, []]);
  shop.write(Array.from({ length: 20 }, () => record.unknown(ago(1))));
  expect(await checkOnce(home)).toMatchObject({
    outcome: 'healthy',
    problems: [expect.stringContaining('newer format')],
  });
});

it.runIf(process.platform === 'linux')('a command that asks for approval waits only until it runs', async () => {
  const home = new Home();
  const shop = await new AgentSession(home, 'codex', 'shop').run();
  home.write(
    '.codex/session_index.jsonl',
    '{"id":"shop","thread_name":"Old"}\n{"id":"shop","thread_name":"Fix the cart"}\n',
  );
  shop.write(
    record.prompt(ago(0)),
    record.call(ago(0), 'c', { command: 'deploy', sandbox_permissions: 'require_escalated' }),
  );
  expect((await snapshotOf(home)).sessions).toMatchObject([
    { state: 'waiting', cause: 'permission', title: 'Fix the cart' },
  ]);
  shop.client.stdin.write('(echo > begun; read -r line)\n');
  await until(() => fs.existsSync(home.path('shop/begun')));
  expect(await statesIn(home)).toEqual({ shop: 'working' });
  shop.client.stdin.end();
});

describe.runIf(process.platform === 'linux')('a dialog', () => {
  const ESCALATED = { command: 'deploy', sandbox_permissions: 'require_escalated' };
  const PATCH = 'text(await tools.apply_patch("*** Begin Patch"))';

  it.each([
    ['on-request', 'waiting/permission'],
    ['never', 'working'],
  ])('for a patch is known by the delay: with approval %s it is %s', async (policy, state) => {
    const home = new Home();
    const shop = await new AgentSession(home, 'codex', 'shop').run();
    shop.write(record.prompt(ago(0)), record.settings(ago(0), { approval_policy: policy }));
    shop.write(record.script(ago(0), 'c', PATCH));
    expect(await statesIn(home)).toEqual({ shop: 'working' });
    vi.useFakeTimers({ toFake: ['Date'], now: ago(-1), shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    expect(await statesIn(home)).toEqual({ shop: state });
  });

  it('stands until its own call is answered', async () => {
    const home = new Home();
    const shop = await new AgentSession(home, 'codex', 'shop').run();
    shop.write(record.prompt(ago(0)), record.call(ago(0), 'c', ESCALATED), record.step(ago(0)));
    expect(await statesIn(home)).toEqual({ shop: 'waiting/permission' });
    shop.write(record.output(ago(0), 'c', { output: '', exit_code: 0 }));
    expect(await statesIn(home)).toEqual({ shop: 'working' });
  });

  it('of a subagent that died with an earlier client is over', async () => {
    const home = new Home();
    const child = new AgentSession(home, 'codex', 'child', { header: { parent_thread_id: 'shop' } });
    child.write(record.started(ago(9), 'user'), record.call(ago(8), 'c', ESCALATED));
    const shop = await new AgentSession(home, 'codex', 'shop').run();
    shop.write(record.prompt(ago(0)), record.finish(ago(0)));
    expect(await statesIn(home)).toEqual({ shop: 'idle' });
  });
});

describe('a restart', () => {
  const ROOT_IS_READ = { path: { value: { kind: 'root' } }, access: 'read' };
  function argumentsAfter(settings, ...more) {
    const context = (fields) => record.settings(ago(0), { approval_policy: 'on-request', model: 'small', ...fields });
    const { file } = unseen().shop.write(
      context({ sandbox_policy: { type: 'danger-full-access' } }),
      context(settings),
    );
    const { flags } = restart.readLaunch(['codex', 'exec', '--yolo', '-m', 'large', ...more, 'Fix it'], true);
    return restart.command({ sessionId: 'shop', transcriptPath: file, flags, prompt: 'Go on.' }).argv.join(' ');
  }

  it('has the model and the sandbox of the last turn, whatever the first flags were', () => {
    expect(argumentsAfter({ sandbox_policy: { type: 'workspace-write' } })).toBe(
      'codex exec --model=small --sandbox workspace-write -c sandbox_workspace_write.network_access=false ' +
        '-c sandbox_workspace_write.writable_roots=[] --skip-git-repo-check resume shop -- Go on.',
    );
  });

  it('keeps the flag that its guard hooks ran by', () => {
    const flag = '--dangerously-bypass-hook-trust';
    expect(argumentsAfter({ sandbox_policy: { type: 'read-only' } }, flag)).toContain(flag);
  });

  it('leaves the sandbox to --approve-for-me, unless a person has narrowed it since', () => {
    const after = (type, approvals_reviewer) =>
      argumentsAfter({ sandbox_policy: { type }, approvals_reviewer }, '--approve-for-me');
    expect(after('workspace-write', 'auto_review')).toMatch(/^codex exec --approve-for-me --model=small -c /);
    expect(() => after('read-only', 'auto_review')).toThrow(/permissions cannot be given/);
    expect(() => after('workspace-write', 'user')).toThrow(/permissions cannot be given/);
  });

  it.each([
    ['every command needed approval', { approval_policy: 'untrusted' }],
    ['the sandbox is of an unknown kind', { sandbox_policy: { type: 'external-sandbox' } }],
    [
      'some files could not be read',
      { permission_profile: { file_system: { entries: [ROOT_IS_READ, { access: 'deny' }] } } },
    ],
  ])('is refused when %s', (_, settings) => {
    expect(() => argumentsAfter({ sandbox_policy: { type: 'read-only' }, ...settings })).toThrow(
      /permissions cannot be given/,
    );
  });

  it.each([
    ['app-server', '--managed-daemon'],
    ['exec', '--cloud'],
    ['--no-daemon', '--search'],
  ])('is refused for codex %s %s', (...args) => {
    expect(restart.readLaunch(['codex', ...args], true)).toHaveProperty('obstacle');
  });
});

it('done, under a daemon that runs two sessions, finishes the one whose command it is', () => {
  const client = { pid: 7, liveness: 'alive', isShared: true };
  const sessions = ['shop', 'ledger'].map((id) => ({
    role: 'watched',
    facts: { id, client, hostId: '', cwd: `/work/${id}` },
  }));
  const ancestors = [{ pid: 7, name: 'codex', commandLine: 'codex app-server' }];
  expect(runOfCaller({ ancestors, cwd: '/', env: { CODEX_THREAD_ID: 'ledger' } }, sessions).facts.id).toBe('ledger');
  expect(runOfCaller({ ancestors, cwd: '/', env: { CODEX_THREAD_ID: 'a-subagent' } }, sessions)).toBeUndefined();
});
