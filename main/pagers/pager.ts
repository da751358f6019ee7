import os from 'node:os';
import type * as z from 'zod';
import { cutText, plainLine } from '../base/text.ts';
import { faultLinesText } from '../core/faults/lines.ts';
import type { Offer, PhoneAnswer } from '../core/model/answer.ts';
import type { SendResult } from '../core/model/inputs.ts';
import type { Message } from '../core/model/state.ts';
import { countsText } from '../core/runs/standing.ts';
import type { Choice } from '../core/session/requests.ts';
import { minutes, toggle } from '../storage/fields.ts';
import type { Places } from '../storage/places.ts';
import type { Secrets } from '../storage/secrets.ts';
import { describeFailure } from '../system/run.ts';
import type { RunResult } from '../system/runner.ts';

export const DELIVERED: SendResult = { status: 'delivered' };

/** The time to acknowledge on a phone before a shock that has no wait of its own. */
export const PHONE_HEAD_START_MINUTES = 3;
const USUAL_WAIT_HINT = `If empty, a shock comes ${PHONE_HEAD_START_MINUTES} minutes after the phone's page, or at once if no phone takes it.`;

/** The settings that every pager has. */
export const ladder = {
  afterMinutes: minutes('Wait for my answer first', 'A head start for the popup and the other pagers.').optional(),
  summaries: toggle('Evening reminder and morning summary', false),
  notices: toggle('All quiet notices', false),
  details: toggle(
    'Send the question, command or last words',
    false,
    'That text then leaves this computer, with secrets masked.',
  ),
};

/** `afterMinutes` for a pager that may shock. */
export const waitBeforeShock = minutes('Wait for my answer first', USUAL_WAIT_HINT).optional();

/** For a pager whose transport has `choices`. */
export const answering = { answers: toggle('Let me answer from this phone', false) };

export interface PagerContext {
  secrets: Secrets;
  places: Places;
}

export interface Sending {
  /** Fires when the page is answered. A single request should run on, so that its receipt is not lost. */
  signal: AbortSignal;
  /** The shock's booking is safely on disk. */
  mayShock: boolean;
  /** Those of this alarm's earlier pages. */
  receipts?: string[] | undefined;
  /** Saves a receipt before the send is over, for whoever must stop it if this process dies. */
  note(receipt: string): void;
}

export interface Ringing {
  alarmId: string;
  receipts: string[];
  /** Those that this pager was given in this mission, the oldest first. A page may go out while a poll waits. */
  offers?(): Pick<Offer, 'code' | 'sendIds' | 'receipts' | 'isOpen' | 'isFollowOn'>[];
}

/** What came from the phone. The transport has made sure that an acknowledgement is the owner's, and for this alarm. */
export type Answer = { type: 'acknowledge' } | ({ type: 'answer' } & PhoneAnswer);

export interface Listening {
  /** Stay connected for answers still to come. Otherwise it reads those so far, and returns. */
  hold: boolean;
  signal: AbortSignal;
  onAnswer(answer: Answer): void;
}

/** One way to reach a person. It tries once, and may throw; `main/core` does the retrying. */
export interface Transport {
  shocks?: boolean;
  /** It can wake without its shock, so a drill may use it. */
  hasGentleSteps?: boolean;
  /** A send is long by design, so its time says nothing of the service. */
  takesTime?: boolean;
  /** Its `listen` heeds `hold`. */
  canHold?: boolean;
  /** How many characters of `details` fit in a page, if that is more than usual. */
  detailsRoom?: number;
  /** The answers that it can offer. Allow and a reply need a sender whom the service vouches for. */
  choices?: Choice[];
  /** The quiet messages that it takes whatever `notices` says. Null if it can only wake. */
  hears: Message['kind'][] | null;
  send(message: Message, sending: Sending): Promise<SendResult>;
  /** Uses no answer up: one that is heard just before a crash must be heard again after it. */
  listen?(ringing: Ringing, listening: Listening): Promise<void>;
  /** The id of the last message in which the owner asked for the status. Uses no message up. */
  lastStatusRequest?: ((signal: AbortSignal) => Promise<string | null>) | undefined;
  cancelAlert?(ringing: Ringing): Promise<SendResult>;
  /** Throws if it plainly cannot work. Sends nothing. */
  verify(): void;
  /** Throws unless the service answers as it should. Nobody's phone shows anything. */
  probe?(): Promise<unknown>;
}

export interface PagerKind<Schema extends z.ZodObject> {
  settings: Schema;
  create(settings: z.output<Schema>, context: PagerContext): Transport;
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
  page: 'Session Watchdog needs you',
  drill: 'DRILL: this is a test page',
  notice: 'Session Watchdog',
  recovered: 'Recovered',
  unresolved: 'Unresolved',
  verdict: 'Session Watchdog verdict',
  answer: 'Your answer',
  status: 'Status',
};

export function machineName(): string {
  return plainLine(os.hostname(), 64);
}

/** Such as "2 need you · 7 working (laptop, page 2)". */
export function titleOf({ kind, pageNumber = 1, isForBudget, counts }: Message): string {
  const again = pageNumber > 1 ? `page ${pageNumber}` : '';
  if (counts && !isForBudget) return `${countsText(counts)} (${machineName()}${again && `, ${again}`})`;
  return `${isForBudget ? 'Over budget' : TITLES[kind]} on ${machineName()}${again && ` (${again})`}`;
}

/** What a webhook or a command is given. The lines are left out, as they are bounded only when they become text. */
export function eventOf({ lines: _, ...message }: Message): Message & { host: string } {
  return { ...message, host: machineName() };
}

/**
 * A message's text. 900 UTF-16 units fit every service's limit, in bytes and after escaping too. The details are never
 * cut here.
 */
export function bodyOf({ reason, lines, mission, details }: Message, limit = 900): string {
  const [name, tail] = [mission && `\nMission: ${mission}`, details ? `\n\n${details}` : ''];
  const room = limit - tail.length;
  // The mission's name comes last, and a long one gives way.
  const wrong = lines?.length ? faultLinesText(lines, room - Math.min(name.length, 60)) : reason;
  return cutText(wrong + name, room) + tail;
}

const LABELS = { continue: 'Continue', allow: 'Allow', deny: 'Deny', stop: 'Stop' };

/** What a button for each of an offer's fixed choices says, and sends back. */
export function buttonsOf({ offer }: Message): { label: string; sends: string }[] {
  return (offer?.choices ?? []).flatMap((choice) =>
    choice === 'reply' ? [] : { label: LABELS[choice], sends: `${LABELS[choice]} ${offer?.code}` },
  );
}

/** What the key for each of a question's options says and sends. Its number counts, as its words may be cut or masked. */
export function optionKeysOf({ offer }: Message): string[] {
  return offer?.options?.map((option, index) => `${index + 1}. ${option} · ${offer.code}`) ?? [];
}

export function readButton(sent: unknown): Pick<PhoneAnswer, 'choice' | 'code' | 'text' | 'option'> | null {
  const [, label, number, code] =
    /^(?:(Continue|Allow|Deny|Stop)|(\d+)\. .* ·) ([0-9a-f]{8})$/.exec(String(sent)) ?? [];
  if (!code) return null;
  if (label) return { choice: label.toLowerCase() as Choice, code, text: '' };
  return { choice: 'reply', option: Number(number) - 1, code, text: '' };
}
