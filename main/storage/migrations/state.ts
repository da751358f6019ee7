import * as z from 'zod';
import type { Seen } from '../../core/model/last-seen.ts';
import { seenSchema } from '../../core/model/last-seen.ts';
import type { State } from '../../core/model/state.ts';

const time = z.number().nullable();

/** Release 1 kept a session's status, where later ones keep the facts that give it. */
const lastSeenSchema = z.object({
  cwd: z.string(),
  progressAt: time,
  concern: z.object({ since: z.number() }).nullable(),
  status: z.object({
    state: z.string(),
    cause: z.string().nullable(),
    since: time,
    untilAt: time,
    tool: z.string().nullable(),
  }),
});

const memberSchema = z.object({
  logged: z.string(),
  aliveAt: time.catch(null),
  lastSeen: lastSeenSchema.nullable().catch(null),
});

/** Release 1 had no runs. It kept a member for each session, and named a fault after the first of a line of them. */
const release1Schema = z.object({
  runs: z.undefined().optional(),
  mission: z.object({ members: z.record(z.string(), memberSchema) }),
});

/** Adds to the `state` that was parsed from `json` what only an earlier release's own fields say. */
export function upgradeState(state: State, json: unknown): State {
  const old = release1Schema.safeParse(json).data?.mission.members;
  if (!old || !state.mission) return state;

  const bySession = state.mission.members;
  state.mission.members = {};
  for (const [sessionId, { logged, aliveAt, lastSeen }] of Object.entries(old)) {
    const member = bySession[sessionId];
    if (!member || logged === 'superseded') continue;
    const key = state.faults.find((fault) => fault.sessionId === sessionId)?.key ?? sessionId;
    state.mission.members[key] = { ...member, sessionId };
    state.runs.push({ key, sessionId, aliveAt, seen: lastSeen && seenFrom(lastSeen), past: null });
  }
  return state;
}

function seenFrom({ cwd, progressAt, concern, status }: z.infer<typeof lastSeenSchema>): Seen {
  const { state, cause, untilAt, tool } = status;
  const since = status.since ?? progressAt ?? 0;
  const hasFailed = state === 'failed' || state === 'limited';
  const limit = state === 'limited' ? { resetAt: untilAt } : null;
  const client = { pid: 0, liveness: 'unknown', startedAt: 0, status: 'waiting', statusAt: since, waitingFor: cause };
  return seenSchema.parse({
    agent: { id: 'claude', name: 'Claude' },
    cwd,
    activity: {
      progressAt,
      lastEventAt: since,
      turn: hasFailed || ['idle', 'exited', 'sleeping'].includes(state) ? 'ended' : 'open',
      closed: state === 'crashed' || state === 'exited',
      failure: hasFailed ? { cause: cause ?? 'rate_limit', limit, at: Math.min(since, concern?.since ?? since) } : null,
      calls: tool ? [{ tool, startedAt: since }] : [],
      wakes: state === 'sleeping' && untilAt ? [{ dueAt: untilAt, setAt: since }] : [],
    },
    client: state === 'waiting' ? client : null,
  });
}
