import type { DemoRecords } from '../agent.ts';

const event = (payload: object): object => ({ type: 'event_msg', payload });
const item = (payload: object): object => ({ type: 'response_item', payload });

export const demo: DemoRecords = {
  file: '2026/01/01/rollout-demo-codex.jsonl',
  start: (cwd) => [{ type: 'session_meta', payload: { id: 'demo-codex', cwd } }],
  prompt: (message) => [event({ type: 'user_message', message })],
  call: (id, cmd) => [
    item({ type: 'function_call', call_id: id, name: 'exec_command', arguments: JSON.stringify({ cmd }) }),
  ],
  result: (id) => [item({ type: 'function_call_output', call_id: id, output: 'ok' })],
  outage: () => [event({ type: 'task_complete', error: { codex_error_info: 'server_overloaded' } })],
};
