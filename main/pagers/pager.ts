import * as z from 'zod';
import type { SendResult } from '../core/inputs.ts';
import type { Message } from '../core/state.ts';
import { minutes } from '../storage/fields.ts';
import type { Places } from '../storage/places.ts';
import type { Secrets } from '../storage/secrets.ts';
import { describeFailure, type RunResult } from '../system/run.ts';

export const DELIVERED: SendResult = { status: 'delivered' };

/** The settings that every pager has. */
export const ladder = {
  afterMinutes: minutes('Minutes to wait for an acknowledgement first').default(0),
  notices: z.boolean().default(false).meta({ title: 'Also send quiet notices' }),
};

export interface Tools {
  secrets: Secrets;
  places: Places;
}

export interface Sending {
  /** Fires when the page is answered. A single request should run on, so that its receipt is not lost. */
  signal: AbortSignal;
  /** The shock's booking is safely on disk. */
  mayShock: boolean;
  /** Saves a receipt before the send is over, for whoever must stop it if this process dies. */
  note(receipt: string): void;
}

export interface Ringing {
  alarmId: string;
  receipts: string[];
}

/** One way to reach a person. It tries once, and may throw; `main/core` does the retrying. */
export interface Transport {
  shocks?: boolean;
  /** It can wake without its shock, so a drill may use it. */
  hasGentleSteps?: boolean;
  /** The quiet messages that it takes whatever `notices` says. Null if it can only wake. */
  hears: Message['kind'][] | null;
  send(message: Message, sending: Sending): Promise<SendResult>;
  isAcknowledged?(ringing: Ringing): Promise<boolean>;
  standDown?(ringing: Ringing): Promise<SendResult>;
  /** Throws if it plainly cannot work. Sends nothing. */
  verify(): void;
}

export interface PagerKind<Schema extends z.ZodObject> {
  settings: Schema;
  create(settings: z.output<Schema>, tools: Tools): Transport;
}

export function pagerKind<Schema extends z.ZodObject>(
  settings: Schema,
  create: PagerKind<Schema>['create'],
): PagerKind<Schema> {
  return { settings, create };
}

/** A program that fails this soon has not had the time to wake anyone. */
const FAILS_EARLY_MS = 20_000;

export function failureOfRun(result: RunResult, tookMs: number): SendResult {
  const surelyFailed = result.ended === 'not-started' || (result.ended === 'exit' && tookMs < FAILS_EARLY_MS);
  return { status: surelyFailed ? 'retry' : 'unknown', detail: describeFailure(result) };
}

export function wakes({ kind }: Message): boolean {
  return kind === 'page' || kind === 'drill';
}

const TITLES: Record<Message['kind'], string> = {
  page: 'Claude has stopped',
  drill: 'DRILL: this is a test page',
  notice: 'Session Watchdog',
  recovered: 'Recovered',
  unresolved: 'Unresolved',
  verdict: 'Session Watchdog verdict',
};

export function titleOf({ kind, pageNumber = 1 }: Message): string {
  return pageNumber > 1 ? `${TITLES[kind]} (page ${pageNumber})` : TITLES[kind];
}

/** At most 900 UTF-16 units, which fits every service's limit, in bytes and after escaping too. */
export function bodyOf({ reason, mission }: Message): string {
  const body = mission ? `${reason}\nMission: ${mission}` : reason;
  return body.length > 900 ? `${body.slice(0, 899).replace(/[\ud800-\udbff]$/, '')}…` : body;
}
