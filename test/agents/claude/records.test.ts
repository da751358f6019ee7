import { describe, expect, it } from 'vitest';
import { createParser } from '../../../main/agents/claude/records.ts';
import { resetTimeIn } from '../../../main/agents/limit-reset.ts';
import { digestLine, emptyDigest } from '../../../main/sources/files/digest.ts';
import { at, Night } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { armedNight } from '../../support/timeline.ts';

const WRITTEN = Date.parse('2026-06-11T02:00:00Z');
const failureIn = (text, fields) => createParser()(record.apiError(WRITTEN, text, fields)).events[0].failure;

describe('a failure record', () => {
  it.each([
    ['API Error: 500', { error: 'server_error', apiErrorStatus: 500 }, 'server'],
    ['API Error: 529', { error: 'server_error', apiErrorStatus: 529 }, 'overloaded'],
    ['API Error', { error: 'server_error', apiError: 'request_timeout' }, 'network'],
    ["This would exceed your account's rate limit", { error: 'rate_limit' }, 'rate_limit'],
    ['Invalid API key', { error: 'authentication_failed' }, 'auth'],
    ['Credit balance is too low', { error: 'billing_error' }, 'billing'],
    ['Context limit reached', { error: 'invalid_request', apiError: 'prompt_too_long' }, 'too_long'],
    ['API Error: Connection error.', {}, 'network'],
    ['Prompt is too long', {}, 'too_long'],
    ['Something new', { error: 'something_new' }, 'unknown'],
  ])('%s is named by its cause', (text, fields, cause) => {
    expect(failureIn(text, fields)).toEqual({ cause, limit: null });
  });

  it('prefers a stated reset time to the one in its text', () => {
    const quotaLimits = { status: 'rejected', resetsAt: WRITTEN / 1000 + 60 };
    expect(failureIn("You've hit your limit · resets 9pm", { error: 'rate_limit', quotaLimits }).limit).toEqual({
      resetAt: WRITTEN + 60_000,
    });
  });
});

describe('a reset time, in a record of 02:00 UTC on Thursday 11 June', () => {
  it.each([
    ['resets 3am', '2026-06-11T03:00Z'],
    ['resets 1am', '2026-06-12T01:00Z'],
    ['will reset at 12pm.', '2026-06-11T12:00Z'],
    ['resets 6:15 PM (Asia/Kolkata)', '2026-06-11T12:45Z'],
    ['resets 23:30 (America/Argentina/Buenos_Aires)', '2026-06-11T02:30Z'],
    ['resets 9pm (America/Monterrey)', '2026-06-11T03:00Z'],
    ['resets Sunday 9am', '2026-06-14T09:00Z'],
    ['resets Feb 3, 7am', '2027-02-03T07:00Z'],
    ['resets 14 June at 7am', '2026-06-14T07:00Z'],
    ['resets in 2h 30m', '2026-06-11T04:30Z'],
    ['resets 2026-06-12T04:00:00Z', '2026-06-12T04:00Z'],
    ['resets 3am (Mars/Olympus)', null],
    ['resets soon', null],
  ])('%s', (text, expected) => {
    expect(resetTimeIn(`Limit reached · ${text}`, WRITTEN, 'UTC')).toBe(expected && Date.parse(expected));
  });
});

describe('a recurring job', () => {
  const created = record.step(at('22:00'), 'cron', 'ok', {
    details: { id: 'job', recurring: true, nextFireAt: at('22:30') },
  });
  const fired = {
    ...record.attempt(at('22:30')),
    type: 'system',
    subtype: 'scheduled_task_fire',
    taskId: 'job',
    cron: '*/15 * * * *',
  };
  const after = async (...records) =>
    (await new Night().write('s', ...records, record.finish(at('22:31'))).until('22:32')).snapshot.sessions[0];

  it('is expected again after it fires', async () => {
    expect(await after(created, fired)).toMatchObject({ state: 'sleeping', untilUtc: '2026-06-10T22:45:00.000Z' });
  });

  it('is not once it has been deleted', async () => {
    const deleted = [record.call(at('22:30'), 'd', { id: 'job' }, 'CronDelete'), record.result(at('22:30'), 'd')];
    expect(await after(created, fired, deleted)).toMatchObject({ state: 'idle', untilUtc: null });
  });
});

