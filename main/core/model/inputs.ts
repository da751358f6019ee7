import * as z from 'zod';
import type { Assessment, DriftFinding, RunningItem, Triage } from '../session/findings.ts';
import { attemptSchema, type PhoneAnswer } from './answer.ts';

export const MAX_SNOOZE_MINUTES = 12 * 60;

/** What a person or an agent asks of the engine. It travels through the inbox when another process holds the lock. */
export const userCommandSchema = z.discriminatedUnion('type', [
  /** With `only`, it answers the fault of that key alone. */
  z.object({ type: z.literal('ack'), by: z.string().max(80), only: z.string().optional() }),
  z.object({ type: z.literal('snooze'), minutes: z.number().positive().max(MAX_SNOOZE_MINUTES) }),
  z.object({ type: z.literal('cancel-snooze') }),
  /** An agent's snooze, which holds its own run's faults alone. With 0 minutes it is cancelled. */
  z.object({
    type: z.literal('snooze-run'),
    sessionId: z.string(),
    minutes: z.number().min(0).max(MAX_SNOOZE_MINUTES),
  }),
  z.object({ type: z.literal('dismiss-reminder') }),
  z.object({ type: z.literal('disarm') }),
  /** Without a session, it finishes the whole mission. */
  z.object({ type: z.literal('done'), sessionId: z.string().nullable() }),
  /** Asks for a shock outside any incident. It is granted if `at` turns up among the state's shocks. */
  z.object({ type: z.literal('book-shock') }),
  z.object({ type: z.literal('refund-shock'), bookedAt: z.number() }),
  z.object({ type: z.literal('stop'), sessionId: z.string(), by: z.string().max(80) }),
  z.object({ type: z.literal('leave-out'), sessionId: z.string(), leftOut: z.boolean() }),
  attemptSchema.extend({ type: z.literal('answer') }),
]);

export type UserCommand = z.infer<typeof userCommandSchema>;

/** A pager tries once and says how it went. The rules decide about another try. */
export type SendResult =
  | { status: 'delivered'; receipt?: string; withoutShock?: true }
  /** It may have arrived, as when a request times out. */
  | { status: 'unknown'; detail: string }
  /** It surely did not arrive, and another try could help. */
  | { status: 'retry'; detail: string; retryAfterMs?: number }
  /** It surely did not arrive, and another try would not help. */
  | { status: 'failed'; detail: string }
  /** The pager's own budget is spent. That is no error. */
  | { status: 'declined'; detail: string };

/** How an effect went. */
export type Result =
  | { type: 'sent'; pageId: string; pager: string; result: SendResult }
  | { type: 'receipt'; pageId: string; pager: string; receipt: string }
  | { type: 'queued-job-run'; jobId: string; result: SendResult }
  /** `trouble` is null if it answered rightly and in good time. */
  | { type: 'pager-called'; pager: string; trouble: string | null }
  | { type: 'phones-asked'; alarmId: string }
  | { type: 'heartbeat-sent'; stopped: boolean; result: SendResult }
  /** `details` is transcript text. */
  | { type: 'summary'; text: string; details: string }
  | {
      type: 'spending';
      missionStartedAt: number;
      writtenAt: number | null;
      usd: number;
      unpricedModels: string[];
      estimates: Record<string, string>;
    }
  /** `judgeError` is null if the judge answered, and absent if it was not asked. */
  | { type: 'inquiry-ended'; key: string; judgeError?: string | null; debug?: string }
  | { type: 'verdict'; sessionId: string; progressAt: number; triage: Triage }
  | { type: 'assessed'; sessionId: string; itemId: string; assessment: Assessment }
  | { type: 'drift-found'; sessionId: string; findings: DriftFinding[] }
  | { type: 'nudged'; faultKey: string; sessionId: string; way: string | null; detail: string }
  | { type: 'restarted'; faultKey: string; sessionId: string; obstacle: string | null }
  | { type: 'item-stopped'; sessionId: string; item: RunningItem; reason: string; obstacle: string | null }
  | { type: 'briefed'; sessionId: string; obstacle: string | null }
  | { type: 'stop-sent'; key: string; obstacle: string | null }
  | { type: 'answer-sent'; id: string; obstacle: string | null }
  | ({ type: 'phone-answer'; pager: string } & PhoneAnswer)
  | { type: 'status-asked'; pager: string; messageId: string }
  | { type: 'phone-ack'; alarmId: string; pager: string };

export type Input = (UserCommand | Result) & { at: number };
