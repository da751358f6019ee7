import type { DaemonControl, KnownSession } from '../agent.ts';
import { asObject, blocksOf } from '../json.ts';
import { type Daemon, withDaemon } from './daemon.ts';
import { homeOf } from './layout.ts';

/** The items that are no tool call, and so do not show that another request will follow. */
const TEXT_ITEMS = ['agentMessage', 'reasoning', 'userMessage', 'plan'];

export function daemonControl({ id: threadId, transcriptPath, activity, subagents }: KnownSession): DaemonControl {
  const connected = (work: (daemon: Daemon) => Promise<unknown>): Promise<void> =>
    withDaemon(homeOf(transcriptPath), work);
  return {
    brief: (text) =>
      connected(async (daemon) => {
        if (activity.calls.length === 0) await awaitCallOrRest(daemon, threadId);
        const message = { type: 'message', role: 'developer', content: [{ type: 'input_text', text }] };
        await daemon.call('thread/inject_items', { threadId, items: [message] });
      }),

    halt: () =>
      connected(async (daemon) => {
        // An active goal would start the next turn.
        const { goal } = await daemon.call('thread/goal/get', { threadId }).catch(() => ({ goal: null }));
        if (asObject(goal).status === 'active') await daemon.call('thread/goal/set', { threadId, status: 'paused' });
        const working = subagents.filter((subagent) => subagent.activity.turn === 'open');
        for (const id of [threadId, ...working.map((subagent) => subagent.id)]) await interrupt(daemon, id);
      }),

    startTurn: (text) =>
      connected((daemon) => daemon.call('turn/start', { threadId, input: [{ type: 'text', text }] })),
  };
}

/** What is injected during the final reply causes another reply. */
async function awaitCallOrRest(daemon: Daemon, threadId: string): Promise<void> {
  const { thread } = await daemon.call('thread/resume', { threadId, excludeTurns: true });
  if (asObject(asObject(thread).status).type !== 'active') return;
  await daemon
    .awaitMessage(({ method, params }) => {
      const { threadId: id, item } = asObject(params);
      const isCall = method === 'item/started' && !TEXT_ITEMS.includes(String(asObject(item).type));
      return id === threadId && (isCall || method === 'turn/completed');
    })
    .catch(() => Promise.reject(new Error('it is in the middle of a reply')));
}

async function interrupt(daemon: Daemon, threadId: string): Promise<void> {
  const [turn] = blocksOf((await daemon.call('thread/turns/list', { threadId, limit: 1 })).data);
  if (turn?.status !== 'inProgress') return;
  await daemon.call('turn/interrupt', { threadId, turnId: turn.id });
  // Its command would run on.
  await daemon.call('thread/backgroundTerminals/clean', { threadId });
}