describe('a client that exits in mid-turn', () => {
  const T = at('22:00');
  const attachment = (fields) => ({ ...record.attempt(T), type: 'attachment', attachment: fields });
  const budget = attachment({ type: 'budget_usd', used: 0.4, total: 0.7 });
  const cost = (totalCostUSD) => ({ ...record.closing(), totalCostUSD });
  const call = record.call(T, 'last');
  const sessionAfter = async (...records) =>
    (await new Night().write('s', record.prompt(T), record.step(T), ...records).until('22:01')).snapshot.sessions[0];

  it.each([
    ['at --max-turns', [attachment({ type: 'max_turns_reached' }), cost(1)], 'exited', 'paused'],
    ['at --max-budget-usd', [budget, call, cost(0.8)], 'exited', 'blocked'],
    ['within its budget', [budget, call, cost(0.6)], 'crashed', null],
    ['resumed without the budget', [budget, record.prompt(T), call, cost(0.8)], 'crashed', null],
    ['but for a last reply over budget', [budget, record.reply(T, 'Hm.', 'end_turn'), cost(0.8)], 'exited', 'unclear'],
  ])('%s', async (_, records, state, ending) => {
    expect(await sessionAfter(...records)).toMatchObject({ state, ending });
  });

  it('makes no progress by answering its lost call when it is resumed', async () => {
    const later = at('22:00:30');
    const lost = record.result(later, 'last', '[Tool call interrupted: the session ended before this call…]');
    const filler = { ...record.attempt(later), type: 'assistant', message: { model: '<synthetic>', content: [] } };
    const { activity } = new Night().write('s', record.prompt(T), call, lost, filler).observation().sessions[0];
    expect(activity).toMatchObject({ progressAt: T, turn: 'open', calls: [] });
  });
});

describe('a session whose first request hangs pages, if it began with', () => {
  const user = (content, fields) => ({ ...record.prompt(at('01:00'), content), turnOrigin: undefined, ...fields });
  const command = (name, fields) => user(`<command-name>/${name}</command-name>`, fields);
  const output = (tag) => user(`<${tag}>ok</${tag}>`, { turnOrigin: 'human' });

  it.each([
    ['/goal', [command('goal'), output('local-command-stdout'), user('A Stop hook is now active', { isMeta: true })]],
    ['/goal under -p', [command('goal', { turnOrigin: 'sdk', entrypoint: 'sdk-cli' })]],
    ['a shell command', [user('<bash-input>ls</bash-input>'), output('bash-stdout')]],
    ['a skill', [user('<command-message>tidy</command-message>', { turnOrigin: 'human' })]],
  ])('%s', async (_, records) => {
    const night = armedNight();
    await night.workUntil('01:00');
    night.write('blog', ...records, record.attempt(at('01:00')));
    await night.workUntil('01:21');
    expect(night.look.snapshot.faults).toMatchObject([{ reason: 'blog: no answer from the API since 01:00' }]);
    expect(night.pages()).toEqual(['01:20']);
  });

  it('a skill that runs in a subagent, which has the only record', () => {
    const first = user('Tidy up', { isMeta: true, isSidechain: true, parentUuid: null });
    expect(createParser()(first).events).toMatchObject([{ type: 'prompt' }]);
    expect(createParser()({ ...first, parentUuid: 'earlier' }).events).toEqual([]);
  });
});

describe('the shapes of a turn', () => {
  const user = (content, fields) => ({ ...record.prompt(WRITTEN, content), turnOrigin: undefined, ...fields });
  const filler = record.apiError(WRITTEN, 'No response requested.', { isApiErrorMessage: false });
  const goal = (fields) => ({ ...user(''), type: 'attachment', attachment: { type: 'goal_status', ...fields } });
  const job = [
    record.call(WRITTEN, 'c', { cron: '*/10 * * * *' }, 'CronCreate'),
    record.result(WRITTEN, 'c', 'Scheduled', { details: { id: 'job', recurring: true } }),
  ];

  it.each([
    [
      'a Stop hook that blocks',
      [user('Stop hook feedback:\nGo on', { isMeta: true })],
      { turn: 'open', lastWords: null },
    ],
    [
      'a slash command that starts no turn',
      [user('<command-name>/model</command-name>'), user('<local-command-stdout>Set model</local-command-stdout>')],
      { turn: 'ended' },
    ],
    [
      'an idle resume',
      [record.call(WRITTEN, 'a'), user('Continue from where you left off.', { isMeta: true }), filler],
      { turn: 'open' },
    ],
    ['a met goal', [goal({ met: true })], { isGoalMet: true }],
    [
      'a goal that is not met, or only cleared',
      [goal({ met: false }), goal({ met: true, sentinel: true })],
      { isGoalMet: false },
    ],
    [
      'a refusal',
      [record.reply(WRITTEN, '', 'refusal'), record.apiError(WRITTEN, 'API Error', {})],
      { failure: { cause: 'refused' } },
    ],
    [
      'a result that ends the turn',
      [record.call(WRITTEN, 'a'), { ...record.result(WRITTEN, 'a'), toolEndsTurn: true }],
      { turn: 'ended', lastWords: { wording: 'finished' } },
    ],
    [
      'a turn that goes on elsewhere',
      [record.call(WRITTEN, 'a'), { type: 'continued-in', continuedInSessionId: 'next' }],
      { turn: 'ended', continuedIn: 'next' },
    ],
    ['a job with no time of its own', job, { wakes: [{ id: 'job', dueAt: expect.any(Number) }] }],
  ])('%s, after a reply', (_, records, activity) => {
    const [digest, parse] = [emptyDigest(), createParser()];
    for (const one of [...record.finish(WRITTEN), ...records])
      digestLine(digest, JSON.stringify(one), parse, { ceiling: Infinity, incredible: Infinity });
    expect(digest.own).toMatchObject(activity);
  });
});
