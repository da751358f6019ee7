import * as z from 'zod';
import { agentOf } from '../../agents/kinds.ts';
import { type SpooledEvent, spoolFolder } from '../../storage/hook-files.ts';
import { JsonFolder } from '../../system/json-folder.ts';
import type { FoundSession } from './assemble.ts';

const eventSchema = z.object({
  event: z.string(),
  at: z.number(),
  detail: z.string().optional(),
  tool: z.string().optional(),
  tmuxSocket: z.string().optional(),
});

/** The hooks' spool. Reading takes nothing out, so every process sees the same. */
export class HookEvents {
  private readonly spool: JsonFolder<SpooledEvent>;

  constructor(home: string) {
    this.spool = new JsonFolder(spoolFolder(home), (json) => eventSchema.safeParse(json).data);
  }

  /** The sessions, with what their hooks have said added. */
  sharpen(sessions: FoundSession[], now: number): FoundSession[] {
    const ids = new Set(sessions.map(({ id }) => id));
    const spooled = this.spool
      .read((name) => name.endsWith('.json') && ids.has(name.slice(0, name.indexOf('.'))))
      .filter(([, { at }]) => at <= now + 1000)
      .sort(([, a], [, b]) => a.at - b.at);
    return sessions.map((session) => {
      const events = spooled.filter(([name]) => name.startsWith(`${session.id}.`)).map(([, event]) => event);
      if (events.length === 0) return session;
      const hasWaited = events.some(({ event }) => event === 'Rewake');
      const wakesLeft = Math.max(0, (agentOf(session).hooks?.wakeLimit ?? Infinity) - session.activity.hookWakes);
      const hasRewakeHook = hasWaited && wakesLeft > 0;
      const nudgesLeft = hasWaited && !session.client?.pane ? wakesLeft : undefined;
      const tmuxSocket = events.findLast(({ event }) => event !== 'Rewake')?.tmuxSocket;
      return {
        ...session,
        ...agentOf(session).hooks?.sharpen?.(session, events),
        hasRewakeHook,
        nudgesLeft,
        tmuxSocket,
      };
    });
  }
}
