import * as z from 'zod';
import { VERDICTS } from './findings.ts';
import { type Cause, SESSION_STATES } from './session.ts';

/** Raise this, and add a migration, for any change that a default cannot cover. */
export const STATE_VERSION = 1;

const time = z.number();
const maybeTime = time.nullable().default(null);

const trouble = z.object({ since: time, dueAt: time, progressAt: maybeTime });

const lastSeen = z.object({
  /** To the minute. */
  at: time,
  cwd: z.string(),
  key: z.string(),
  progressAt: maybeTime,
  status: z.object({
    state: z.enum(SESSION_STATES),
    cause: z.custom<Cause>((cause) => typeof cause === 'string').nullable(),
    since: maybeTime,
    untilAt: maybeTime,
    tool: z.string().nullable(),
    trouble: trouble.nullable(),
    expectedBackAt: maybeTime,
  }),
  concern: trouble.extend({ sessionId: z.string().nullable(), kind: z.string(), reason: z.string() }).nullable(),
});

const member = z.object({
  /** What the log last said of it. */
  logged: z.string().default(''),
  /** The notice that it last earned, so that each is given once. */
  noticed: z.string().default(''),
  /** When its process was last seen, to the minute. */
  aliveAt: maybeTime,
  /** For an engine that finds its transcript away, and has no memory of its own. */
  lastSeen: lastSeen.nullable().default(null),
  waitedAt: maybeTime,
  finishedAt: maybeTime,
  leftOutAt: maybeTime,
  /** When we pressed Escape in it. */
  abortedAt: maybeTime,
  /** The stop that the judge was last asked about, named by the progress before it. `asker` awaits the answer. */
  triage: z
    .object({ progressAt: time, verdict: z.enum(VERDICTS).nullable(), asker: z.string().nullable() })
    .nullable()
    .default(null),
  driftCheckedAt: z.object({ execution: maybeTime, direction: maybeTime }).prefault({}),
  /** Its running commands and calls. `agreed` counts the checks running that found one stuck. */
  items: z
    .record(
      z.string(),
      z.object({
        checkedAt: maybeTime,
        agreed: z.number(),
        byJudge: z.boolean(),
        isWarned: z.boolean(),
        isSettled: z.boolean(),
      }),
    )
    .default(() => ({})),
});

const judging = z.object({
  calls: z.number().default(0),
  countingSince: maybeTime,
  error: z.string().nullable().default(null),
  /** Inquiries under way, and the engine that began each. */
  open: z.array(z.object({ key: z.string(), asker: z.string() })).default(() => []),
});

const mission = z.object({
  /** As the marker has it. It tells one mission from the next. */
  startedAt: time,
  /** The same moment on this machine's clock, and never in the future. */
  armedAt: time,
  name: z.string(),
  endedAt: maybeTime,
  members: z.record(z.string(), member).default(() => ({})),
  judging: judging.prefault({}),
  remarks: z.array(z.object({ at: time, text: z.string() })).default(() => []),
});

const nudges = z.object({
  tries: z.number().default(0),
  delivered: z.number().default(0),
  lastAt: maybeTime,
  /** Why the last try could not be made. */
  obstacle: z.string().nullable().default(null),
});

const fault = z.object({
  /** The first session of a line of successors, or "mission". */
  key: z.string(),
  sessionId: z.string().nullable(),
  kind: z.string(),
  reason: z.string(),
  since: time,
  dueAt: time,
  progressAt: maybeTime,
  /** Changes with each record of progress in its sessions. */
  progressStamp: z.number().default(0),
  /** Grace earned by a gap in watching, or by a person at the prompt. */
  notBefore: maybeTime,
  hadGapGrace: z.boolean().default(false),
  nudges: nudges.prefault({}),
  pagesSent: z.number().default(0),
  nextPageAt: maybeTime,
  /** The end of a snooze earns one page beyond the cap. */
  owedPage: z.boolean().default(false),
  acknowledgedAt: maybeTime,
  /** Until then, a new fault of the same key is its relapse. */
  relapsesUntil: maybeTime,
  endedAt: maybeTime,
});

