import { describe, expect, it } from 'vitest';
import { AGENTS } from '../../main/agents/kinds.ts';
import { MINUTE } from '../../main/base/time.ts';
import { BRIEFING_MARK, STOP_MARK } from '../../main/core/session/nudge-text.ts';
import { withUntoldDeaths } from '../../main/core/session/untold-ends.ts';
import { digestLine, emptyDigest } from '../../main/sources/files/digest.ts';
import * as codex from '../support/codex-records.ts';
import * as pi from '../support/pi-records.ts';
import * as claude from '../support/records.ts';

const T = Date.parse('2026-06-11T02:00:00Z');
const minute = (count) => T + count * MINUTE;
const dated = (at, record) => ({ timestamp: new Date(at).toISOString(), ...record });

function read(agent, records, header = {}) {
  const [digest, parse] = [emptyDigest(), AGENTS.find(({ id }) => id === agent).createParser(() => header)];
  for (const record of records.flat(3))
    digestLine(digest, JSON.stringify(record), parse, { ceiling: Infinity, incredible: Infinity });
  return digest.own;
}

describe.each([
  ['claude', claude, dated(minute(1), { type: 'system', subtype: 'compact_boundary' })],
  ['codex', codex, dated(minute(1), { type: 'compacted', payload: {} })],
  ['pi', pi, pi.entry(minute(1), 'compaction')],
])('%s', (agent, record, compaction) => {
  const worked = [record.prompt(T), record.step(T), record.finish(T, 'WATCHDOG: DONE')];

  it('shows a compaction, which starts no turn', () => {
    expect(read(agent, [worked, compaction])).toMatchObject({ compactedAt: minute(1), turn: 'ended', lastEventAt: T });
  });

  it('takes a briefing and the reply to it for no prompt and no step', () => {
    const briefed = [
      record.prompt(minute(1), `${BRIEFING_MARK} The owner is away.`),
      record.finish(minute(1), 'Noted.'),
    ];
    const { progress } = read(agent, worked);
    const lastWords = { closingLine: 'done' };
    expect(read(agent, [worked, briefed])).toMatchObject({ personPromptAt: T, promptAt: T, progress, lastWords });
  });

  it.each([
    ['WATCHDOG: DONE\r\n\r\n::git-stage{cwd="/shop"}\r\n::git-commit{cwd="/shop"}\r\n', 'done'],
    ['WATCHDOG: DONE\n::git-commit{cwd="/shop"}\nOr so I thought.', null],
  ])('reads the closing line of %j', (text, closingLine) => {
    expect(read(agent, [record.prompt(T), record.finish(T, text)]).lastWords.closingLine).toBe(closingLine);
  });
});

