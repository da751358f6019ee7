import { Check, type LucideIcon, Monitor, Send, Smartphone, Watch } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { Introduction } from '../../main/contract/settings.ts';
import { useAction } from '../bridge.ts';
import { useDraft } from '../drafts.ts';
import { ErrorLine, LabelledInput } from '../parts.tsx';
import { PairingProgress, usePairing } from '../settings/pairing.tsx';
import { Toggle } from '../settings/toggle.tsx';
import { Subscribe } from '../subscribe.tsx';

export function WaysToWake({ subscription, isTelegramPaired, wristband }: Introduction): JSX.Element {
  return (
    <div class="card rows">
      <Way Icon={Monitor} name="This computer" text="A popup, with an alarm." isOn />
      <Way Icon={Smartphone} name="ntfy" text="A free phone app. It needs no account." isOn={subscription !== null}>
        {subscription ? <Subscribe {...subscription} /> : <NewTopic />}
      </Way>
      <Telegram isPaired={isTelegramPaired} />
      <Wristband found={wristband} />
    </div>
  );
}

interface WayProps {
  Icon: LucideIcon;
  name: string;
  text: string;
  isOn: boolean;
  /** What sets it up, which a button shows. */
  children?: ComponentChildren;
}

function Way({ Icon, name, text, isOn, children }: WayProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const id = useId();
  return (
    <section class="entry" aria-labelledby={id}>
      <div class="entry-head">
        <Icon />
        <div>
          <h2 id={id}>{name}</h2>
          <small>{text}</small>
        </div>
        <span class="is-on" role="status">
          {isOn && (
            <>
              <Check /> On
            </>
          )}
        </span>
        {children && (
          <button type="button" aria-expanded={isOpen} aria-describedby={id} onClick={() => setOpen(!isOpen)}>
            {isOpen ? 'Hide' : isOn ? 'Show' : 'Set up'}
          </button>
        )}
      </div>
      {isOpen && children}
    </section>
  );
}

interface FormProps {
  label: string;
  onSend(): unknown;
  children: ComponentChildren;
}

/** A field or two, and the button that sends them. */
function Form({ label, onSend, children }: FormProps): JSX.Element {
  function submit(event: Event): void {
    event.preventDefault();
    onSend();
  }
  return (
    <form class="row one-line" onSubmit={submit} spellcheck={false}>
      {children}
      <button type="submit" class="primary">
        {label}
      </button>
    </form>
  );
}

function NewTopic(): JSX.Element {
  const { send, error } = useAction();
  const [server = 'https://ntfy.sh', setServer] = useDraft<string>('ntfy-server');
  return (
    <>
      <Form label="Create a private topic" onSend={() => send({ type: 'add-ntfy', server: server.trim() })}>
        <LabelledInput label="ntfy server" value={server} onValue={setServer} />
      </Form>
      <ErrorLine text={error} />
    </>
  );
}

export function Telegram({ isPaired }: { isPaired: boolean }): JSX.Element {
  const [token = '', setToken] = useDraft<string>('telegram-token', true);
  const [server = 'https://api.telegram.org', setServer] = useDraft<string>('telegram-server');
  const pairing = usePairing();
  return (
    <Way Icon={Send} name="Telegram" text="For answering from bed, if you let it." isOn={isPaired}>
      {!isPaired && (
        <>
          <Form label="Pair my phone" onSend={() => pairing.begin({ token, url: server })}>
            <LabelledInput
              label="Bot token"
              placeholder="Send /newbot to @BotFather"
              type="password"
              value={token}
              onValue={setToken}
            />
            <LabelledInput label="Telegram server" value={server} onValue={setServer} />
          </Form>
          <PairingProgress {...pairing} />
        </>
      )}
    </Way>
  );
}

function Wristband({ found }: { found: Introduction['wristband'] }): JSX.Element {
  const { send, error } = useAction();
  const [token = '', setToken] = useDraft<string>('pavlok-token', true);
  if (!found)
    return (
      <Way Icon={Watch} name="Pavlok wristband" text="It shocks you if nothing else wakes you." isOn={false}>
        <Form label="Let it shock me" onSend={() => send({ type: 'choose-wristband', on: true, token })}>
          <LabelledInput label="Pavlok API token" type="password" value={token} onValue={setToken} />
        </Form>
        <ErrorLine text={error} />
      </Way>
    );
  return (
    <>
      <Toggle
        icon={<Watch />}
        label="Pavlok wristband"
        hint={found.on ? found.text : 'It was found here. It shocks only if you switch this on.'}
        on={found.on}
        onChange={(on) => send({ type: 'choose-wristband', on })}
      />
      <ErrorLine text={error} />
    </>
  );
}
