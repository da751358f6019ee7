import * as z from 'zod';
import type { SessionFacts } from '../session/facts.ts';
import { maybeDeadline, stamp } from './deadlines.ts';
import { seenActivitySchema, seenSchema } from './last-seen.ts';

/** A run's earlier sessions, summed up in constant space. */
const past = z.object({
  /** The latest only. Older ones are known by their place, and by lying between `startedAt` and `unlistedUntil`. */
  ids: z.array(z.string()),
  startedAt: stamp,
  unlistedUntil: stamp,
  endedAt: stamp,
  sessions: z.number(),
  /** Those of them that called tools. */
  workers: z.number(),
  /** The latest pauses between its sessions. */
  pausesMs: z.array(z.number()).default(() => []),
  /** The last result of a worker. */
  workAt: maybeDeadline,
  calledToolAt: maybeDeadline,
  /** The first crash since the last progress. */
  cutOffAt: maybeDeadline,
  activity: seenActivitySchema,
});

export const savedRunSchema = z.object({
  key: z.string(),
  /** Its latest session, which `seen` and `aliveAt` are about. */
  sessionId: z.string(),
  seen: seenSchema.nullable().default(null),
  /** When its process was last seen, to the minute. */
  aliveAt: maybeDeadline,
  past: past.nullable().default(null),
  /** The processes that could be its script, the nearest first. `isShared` once two of its rounds ran beneath them. */
  script: z
    .object({
      candidates: z.array(z.object({ pid: z.number(), startToken: z.string().nullable() })),
      isShared: z.boolean(),
    })
    .nullable()
    .default(null),
  /** The sessions that it started and waited for. Only the latest are listed, and the others ended by `unlistedUntil`. */
  children: z
    .object({ ids: z.array(z.string()), unlistedUntil: stamp })
    .nullable()
    .default(null),
});

export type Past = z.infer<typeof past>;
export type SavedRun = z.infer<typeof savedRunSchema>;

/** One line of work: a session, or several in a row. */
export interface Run extends Omit<SavedRun, 'sessionId'> {
  /** Its latest session, on its own. */
  session: SessionFacts;
  /** Those of its earlier sessions that are in sight. */
  earlier: SessionFacts[];
  /** Those of its children that are in sight. */
  childSessions: SessionFacts[];
}