const delivery = z.object({
  status: z.enum(['waiting', 'sending', 'delivered', 'unknown', 'retry', 'failed', 'declined', 'cancelled']),
  dueAt: time,
  /** From `Retry-After`. */
  notBefore: maybeTime,
  attempts: z.number(),
  /** Attempts of unknown outcome. */
  doubts: z.number().default(0),
  detail: z.string().default(''),
  /** The engine that is sending it. */
  sender: z.string().nullable().default(null),
  /** Its entry in the shock budget. */
  bookedAt: maybeTime,
  waitedForKeyboard: z.boolean().default(false),
});

const page = z.object({
  id: z.string(),
  alarmId: z.string(),
  at: time,
  number: z.number(),
  faultKeys: z.array(z.string()),
  /** Faults of the page before, whose unfinished deliveries this one took over. */
  carriedKeys: z.array(z.string()).default(() => []),
  countedAt: maybeTime,
  deliveries: z.record(z.string(), delivery),
});

/** A run of pages that one acknowledgement ends. */
const alarm = z.object({
  id: z.string(),
  faultKeys: z.array(z.string()),
  /** By pager: what it needs to poll for, or cancel, each page that it sent. */
  receipts: z.record(z.string(), z.array(z.string())),
});

const message = z.object({
  kind: z.enum(['page', 'notice', 'recovered', 'unresolved', 'verdict', 'drill']),
  reason: z.string(),
  mission: z.string(),
  timeUtc: z.string(),
  incidentId: z.string().optional(),
  pageNumber: z.number().optional(),
  verdict: z.string().optional(),
  sessions: z.array(z.object({ id: z.string(), folder: z.string(), state: z.string(), cause: z.string().nullable() })),
});

/** Quiet work for one pager, kept until it is done. */
const errand = z.object({
  id: z.string(),
  pager: z.string(),
  dueAt: time,
  attempts: z.number(),
  job: z.discriminatedUnion('type', [
    z.object({ type: z.literal('tell'), message }),
    z.object({ type: z.literal('stand-down'), alarmId: z.string(), receipts: z.array(z.string()) }),
  ]),
});

const heartbeat = z.object({
  /** An alarm may be pending off this machine. */
  isSet: z.boolean().default(false),
  /** What the calls are for. When that changes, the next one goes at once. */
  purpose: z.string().default(''),
  nextAt: maybeTime,
  busyUntil: maybeTime,
  failures: z.number().default(0),
  error: z.string().nullable().default(null),
});

export const stateSchema = z.object({
  version: z.literal(STATE_VERSION),
  /** Counts saves, so that the newer of two copies can be told. */
  revision: z.number().default(0),
  /** Counts pages and errands, to name them. */
  serial: z.number().default(0),
  watchedAt: maybeTime,
  gapGraceUntil: maybeTime,
  /** The clock was set back from this time. */
  clockInDoubtUntil: maybeTime,
  /** When a session was last expected back by itself, to the minute. */
  expectingAt: maybeTime,
  /** The mtime of a marker that was disarmed but could not be deleted. */
  dismissedMarker: maybeTime,
  mission: mission.nullable().default(null),
  faults: z.array(fault).default(() => []),
  snoozedUntil: maybeTime,
  /** The last acknowledgement, snooze or disarming, which also ends a drill. */
  answeredAt: maybeTime,
  alarm: alarm.nullable().default(null),
  pages: z.array(page).default(() => []),
  shocks: z.array(time).default(() => []),
  errands: z.array(errand).default(() => []),
  heartbeat: heartbeat.prefault({}),
});

export type State = z.infer<typeof stateSchema>;
export type Member = z.infer<typeof member>;
export type Fault = z.infer<typeof fault>;
export type Delivery = z.infer<typeof delivery>;
export type Page = z.infer<typeof page>;
export type Alarm = z.infer<typeof alarm>;
export type Message = z.infer<typeof message>;
export type Errand = z.infer<typeof errand>;

export function emptyState(): State {
  return stateSchema.parse({ version: STATE_VERSION });
}

export function newMission(fields: z.input<typeof mission>): NonNullable<State['mission']> {
  return mission.parse(fields);
}

export function newMember(): Member {
  return member.parse({});
}

export function newFault(fields: z.input<typeof fault>): Fault {
  return fault.parse(fields);
}
