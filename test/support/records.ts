// Transcript records in Claude Code's format, with only the fields that matter.

let serial = 0;
const dated = (at, record) => ({ ...record, timestamp: new Date(at).toISOString() });

export const prompt = (at, text = 'Fix the cart', turnOrigin = 'human') =>
  dated(at, { type: 'user', turnOrigin, message: { role: 'user', content: text } });

export const reply = (at, text = 'Looking into it.', stop_reason = 'tool_use') =>
  dated(at, { type: 'assistant', message: { id: `msg_${++serial}`, content: [{ type: 'text', text }], stop_reason } });

/** A reply or a call with its tokens. Those that it has unless told otherwise cost $0.0045. */
export const paid = (record, usage = { input_tokens: 1000, output_tokens: 100 }, model = 'claude-sonnet-4-5') => ({
  ...record,
  message: { ...record.message, model, usage },
});

export const call = (at, id, input = { command: 'npm test' }, name = 'Bash') =>
  dated(at, {
    type: 'assistant',
    message: { id: `msg_${id}`, content: [{ type: 'tool_use', id, name, input }], stop_reason: 'tool_use' },
  });

export const result = (at, id, content = 'ok', { isError = false, details = {} } = {}) =>
  dated(at, {
    type: 'user',
    message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error: isError }] },
    toolUseResult: details,
  });

/** Calls that differ only in their digits are the same step. */
export const lettersOf = (number) => String(number).replace(/\d/g, (digit) => 'ghijklmnop'[digit]);

/** One call and its result. */
export function step(at, command = `make ${lettersOf(++serial)}`, output = 'ok', options = {}) {
  const id = `toolu_${++serial}`;
  return [call(at, id, { command }), result(at, id, output, options)];
}

export function edit(at) {
  const id = `toolu_${++serial}`;
  return [call(at, id, { file_path: 'cart.ts', new_string: `line ${serial}` }, 'Edit'), result(at, id, 'Updated')];
}

export const finish = (at, text = 'Done.') => [
  reply(at, text, 'end_turn'),
  dated(at, { type: 'system', subtype: 'turn_duration' }),
];

export const apiError = (
  at,
  text = 'API Error: 529 Overloaded',
  fields = { error: 'server_error', apiErrorStatus: 529 },
) =>
  dated(at, {
    type: 'assistant',
    isApiErrorMessage: true,
    message: { model: '<synthetic>', content: [{ type: 'text', text }], stop_reason: 'stop_sequence' },
    ...fields,
  });

export const usageLimit = (at, resetAt) =>
  apiError(at, `Claude AI usage limit reached|${Math.round(resetAt / 1000)}`, { error: 'rate_limit' });

export const attempt = (at) => dated(at, { type: 'api-request' });
export const retry = (at, retryAttempt) => dated(at, { type: 'system', subtype: 'api_error', retryAttempt });
export const interrupt = (at) =>
  dated(at, { type: 'user', message: { content: [{ type: 'text', text: '[Request interrupted by user]' }] } });
export const closing = () => ({ type: 'cost-state' });
export const bookkeeping = (size = 10) => ({ type: 'last-prompt', lastPrompt: 'x'.repeat(size) });

export function scheduleWakeup(at, scheduledFor) {
  const id = `toolu_${++serial}`;
  return [call(at, id, { delaySeconds: 60 }, 'ScheduleWakeup'), result(at, id, 'ok', { details: { scheduledFor } })];
}

export const taskEnded = (at, id) =>
  dated(at, {
    type: 'queue-operation',
    content: `<task-notification>\n<task-id>${id}</task-id>\n<status>completed</status>\n</task-notification>`,
  });

export const bySubagent = (records, sessionId) =>
  records.flat().map((record) => ({ ...record, isSidechain: true, sessionId }));

export const lines = (...records) =>
  records
    .flat(2)
    .map((record) => `${JSON.stringify(record)}\n`)
    .join('');
