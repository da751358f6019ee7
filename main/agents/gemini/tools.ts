import type { UndatedEvent } from '../agent.ts';
import { asObject, asText, blocksOf, type Json } from '../json.ts';
import { callOf, type ToolNames } from '../tools.ts';
import { stopIn } from './notices.ts';

const SHELL = /^run_shell_command$/;
const TOOLS: ToolNames = {
  read: /^(read_file|read_many_files|list_directory|glob|grep_search)$/,
  edit: /^(replace|write_file)$/,
  delegate: /^invoke_agent$/,
  shell: SHELL,
  question: /^ask_user$/,
  plan: /^exit_plan_mode$/,
};
/** What the client puts around an output. The pids in it would make every run of a command look new. */
const WRAPPING =
  /^(?:<\/?untrusted_context>|(?:Process Group PGID|Background PIDs): .*)$|<hook_context>[^<]*<\/hook_context>/gm;
/** The client counts a command as a success however it ended. */
const COMMAND_FAILED = /^(?:Exit Code: -?[1-9]|Signal: |Command was automatically cancelled)/m;

/** `toolCall` is an entry of a reply's `toolCalls`. */
export function callEvent(id: string, toolCall: Json): UndatedEvent {
  const args = asObject(toolCall.args);
  const call = callOf(TOOLS, id, asText(toolCall.name) ?? 'a tool', args, null);
  return { type: 'call', call, input: JSON.stringify(call.command ? { command: call.command } : args) };
}

export function resultEvents(id: string, { name, args, status, result }: Json): UndatedEvent[] {
  if (status === 'cancelled') return [{ type: 'call-lost', id }];
  const { output, error } = asObject(asObject(blocksOf(result)[0]?.functionResponse).response);
  const text = (asText(output) ?? asText(error) ?? '').replace(WRAPPING, '').trim();
  const hasFailed = status === 'error' || (SHELL.test(asText(name) ?? '') && COMMAND_FAILED.test(text));
  const events: UndatedEvent[] = [{ type: 'result', id, hasFailed, text: text.replace(/^Output: /, '') }];
  const stop = stopIn(asText(error) ?? '');
  if (hasFailed) return stop ? [...events, stop] : events;
  if (name === 'write_todos') {
    const isOpen = (item: Json): boolean => item.status !== 'completed' && item.status !== 'cancelled';
    events.push({ type: 'task-list', open: blocksOf(asObject(args).todos).filter(isOpen).length });
  }
  // A subagent hands in its work with a tool.
  return name === 'complete_task' ? [...events, { type: 'turn-ended', isComplete: true }] : events;
}
