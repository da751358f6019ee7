import { readTextOrEmpty } from '../../system/files.ts';
import type { Dialect } from '../hook/dialect.ts';

const DELEGATING = 'invoke_agent';
const TAIL = 256 * 1024;

export const dialect: Dialect = {
  name: 'gemini',
  events: {
    SessionStart: 'start',
    BeforeAgent: 'prompt',
    BeforeTool: 'tool',
    Notification: 'dialog',
    AfterTool: 'result',
  },
  sessionIn: (input) => input.session_id,
  isBySubagent: (input, moment) =>
    moment === 'result' && input.tool_name !== DELEGATING && awaitsSubagent(String(input.transcript_path)),
  context: (additionalContext) => ({ hookSpecificOutput: { additionalContext } }),
  stop: (stopReason) => ({ continue: false, stopReason }),
};

/** A subagent's events look like its parent's, so only the parent's last calls tell. */
function awaitsSubagent(transcript: string): boolean {
  const tail = readTextOrEmpty(transcript, TAIL);
  // In doubt, a message is kept for a later event.
  if (tail === '') return true;
  // Inside a text the quotes would be escaped.
  const calls = tail.slice(Math.max(0, tail.lastIndexOf('"toolCalls":')));
  return calls.includes(`"name":"${DELEGATING}"`) && calls.includes('"status":"scheduled"');
}
