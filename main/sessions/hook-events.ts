import path from 'node:path';
import * as z from 'zod';
import { type SpooledEvent, spoolFolder } from '../storage/hook-files.ts';
import { listOrEmpty, readJsonOrNull, signatureOf, statOrNull } from '../system/files.ts';
import type { FoundSession } from './assemble.ts';
import { readerOf } from './readers.ts';

const eventSchema = z.object({
  event: z.string(),
  at: z.number(),
  detail: z.string().optional(),
  tool: z.string().optional(),
  tmuxSocket: z.string().optional(),
});

/** The hooks' spool. Reading takes nothing out, so every process sees the same. */
export class HookEvents {
  private files = new Map<string, { signature: string; event: SpooledEvent | undefined }>();

  constructor(private readonly home: string) {}

  /** The sessions, with what their hooks have said added. */
  sharpen(sessions: FoundSession[], now: number): FoundSession[] {
    const bySession = this.read(new Set(sessions.map(({ id }) => id)), now);
    return sessions.map((session) => {
      const events = bySession.get(session.id);
      if (!events) return session;
      const hasRewakeHook = events.some(({ event }) => event === 'Rewake');
      const tmuxSocket = events.findLast(({ event }) => event !== 'Rewake')?.tmuxSocket;
      return { ...session, ...readerOf(session).sharpen(session, events), hasRewakeHook, tmuxSocket };
    });
  }

  /** For the sessions that are `wanted`: their events, oldest first. */
  private read(wanted: Set<string>, now: number): Map<string, SpooledEvent[]> {
    const known = this.files;
    const bySession = new Map<string, SpooledEvent[]>();
    this.files = new Map();
    for (const name of listOrEmpty(spoolFolder(this.home))) {
      const [sessionId = ''] = name.split('.');
      if (!wanted.has(sessionId) || !name.endsWith('.json')) continue;
      const file = path.join(spoolFolder(this.home), name);
      const signature = signatureOf(statOrNull(file));
      const before = known.get(name);
      const event = before?.signature === signature ? before.event : eventSchema.safeParse(readJsonOrNull(file)).data;
      this.files.set(name, { signature, event });
      if (event && event.at <= now + 1000)
        bySession.set(
          sessionId,
          [...(bySession.get(sessionId) ?? []), event].sort((a, b) => a.at - b.at),
        );
    }
    return bySession;
  }
}
