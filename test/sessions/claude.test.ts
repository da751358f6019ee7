import { describe, expect, it } from 'vitest';
import { resetTimeIn } from '../../main/sessions/claude/limit-reset.ts';
import { parseRecord } from '../../main/sessions/claude/records.ts';
import { listProcesses } from '../../main/system/processes.ts';
import { at, Night } from '../support/night.ts';
import * as record from '../support/records.ts';

const WRITTEN = Date.parse('2026-06-11T02:00:00Z');
const failureIn = (text, fields) => parseRecord(record.apiError(WRITTEN, text, fields)).events[0].failure;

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

it.each([
  ['darwin', '  501     1   501 Thu Jun  4 02:00:00 2026     /opt/bin/claude --resume\n', 501],
  ['win32', '501\t1\t2026-06-04T02:00:00.0000000Z\tclaude.exe\tC:\\bin\\claude.exe --resume\r\n', null],
])('the process table of %s is read', async (platform, stdout, group) => {
  const table = await listProcesses(platform, async () => ({ ended: 'exit', code: 0, stdout, stderr: '' }));
  expect(table).toMatchObject([
    { pid: 501, parent: 1, group, name: 'claude', startedAt: Date.parse('2026-06-04T02:00Z') },
  ]);
});
