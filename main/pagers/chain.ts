import { hash } from 'node:crypto';
import type * as z from 'zod';
import { errorText, plainLine } from '../base/text.ts';
import type { PhoneAnswer } from '../core/model/answer.ts';
import type { PagerTraits } from '../core/model/context.ts';
import type { SendResult } from '../core/model/inputs.ts';
import type { Message } from '../core/model/state.ts';
import { PAVLOK_CLI } from '../core/paging/outcome.ts';
import type { Places } from '../storage/places.ts';
import { locateProgram } from '../storage/programs.ts';
import { Secrets } from '../storage/secrets.ts';
import { type SendFailure, ServiceError } from '../system/http.ts';
import { createTransport, type PagerSettings } from './kinds.ts';
import {
  type Answer,
  type answering,
  DELIVERED,
  type Listening,
  type ladder,
  PHONE_HEAD_START_MINUTES,
  type Ringing,
  type Sending,
  type Transport,
} from './pager.ts';
import { type PavlokSettings, pavlokCli } from './pavlok-cli.ts';

/** A transport made safe to call: it never throws, and nothing that it says holds a secret. */
export interface Pager extends PagerTraits {
  /** Changes with the settings that say where its pages go, and with nothing else. */
  identity: string;
  hasGentleSteps: boolean;
  /** A call that takes long is a sign of trouble. */
  isPrompt: boolean;
  canHold: boolean;
  send(message: Message, sending: Sending): Promise<SendResult>;
  cancelAlert(ringing: Ringing): Promise<SendResult>;
  /** Whether the alarm is acknowledged. Null if it cannot be from there. */
  poll: ((ringing: Ringing, how: Polling) => Promise<boolean | SendFailure>) | null;
  /** As its transport has it. It may throw, and what it throws is not for showing. */
  lastStatusRequest?: Transport['lastStatusRequest'];
  /** Null if the service cannot be tried without sending a message. */
  probe: (() => Promise<SendResult>) | null;
  /** Why it plainly cannot work. */
  defect(): string | null;
}

interface Polling extends Omit<Listening, 'onAnswer'> {
  /** Hears each answer other than an acknowledgement, as often as the service has it. */
  onPhoneAnswer?(answer: PhoneAnswer): void;
}

const USUAL_DETAILS_ROOM = 450;

type ChainSettings = PavlokSettings & {
  pagers: PagerSettings[];
  pavlokAfterMinutes?: number | undefined;
  wristband: boolean;
};

/** The settings that say when and what a pager is sent. All its others say where to. */
type DeliverySettings = Partial<z.infer<z.ZodObject<typeof ladder & typeof answering>>>;

/** Every way to reach the user beyond the popup, in the order of the config, with the Pavlok CLI last. */
export function createChain(settings: ChainSettings, places: Places, hasPopup: boolean): Pager[] {
  const chain = settings.pagers.map((pager, index) => {
    const earlier = settings.pagers.slice(0, index).filter(({ type }) => type === pager.type).length;
    const name = earlier === 0 ? pager.type : `${pager.type} ${earlier + 1}`;
    const secrets = new Secrets(places, pager);
    return pagerOf(name, createTransport(pager, { secrets, places }), pager, secrets);
  });

  // With nothing else to page, a missing CLI is an error rather than a choice.
  const isOnlyPager = chain.length === 0 && !hasPopup;
  if (settings.pavlokExe || isOnlyPager || locateProgram('pavlok', places)) {
    const { pavlokAfterMinutes: afterMinutes, pavlokExe, pavlokLevel, pavlokArgs } = settings;
    const own = { afterMinutes, pavlokExe, pavlokLevel, pavlokArgs };
    chain.push(pagerOf(PAVLOK_CLI, pavlokCli(settings, places), own, new Secrets(places)));
  }
  return chain
    .filter(({ shocks }) => settings.wristband || !shocks)
    .map((pager) => (pager.followsPhones ? { ...pager, afterMinutes: minutesBehindPhones(chain) } : pager));
}

/** The wait of the first working pager that can acknowledge, and its head start. Without one there is no wait. */
function minutesBehindPhones(chain: Pager[]): number {
  const waits = chain
    .filter((pager) => pager.canAcknowledge && !pager.defect())
    .map(({ afterMinutes }) => afterMinutes);
  return waits.length > 0 ? Math.min(...waits) + PHONE_HEAD_START_MINUTES : 0;
}

/** Runs a call to a service, and turns whatever goes wrong into a result that is safe to show. */
export async function attempt<Result extends SendResult | boolean>(
  secrets: Secrets,
  call: () => Promise<Result>,
): Promise<Result | SendFailure> {
  const result = await call().catch(
    (error: unknown): SendFailure =>
      error instanceof ServiceError ? error.result : { status: 'retry', detail: errorText(error) },
  );
  const outcome: SendResult | boolean = result;
  if (typeof outcome === 'boolean' || outcome.status === 'delivered') return result;
  return { ...outcome, detail: plainLine(secrets.redact(outcome.detail), 240) };
}

function pagerOf(name: string, transport: Transport, settings: DeliverySettings, secrets: Secrets): Pager {
  const { afterMinutes, summaries, notices, details, answers, ...destination } = settings;
  const { shocks = false, hears, listen, cancelAlert, probe } = transport;
  return {
    name,
    identity: hash('sha256', JSON.stringify(destination)).slice(0, 16),
    afterMinutes: afterMinutes ?? 0,
    followsPhones: shocks && afterMinutes === undefined,
    shocks,
    hasGentleSteps: transport.hasGentleSteps ?? false,
    isPrompt: !transport.takesTime,
    canHold: transport.canHold ?? false,
    hears: hears && notices ? [...hears, 'notice', 'unresolved'] : (hears ?? []),
    hearsSummaries: hears !== null && summaries,
    canAcknowledge: listen !== undefined,
    detailsRoom: details ? (transport.detailsRoom ?? USUAL_DETAILS_ROOM) : undefined,
    choices: answers ? transport.choices : undefined,
    canCancelAlert: cancelAlert !== undefined,
    send: (message, sending) => attempt(secrets, () => transport.send(message, sending)),
    cancelAlert: (ringing) => attempt(secrets, async () => cancelAlert?.(ringing) ?? DELIVERED),
    poll: listen ? (ringing, how) => attempt(secrets, () => isAcknowledged(listen, ringing, how)) : null,
    lastStatusRequest: transport.lastStatusRequest,
    probe: probe ? () => attempt(secrets, () => probe().then(() => DELIVERED)) : null,
    defect() {
      try {
        transport.verify();
        return null;
      } catch (error) {
        return plainLine(errorText(error));
      }
    },
  };
}

/** Listens for an acknowledgement. One ends the listening at once, and stands whatever goes wrong after it. */
async function isAcknowledged(
  listen: NonNullable<Transport['listen']>,
  ringing: Ringing,
  { hold, signal, onPhoneAnswer }: Polling,
): Promise<boolean> {
  const acknowledged = new AbortController();
  const onAnswer = (answer: Answer): void => {
    if (answer.type === 'acknowledge') acknowledged.abort();
    else onPhoneAnswer?.(answer);
  };
  try {
    await listen(ringing, { hold, onAnswer, signal: AbortSignal.any([signal, acknowledged.signal]) });
  } catch (error) {
    if (!acknowledged.signal.aborted) throw error;
  }
  return acknowledged.signal.aborted;
}
