import type { SendResult } from '../core/inputs.ts';
import { PAVLOK_CLI } from '../core/outcome.ts';
import type { PagerTraits } from '../core/pass.ts';
import type { Message } from '../core/state.ts';
import { errorText, plainLine } from '../core/text.ts';
import type { Places } from '../storage/places.ts';
import { locateProgram } from '../storage/programs.ts';
import { Secrets } from '../storage/secrets.ts';
import type { Settings } from '../storage/settings.ts';
import { type SendFailure, ServiceError } from '../system/http.ts';
import { createTransport } from './kinds.ts';
import { DELIVERED, type Ringing, type Sending, type Transport } from './pager.ts';
import { pavlokCli } from './pavlok-cli.ts';

/** A transport made safe to call: it never throws, and nothing that it says holds a secret. */
export interface Pager extends PagerTraits {
  hasGentleSteps: boolean;
  send(message: Message, sending: Sending): Promise<SendResult>;
  standDown(ringing: Ringing): Promise<SendResult>;
  /** Null if it has no Acknowledge button. */
  poll: ((ringing: Ringing) => Promise<boolean | SendFailure>) | null;
  /** Why it plainly cannot work. */
  defect(): string | null;
}

/** Every way to reach the user beyond the popup, in the order of the config, with the Pavlok CLI last. */
export function createChain(settings: Settings, places: Places, hasPopup: boolean): Pager[] {
  const secrets = new Secrets(places);
  const chain = settings.pagers.map((pager, index) => {
    const earlier = settings.pagers.slice(0, index).filter(({ type }) => type === pager.type).length;
    const name = earlier === 0 ? pager.type : `${pager.type} ${earlier + 1}`;
    return guard(name, createTransport(pager, { secrets, places }), pager, secrets);
  });

  // With nothing else to page, a missing CLI is an error rather than a choice.
  const isOnlyHope = chain.length === 0 && !hasPopup;
  if (settings.pavlokExe || isOnlyHope || locateProgram('pavlok', places)) {
    chain.push(guard(PAVLOK_CLI, pavlokCli(settings, places), { afterMinutes: settings.pavlokAfterMinutes }, secrets));
  }
  return chain;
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

function guard(
  name: string,
  transport: Transport,
  rung: { afterMinutes: number; notices?: boolean },
  secrets: Secrets,
): Pager {
  const { hears, isAcknowledged, standDown } = transport;
  return {
    name,
    afterMinutes: rung.afterMinutes,
    shocks: transport.shocks ?? false,
    hasGentleSteps: transport.hasGentleSteps ?? false,
    hears: hears && rung.notices ? [...hears, 'notice', 'unresolved'] : (hears ?? []),
    canStandDown: standDown !== undefined,
    send: (message, sending) => attempt(secrets, () => transport.send(message, sending)),
    standDown: (ringing) => attempt(secrets, async () => standDown?.(ringing) ?? DELIVERED),
    poll: isAcknowledged ? (ringing) => attempt(secrets, () => isAcknowledged(ringing)) : null,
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
