import * as z from 'zod';
import { type Ended, LOOSE_ENDS } from '../session/ending.ts';
import { type Cause, SESSION_STATES } from '../session/facts.ts';
import type { Status } from '../session/status.ts';
import { ENDINGS } from '../session/wording.ts';
import { maybeStamp, stamp } from './deadlines.ts';

export const cause = z.custom<Cause>((name) => typeof name === 'string');

export const faultCauseSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('status'),
    state: z.enum(SESSION_STATES),
    cause: cause.nullable(),
    since: maybeStamp,
    untilAt: maybeStamp,
    tool: z.string().nullable(),
    isOverdue: z.boolean(),
    doing: z.enum(['failing', 'dead', 'repeating']).nullable().default(null),
    unseen: z.enum(['process', 'transcript']).nullable().default(null),
  }),
  z.object({
    kind: z.literal('ending'),
    ending: z.enum(ENDINGS),
    by: z.custom<Ended['by']>((name) => typeof name === 'string'),
    at: maybeStamp,
  }),
  z.object({ kind: z.literal('loop-stopped'), sessions: z.number(), at: maybeStamp }),
  z.object({ kind: z.literal('verdict'), verdict: z.enum(['NEEDS_NUDGE', 'STUCK', 'ESCALATE']) }),
  z.object({
    kind: z.literal('exit'),
    name: z.string(),
    code: z.number().nullable(),
    signal: z.string().nullable(),
    at: stamp,
  }),
  z.object({ kind: z.literal('nudged-in-vain'), at: maybeStamp }),
  z.object({ kind: z.literal('unresumed') }),
  z.object({ kind: z.literal('loose-end'), what: z.enum(LOOSE_ENDS), at: stamp }),
  z.object({ kind: z.literal('background'), since: stamp }),
  z.object({ kind: z.literal('script-silent'), since: stamp }),
  z.object({ kind: z.literal('unstopped'), obstacle: z.string().nullable() }),
  /** The link to a host is lost. `runs` were unfinished there. */
  z.object({ kind: z.literal('link'), since: stamp, trouble: z.string(), runs: z.number() }),
  z.object({ kind: z.literal('error') }),
  /** Only its words are known. */
  z.object({ kind: z.literal('text'), text: z.string() }),
  z.object({ kind: z.literal('budget'), budgetUsd: z.number(), spentUsd: z.number() }),
  z.object({
    kind: z.literal('silence'),
    progressAt: maybeStamp,
    armedAt: stamp,
    isAllLeftOut: z.boolean(),
    liveProcesses: z.number(),
  }),
]);

/** A fault's cause. Its words are made from this wherever they are needed, and are never read back. */
export type FaultCause = z.infer<typeof faultCauseSchema>;

/** All that it takes to put a fault into words. */
export interface FaultAccount {
  who: string;
  agent: string;
  why: FaultCause;
  nudges?: { delivered: number; obstacle: string | null };
  restart?: { pid: number; isMade: boolean; obstacle: string | null } | null;
}

/** Why the silence rule waits: for the session that is described, or for a reason that needs no more detail. */
export type SilenceHold = FaultAccount | 'due-back' | 'background' | 'notify' | 'finished' | 'verdict' | 'polling';

export function causeOfStatus({ state, cause, since, untilAt, tool, isOverdue, doing, unseen }: Status): FaultCause {
  return { kind: 'status', state, cause, since, untilAt, tool, isOverdue, doing, unseen };
}

export function causeOfEnding({ ending, by, at }: Ended): FaultCause {
  return { kind: 'ending', ending, by, at };
}

/** A cause in one word. */
export function kindOf(why: FaultCause): string {
  if (why.kind === 'status') return why.state;
  if (why.kind === 'ending') return why.ending;
  return why.kind === 'verdict' ? why.verdict : why.kind === 'unresumed' ? 'crashed' : why.kind;
}

/** Whether the run waits for an answer, at a dialog or after a question. */
export function isQuestion(why: FaultCause): boolean {
  return ['waiting', 'question'].includes(kindOf(why));
}

const OUTAGE: (Cause | null)[] = ['server', 'overloaded', 'network', 'rate_limit', 'unknown', 'api'];

/**
 * The kind of failure, as its owner would tell them apart: an outage that shows as one error and then another is one
 * kind. Null for a retry or a nudge in vain, which say nothing new.
 */
export function failureKindOf(why: FaultCause): string | null {
  if (['ending', 'verdict', 'loop-stopped', 'loose-end', 'background', 'script-silent'].includes(why.kind))
    return 'stopped';
  if (why.kind === 'nudged-in-vain') return null;
  // Clients that are found dead once their host is back died in the same outage.
  if (why.kind === 'exit' || why.kind === 'link') return 'crashed';
  if (why.kind !== 'status') return kindOf(why);
  const { state, cause } = why;
  if (state === 'retrying') return null;
  if (state === 'failed') return OUTAGE.includes(cause) ? 'outage' : cause;
  if (state === 'stalled') return cause === 'api' ? 'outage' : state;
  return state === 'exited' ? 'crashed' : state;
}
