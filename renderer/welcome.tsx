import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { encode } from 'uqr';
import type { NewTopic, View } from '../main/contract.ts';
import { ask, useAction, useAnswer } from './bridge.ts';
import { Drill } from './drill.tsx';
import { Check, ErrorLine } from './parts.tsx';
import { Switches } from './settings/switches.tsx';

const STEPS = ['Sleep while Claude works', 'Reach your phone', 'Keep the watch alive', 'Try it'];

/** The first run. Nothing is switched on unasked, so going on is also how a step is skipped. */
export function Welcome({ view }: { view: View }): JSX.Element {
  const [step, setStep] = useState(0);
  const [topic, setTopic] = useState<NewTopic | null>(null);
  const introduction = useAnswer({ type: 'introduction' });
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), [step]);
  const finish = (): unknown => ask({ type: 'prefer', preferences: { welcomed: true } });
  const isLast = step === STEPS.length - 1;

  return (
    <main class="welcome">
      <p class="quiet">
        Step {step + 1} of {STEPS.length}
      </p>
      <h1 ref={heading} tabIndex={-1}>
        {STEPS[step]}
      </h1>
      <div class="card">
        {step === 0 && (
          <>
            <p>
              Arm the watchdog before bed. If a session stops in the night, it wakes you within minutes, and says why.
            </p>
            <p>{introduction?.transcripts}</p>
            {introduction?.pavlok && <p class="caution">{introduction.pavlok}</p>}
          </>
        )}
        {step === 1 && <Phone topic={topic} onTopic={setTopic} advice={introduction?.phoneAdvice ?? []} />}
        {step === 2 && (
          <>
            <Switches />
            {introduction?.hasHeartbeat ? <p class="quiet">A heartbeat is already set up.</p> : <Heartbeat />}
          </>
        )}
        {step === 3 && (
          <>
            <p>
              Lock your phone as you would at night. The test sounds the alarm here and on every pager. It does not
              shock.
            </p>
            <Drill view={view} target={null} label="Send a test page" />
          </>
        )}
      </div>
      <div class="row">
        <button type="button" class="primary" onClick={isLast ? finish : () => setStep(step + 1)}>
          {isLast ? 'Finish' : step === 1 && !topic ? 'Skip' : 'Next'}
        </button>
        {step > 0 && (
          <button type="button" onClick={() => setStep(step - 1)}>
            Back
          </button>
        )}
        {!isLast && (
          <button type="button" class="link far" onClick={finish}>
            Skip set-up
          </button>
        )}
      </div>
    </main>
  );
}

interface PhoneProps {
  topic: NewTopic | null;
  onTopic(topic: NewTopic): void;
  advice: string[];
}

function Phone({ topic, onTopic, advice }: PhoneProps): JSX.Element {
  const { send, error } = useAction();
  const [server, setServer] = useState('https://ntfy.sh');
  if (topic) {
    return (
      <div class="subscribe">
        <QrCode text={topic.address} />
        <div>
          <p>
            In the ntfy app, subscribe to this topic, or scan the code. Keep it to yourself: its name is its password.
          </p>
          <code>{topic.topic}</code>
          {advice.map((line) => (
            <p key={line} class="quiet">
              {line}
            </p>
          ))}
        </div>
      </div>
    );
  }
  const create = async (): Promise<void> => {
    const reply = await send({ type: 'add-ntfy', server });
    if (reply) onTopic(reply.answer);
  };
  return (
    <>
      <p>
        The quickest way is the free ntfy app, which needs no account. Pushover, Telegram and others are under Settings.
      </p>
      <label class="field">
        ntfy server
        <input value={server} onInput={(event) => setServer(event.currentTarget.value)} />
      </label>
      <div class="row">
        <button type="button" onClick={create}>
          Create a private topic
        </button>
      </div>
      <ErrorLine text={error} />
    </>
  );
}

function Heartbeat(): JSX.Element {
  const { send, error } = useAction();
  const [isOn, setOn] = useState(false);
  return (
    <>
      <Check
        label="Heartbeat"
        hint="Your phone rings if this machine sleeps or goes offline while armed."
        checked={isOn}
        onChange={async (on) =>
          setOn((await send(on ? { type: 'add-heartbeat' } : { type: 'set', path: ['heartbeat'] })) ? on : isOn)
        }
      />
      <ErrorLine text={error} />
    </>
  );
}

function QrCode({ text }: { text: string }): JSX.Element {
  const { data, size } = encode(text, { border: 3 });
  const dots = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg
      class="qr"
      viewBox={`0 0 ${size} ${size}`}
      role="img"
      aria-label="QR code of the topic's address"
      shape-rendering="crispEdges"
    >
      <rect width={size} height={size} fill="#fff" />
      <path d={dots.join('')} />
    </svg>
  );
}
