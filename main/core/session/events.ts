import type { CallEffect } from './findings.ts';

export type FailureCause =
  'server' | 'overloaded' | 'network' | 'rate_limit' | 'auth' | 'billing' | 'too_long' | 'refused' | 'unknown';

export interface Failure {
  cause: FailureCause;
  /** Present for a usage limit. */
  limit: { resetAt: number | null } | null;
  /** The client says that sending the same again cannot help. */
  isIncurable?: boolean | undefined;
}

export interface Call {
  id: string;
  tool: string;
  /** Set when the call is itself a request to the user. */
  asks: 'question' | 'plan' | null;
  effect: CallEffect;
  timeoutMs: number | null;
  /** Set when the call runs a shell command. */
  command: string | null;
  /** When the schedule that it asks for would first fire, for clients that do not say so in the result. */
  firesAt?: Firing;
}

export interface Task {
  id: string;
  kind: 'command' | 'agent';
  /** Where its transcript says that it writes. */
  outputPath?: string | null;
  /** A session that is at rest does not hear of its end. */
  endsUntold?: boolean;
}

export interface Wake {
  id: string;
  /** Null when the wake-up is known to be pending but its time is not. */
  dueAt: number | null;
  /** How late the client may fire it by design. */
  slackMs: number;
  recurring: boolean;
  /** The time between two firings of one that recurs, if that is known. */
  periodMs?: number | undefined;
}

export type Firing = Pick<Wake, 'dueAt' | 'slackMs' | 'periodMs'>;

/**
 * What cut a turn short on purpose: a limit on its turns, its budget, a person's command, a stop of ours, someone
 * else's hook, or the client, which overrode a Stop hook that wanted the work to go on.
 */
export type StoppedBy = 'max_turns' | 'budget' | 'person' | 'watchdog' | 'hook' | 'override';

/** What happened in a session, in no agent's own format. Readers make these; `fold` sums them up. */
export type SessionEvent = {
  at: number;
  /** The record's own time, where that was not believed. */
  stamp?: number;
} & (
  | { type: 'prompt'; origin: 'person' | 'program' | 'schedule' | 'task'; text: string; byHook?: boolean }
  /** A turn whose prompt is still to be recorded. */
  | { type: 'turn-started' }
  /** The conversation was summed up, which drops a briefing. */
  | { type: 'compacted' }
  /** Its task list has changed, and has this many items left. */
  | { type: 'task-list'; open: number }
  | { type: 'reply'; id: string; turn: 'open' | 'ended' | 'maybe-ended'; text: string }
  | { type: 'call'; call: Call; input: string }
  | { type: 'call-started'; id: string }
  /** It will never have a result. */
  | { type: 'call-lost'; id: string }
  /** `rest` stands for what it holds besides text, such as a screenshot. */
  | { type: 'result'; id: string; hasFailed: boolean; text: string; rest?: string }
  | { type: 'attempt' }
  | { type: 'retry' }
  | { type: 'failure'; failure: Failure; text: string }
  /** `isComplete`: it ended by handing in the result that was asked for. */
  | { type: 'turn-ended'; isComplete?: boolean }
  | { type: 'goal-met' }
  | { type: 'stopped'; by: StoppedBy }
  /** The work goes on in another session. */
  | { type: 'continued-in'; sessionId: string }
  /** Whether a program drives the client that wrote this, and whether it does so through a server, as by MCP. */
  | { type: 'driven'; isHeadless: boolean; isServed?: boolean }
  | { type: 'interrupted' }
  | { type: 'closed' }
  | { type: 'task-started'; task: Task; callId: string }
  | { type: 'task-ended'; id: string; hasDied?: boolean }
  | { type: 'wake-set'; wake: Wake; callId?: string }
  /** The id is null where the client does not say which it was. */
  | { type: 'wake-fired'; id: string | null; next: Firing }
  | { type: 'wake-cancelled'; id: string }
);
