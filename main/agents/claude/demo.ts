import type { DemoRecords } from '../agent.ts';

export const demo: DemoRecords = {
  file: 'project/demo-claude.jsonl',
  start: (cwd) => [{ type: 'system', cwd }],
  prompt: (content) => [{ type: 'user', turnOrigin: 'human', message: { content } }],
  call: (id, command) => [
    { type: 'assistant', message: { content: [{ type: 'tool_use', id, name: 'Bash', input: { command } }] } },
  ],
  result: (id) => [{ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content: 'ok' }] } }],
  outage: () => [
    {
      type: 'assistant',
      isApiErrorMessage: true,
      apiErrorStatus: 529,
      message: { content: 'API Error: 529 Overloaded' },
    },
  ],
};
