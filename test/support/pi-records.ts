// Session entries in pi's format, with only the fields that matter.

import { lettersOf } from './records.ts';

let serial = 0;
export const entry = (at, type, fields = {}) => ({
  type,
  id: `e${++serial}`,
  timestamp: new Date(at).toISOString(),
  ...fields,
});
const message = (at, role, fields) => entry(at, 'message', { message: { role, ...fields } });
const said = (text) => [{ type: 'text', text }];

export const header = (at, id, cwd, fields = {}) => entry(at, 'session', { version: 3, id, cwd, ...fields });
export const prompt = (at, text = 'Fix the cart') => message(at, 'user', { content: said(text) });

export const call = (at, id, args = { command: 'npm test' }) =>
  message(at, 'assistant', {
    content: [{ type: 'toolCall', id, name: 'bash', arguments: args }],
    stopReason: 'toolUse',
  });

export function step(at, command = `make ${lettersOf(++serial)}`, text = 'ok', { isError = false } = {}) {
  const id = `call_${++serial}`;
  return [call(at, id, { command }), message(at, 'toolResult', { toolCallId: id, content: said(text), isError })];
}

export const finish = (at, text = 'Done.', stopReason = 'stop') =>
  message(at, 'assistant', { content: said(text), stopReason });

export const apiError = (at, errorMessage = '529 {"type":"error","error":{"type":"overloaded_error"}}') =>
  message(at, 'assistant', { content: [], stopReason: 'error', errorMessage });

export const usageLimit = (at, resetAt) =>
  apiError(
    at,
    `You have hit your ChatGPT usage limit (plus plan). Try again in ~${Math.round((resetAt - at) / 60_000)} min.`,
  );

/** A try that failed, of which there will be another. */
export function retry(at) {
  const error = apiError(at);
  return [error, entry(at, 'context_edit', { targetId: error.id, replacement: null })];
}

export const interrupt = (at) => message(at, 'assistant', { content: [], stopReason: 'aborted' });
export const bookkeeping = (size = 10) => ({ type: 'custom', data: 'x'.repeat(size) });
export const unknown = (at) => entry(at, 'frame');
