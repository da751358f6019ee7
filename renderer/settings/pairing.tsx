import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Bot } from '../../main/contract/requests.ts';
import type { Pairing } from '../../main/contract/settings.ts';
import { useAction } from '../bridge.ts';
import { ErrorLine } from '../parts.tsx';
import { QrCode } from '../subscribe.tsx';

const ASK_EVERY_MS = 2000;

interface Progress {
  /** The code that the phone has yet to send. */
  awaited: Pairing | null;
  owner: string | null;
  error: string | null;
}

/** Finds the owner's chat for a Telegram bot. */
export function usePairing(): Progress & { begin(bot: Bot): Promise<void> } {
  const { send, error } = useAction();
  const [attempt, setAttempt] = useState<{ bot: Bot; pairing: Pairing } | null>(null);
  const [owner, setOwner] = useState<string | null>(null);
  async function begin(bot: Bot): Promise<void> {
    setOwner(null);
    const reply = await send({ type: 'begin-pairing', bot });
    setAttempt(reply && { bot, pairing: reply.answer });
  }
  useEffect(() => {
    if (!attempt) return;
    const timer = setTimeout(async () => {
      const reply = await send({ type: 'finish-pairing', bot: attempt.bot });
      setOwner(reply?.answer ?? null);
      // A copy has this effect run again, unless another pairing has begun meanwhile.
      setAttempt((current) => (current !== attempt ? current : reply && !reply.answer ? { ...attempt } : null));
    }, ASK_EVERY_MS);
    return () => clearTimeout(timer);
  }, [attempt]);
  return { awaited: attempt?.pairing ?? null, owner, error, begin };
}

export function PairingProgress({ awaited, owner, error }: Progress): JSX.Element {
  return (
    <>
      <ErrorLine text={error} />
      <div role="status" class="news">
        {owner && <p>Paired with {owner}. Only they can answer.</p>}
        {awaited && (
          <div class="subscribe">
            <QrCode text={awaited.link} label="QR code that opens your bot" />
            <div class="stack">
              <p>Scan this and press Start, or send {awaited.bot} this message:</p>
              <code>{awaited.message}</code>
              <small>Waiting for your phone…</small>
            </div>
          </div>
        )}
      </div>
    </>
  );
}

/** For a pager that is in the settings. */
export function PairPhone({ entry }: { entry: number }): JSX.Element {
  const pairing = usePairing();
  return (
    <>
      <div class="row">
        <button type="button" onClick={() => pairing.begin(entry)}>
          Pair my phone
        </button>
        <small>For a token, send /newbot to @BotFather.</small>
      </div>
      <PairingProgress {...pairing} />
    </>
  );
}