describe('Claude', () => {
  let serial = 0;
  const tool = (name, input, details, at = T) => {
    const id = `call-${++serial}`;
    return [claude.call(at, id, input, name), claude.result(at, id, 'ok', { details })];
  };
  const after = (...records) => read('claude', [claude.prompt(T), ...records]);
  const stop = (hookEvent, message) =>
    dated(T, { type: 'attachment', attachment: { type: 'hook_stopped_continuation', hookEvent, message } });
  const refusal = (reason) =>
    dated(T, {
      type: 'user',
      isMeta: true,
      promptStopEndsTurn: true,
      message: { content: `Operation stopped by hook: ${reason}` },
    });
  const override = dated(T, {
    type: 'system',
    subtype: 'informational',
    content: 'A hook blocked the turn from ending 9 consecutive times—overriding and ending turn.',
  });

  it.each([
    ["someone's hook after a call", [claude.step(T), stop('PostToolUse', 'Too costly')], 'hook'],
    ['our hook after a call', [claude.step(T), stop('PostToolUse', `${STOP_MARK}.`)], 'watchdog'],
    ['a hook, beside another call', [claude.call(T, 'b'), stop('PreToolUse', 'No'), claude.result(T, 'b')], 'hook'],
    ["someone's hook at the prompt", [refusal('Not now')], 'hook'],
    ['our hook at the prompt', [refusal(`${STOP_MARK}.`)], 'watchdog'],
    ['our hook at its end', [claude.finish(T), stop('Stop', `${STOP_MARK}.`)], 'watchdog'],
    ["nobody, where someone's hook agrees to its end", [claude.finish(T), stop('Stop', 'Bye')], null],
    [
      'nobody, once it was continued',
      [stop('PreToolUse', 'No'), claude.prompt(T), claude.step(T), claude.finish(T)],
      null,
    ],
    ['the client, against a Stop hook', [override], 'override'],
  ])('has its turn stopped by %s', (_, records, stoppedBy) => {
    expect(after(records, claude.closing())).toMatchObject({ turn: 'ended', stoppedBy });
  });

  const created = ['1', '2', '3'].map((id) => tool('TaskCreate', { subject: id }, { task: { id } }));
  const update = (taskId, status) => tool('TaskUpdate', { taskId, status });
  const todos = ['completed', 'in_progress', 'pending'].map((status) => ({ status }));

  it.each([
    ['written whole', tool('TodoWrite', { todos }), 2],
    ['kept item by item', [created, update('1', 'completed'), update('2', 'deleted'), update('3', 'in_progress')], 1],
    ['worked off by others', [created, tool('TaskList', {}, { tasks: [{ id: '1', status: 'completed' }] })], 2],
    ['only looked at in this turn', [created, claude.prompt(T, 'Next'), tool('TaskGet', {}, { task: { id: '4' } })], 0],
  ])('counts the open items of a task list that is %s', (_, records, openItems) => {
    expect(after(records).sincePrompt.openItems).toBe(openItems);
  });

  it('counts the subagents that failed, and not those that were stopped', () => {
    const records = ['completed', 'failed', 'killed'].map((status) => [
      tool('Agent', {}, { isAsync: true, agentId: status }),
      dated(T, {
        type: 'queue-operation',
        content: `<task-notification><task-id>${status}</task-id><status>${status}</status>`,
      }),
    ]);
    expect(after(records).sincePrompt).toMatchObject({ agentsEnded: 3, agentsDied: 1 });
  });

  it("counts those that died by their own files, since the session's prompt", () => {
    const subagents = [claude.apiError(minute(-1)), claude.apiError(minute(1)), claude.finish(minute(1))].map(
      (record) => ({ activity: read('claude', [record]) }),
    );
    expect(withUntoldDeaths(after(), subagents).sincePrompt).toMatchObject({ agentsEnded: 2, agentsDied: 1 });
  });

  const job = (id, cron) => tool('CronCreate', { cron }, { id, recurring: true, nextFireAt: minute(10) });
  const fired = (at, fields) => dated(at, { type: 'system', subtype: 'scheduled_task_fire', ...fields });

  it.each([
    ['on time', [fired(minute(10), { taskId: 'a' }), fired(minute(20), { taskId: 'a' })], false],
    ['far too soon', [fired(minute(10), { taskId: 'a' }), fired(minute(11), { taskId: 'a' })], true],
    ['just after another', [fired(minute(10), { taskId: 'b' }), fired(minute(10), { taskId: 'a' })], false],
  ])('knows that a job has fired %s', (_, records, hasFiredEarly) => {
    expect(after(job('a', '*/10 * * * *'), job('b', '*/5 * * * *'), records)).toMatchObject({ hasFiredEarly });
  });

  it.each([
    ['nothing', [], []],
    ['a wake-up, a little early', claude.scheduleWakeup(T, minute(10.5)), []],
    ['a wake-up that is still far off', claude.scheduleWakeup(T, minute(60)), [{ dueAt: minute(60) }]],
    ['a job', job('a', '*/10 * * * *'), [{ id: 'a', dueAt: null }]],
  ])('takes a firing without an id, after %s', (_, records, wakes) => {
    expect(after(records, fired(minute(10))).wakes).toMatchObject(wakes);
  });
});

describe('Codex', () => {
  const after = (...records) => read('codex', [codex.prompt(T), ...records], codex.header(T, 'shop', '/shop'));
  const plan =
    'await tools.update_plan({plan: [{step: "a", status: "completed"}, {"step": "b", "status": "pending"}]});';

  it('counts the open items of its task list', () => {
    expect(after(codex.script(T, 'a', plan)).sincePrompt.openItems).toBe(1);
  });

  it.each([
    ['after its task list', codex.script(T, 'a', `${plan} await tools.apply_patch("*** Begin Patch")`)],
    ['through the shell', codex.call(T, 'a', { command: "apply_patch <<'EOF'\n*** Begin Patch" })],
  ])('edits by a patch %s', (_, call) => {
    expect(after(call).calls).toMatchObject([{ effect: 'edit' }]);
  });

  it('tells apart two long commands that print the same', () => {
    const polled = (command) => [
      codex.call(T, command, { command }),
      codex.output(T, command, { session_id: 7, output: '' }),
      codex.script(T, `${command}-poll`, 'text(await tools.write_stdin({session_id: 7}))'),
      codex.output(T, `${command}-poll`, { exit_code: 0, output: 'ok' }),
    ];
    expect(after(polled('build'), polled('lint')).progress.window).toBe('nn');
  });

  it("takes a goal's turn that only talks for a dead step", () => {
    expect(after(codex.step(T), codex.finish(T), codex.started(T, 'goal'), codex.finish(T)).progress.window).toBe('nd');
  });

  it('is headless behind an MCP call, and its server outlives the turn', () => {
    const header = codex.header(T, 'shop', '/shop', { source: 'mcp' });
    const served = { isHeadless: true, isServed: true, closed: false, personPromptAt: null };
    expect(read('codex', [codex.prompt(T), codex.finish(T)], header)).toMatchObject(served);
  });
});
