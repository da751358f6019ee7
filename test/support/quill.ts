import path from 'node:path';
import type { Agent } from '../../main/agents/agent.ts';

/**
 * A made-up agent that shares nothing with Claude Code. Its files lie in dated folders, only their first record says
 * whose they are, and it has no registry, hooks or control. Its clients are known by their working folder.
 */
export const quill: Agent = {
  id: 'quill',
  name: 'Quill',
  roots: ({ userHome }) => [path.join(userHome, '.quill', 'days')],
  layout: {
    depths: [3],
    isTranscript: (name) => name.endsWith('.log'),
    identify(_, header) {
      const { thread, parent } = header() ?? {};
      return thread ? { id: thread, isSubagent: parent !== undefined, parentId: parent } : null;
    },
  },

  createParser(header) {
    const { folder } = header() ?? {};
    return ({ at = null, asked, said, error }) => {
      const events = [
        asked && { type: 'prompt', origin: 'person', text: asked },
        said && { type: 'reply', id: String(at), turn: 'open', text: said },
        error && { type: 'failure', failure: { cause: error, limit: null }, text: error },
      ];
      return { at, sessionId: null, cwd: folder, title: null, bySubagent: false, events: events.filter(Boolean) };
    };
  },

  clients: {
    processName: 'quill',
    findOwners: (processes, sessions) =>
      new Map(sessions.map(({ id, cwd }) => [id, processes.find((owner) => owner.cwd === cwd) ?? 'unknown'])),
  },
};
