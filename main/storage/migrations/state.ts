import os from 'node:os';
import { kindsCoveredBy } from '../../core/faults/acknowledge.ts';
import { failureKindOf, faultCauseSchema } from '../../core/model/fault-cause.ts';
import { SESSION_STATES } from '../../core/session/facts.ts';
import { THIS_HOST } from '../../core/session/host.ts';

// Each step takes the JSON that one release saved, and gives what the next would have.

// biome-ignore lint/suspicious/noExplicitAny: an old format has no type of its own, and the result is parsed
type Json = Record<string, any>;

/** The JSON of a state of any release, in the present format. It throws if that is not what its version says. */
export function migrateState(json: Json): unknown {
  if (json.version !== 1) return json;
  return fromRelease02(json.runs ? json : fromRelease01(json));
}

/** 0.1 had no runs. It kept a member for each session, and named a fault after the first of a line of them. */
function fromRelease01(state: Json): Json {
  const sessions = Object.entries<Json>(state.mission?.members ?? {})
    .filter(([, { logged }]) => logged !== 'superseded')
    .map(([sessionId, member]) => {
      const key: string = state.faults?.find((fault: Json) => fault.sessionId === sessionId)?.key ?? sessionId;
      return { key, sessionId, member };
    });
  const members = Object.fromEntries(sessions.map(({ key, sessionId, member }) => [key, { ...member, sessionId }]));
  return {
    ...state,
    mission: state.mission && { ...state.mission, members },
    runs: sessions.map(({ key, sessionId, member: { aliveAt, lastSeen } }) => ({
      key,
      sessionId,
      aliveAt,
      seen: lastSeen && seenFrom(lastSeen),
    })),
  };
}

/** 0.1 kept a session's status, where later releases keep the facts that give it. */
function seenFrom({ cwd, progressAt, concern, status }: Json): Json {
  const { state, cause, untilAt, tool } = status;
  const since = status.since ?? progressAt ?? 0;
  const hasFailed = state === 'failed' || state === 'limited';
  const limit = state === 'limited' ? { resetAt: untilAt } : null;
  const client = { pid: 0, liveness: 'unknown', startedAt: 0, status: 'waiting', statusAt: since, waitingFor: cause };
  return {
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
  };
}

/** 0.2 kept all that it knew of a run in its member, and a time in a fault for each thing that could hold it. */
function fromRelease02(state: Json): Json {
  const { mission } = state;
  const members = Object.entries<Json>(mission?.members ?? {});
  return {
    ...state,
    version: 2,
    faults: state.faults?.map((fault: Json) => faultFrom(fault, mission)),
    runs: state.runs.map(({ seen, past, ...run }: Json) => ({
      ...run,
      past: past && { ...past, pausesMs: [past.longestPauseMs] },
      seen: seen && { ...seen, source: 'files', hostId: THIS_HOST, host: seen.host || os.hostname() },
    })),
    mission: mission && {
      ...mission,
      members: Object.fromEntries(
        members.map(([key, member]) => [
          key,
          { ...member, finishedBy: member.triage?.verdict === 'DONE' ? 'judge' : 'ending' },
        ]),
      ),
      // Each schema takes its own keys from these.
      remedies: mission.members,
      judging: {
        ...mission.judging,
        sessions: Object.fromEntries(members.map(([, member]) => [member.sessionId, member])),
      },
    },
  };
}

function faultFrom(fault: Json, mission: Json | null): Json {
  const { dueAt, notBefore, nudges, restart, declineHoldUntil, acknowledgedAt, acknowledgedKinds = [] } = fault;
  const holds = {
    grace: dueAt,
    prompt: notBefore,
    nudge: nudges?.holdUntil,
    restart: restart?.holdUntil,
    decline: declineHoldUntil,
  };
  const why = faultCauseSchema.parse(withDoing(fault.why ?? causeFrom(fault, mission)));
  // 0.1 kept no kinds, and knew no endings. What it took for silence or for its own verdict may now be read as any stop.
  const kinds = [
    failureKindOf(why) ?? 'outage',
    ...kindsCoveredBy('silence'),
    ...(why.kind === 'silence' ? ['crashed'] : []),
  ];
  return {
    ...fault,
    why,
    who: fault.who || fault.reason.split(': ')[0],
    agent: fault.why ? fault.agent : 'Claude',
    openedAt: fault.openedAt ?? fault.since,
    holds: Object.entries(holds).flatMap(([reason, until]) => (until ? { reason, until } : [])),
    acknowledgedKinds: acknowledgedAt && acknowledgedKinds.length === 0 ? kinds : acknowledgedKinds,
  };
}

/** 0.1 kept a fault's kind and its words. Its session's status has the rest. */
function causeFrom({ key, kind, reason, since, progressAt }: Json, mission: Json | null): Json {
  if (kind === 'silence')
    return { kind, progressAt, armedAt: mission?.armedAt ?? since, isAllLeftOut: false, liveProcesses: 0 };
  if (['NEEDS_NUDGE', 'STUCK', 'ESCALATE'].includes(kind)) return { kind: 'verdict', verdict: kind };
  if (!SESSION_STATES.includes(kind)) return { kind: 'text', text: reason.slice(reason.indexOf(': ') + 2) };
  const { logged = '', lastSeen } = mission?.members[key] ?? {};
  const [, cause = 'null'] = logged.split('/');
  const { untilAt = null, tool = null } = lastSeen?.status ?? {};
  return {
    kind: 'status',
    state: kind,
    cause: cause === 'null' ? null : cause,
    since,
    untilAt,
    tool,
    isOverdue: false,
  };
}

/** Until 0.3, a looping run was only known to fail or to repeat. */
export function withDoing<Cause extends Json>(why: Cause): Cause {
  return why.state === 'looping' && !why.doing
    ? { ...why, doing: why.isFailing === false ? 'repeating' : 'failing' }
    : why;
}
