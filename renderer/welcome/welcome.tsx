import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Field, SwitchName } from '../../main/contract/settings.ts';
import type { View } from '../../main/contract/view.ts';
import { useAction, useAnswer } from '../bridge.ts';
import { useDraft } from '../drafts.ts';
import { Drill } from '../drill.tsx';
import { ErrorLine } from '../parts.tsx';
import { Fields } from '../settings/fields.tsx';
import { RemedyPreset } from '../settings/remedy-presets.tsx';
import { Safeguards } from '../settings/switches.tsx';
import { FoundAgents } from './found-agents.tsx';
import { Telegram, WaysToWake } from './ways-to-wake.tsx';

const STEPS = [
  { name: 'Sleep', title: 'When do you sleep?', text: 'Arm it before bed, and it wakes you if an agent stops.' },
  { name: 'Wake', title: 'How should it wake you?', text: 'Choose as many as you like.' },
  { name: 'Allow', title: 'How much may it do?', text: 'It never allows a command by itself.' },
  { name: 'Test', title: 'Try the alarm', text: 'Lock your phone, and press Acknowledge there. It does not shock.' },
  { name: 'Done', title: 'You are set up', text: 'These keep the night safe. Switch off any that you do not want.' },
] as const;

/** The safeguards that the owner has switched off, and those that failed. Both outlast going back a step. */
interface Safeguarding {
  declined: SwitchName[];
  failures: string[];
}

/** The first run. It shows what is set up as the config has it, so it can be run again. */
export function Welcome({ view }: { view: View }): JSX.Element {
  const [index = 0, setIndex] = useDraft<number>('welcome-step');
  const [{ declined, failures } = { declined: [], failures: [] }, setSafeguarding] =
    useDraft<Safeguarding>('welcome-safeguards');
  const [isBusy, setBusy] = useState(false);
  const { send, error } = useAction();
  const found = useAnswer({ type: 'introduction' }, [view.settingsStamp, view.snapshot.problems, index]);
  const form = useAnswer({ type: 'settings' }, view.settingsStamp);
  const fieldsNamed = (...keys: string[]): Field[] =>
    form?.sections.flatMap(({ fields }) => fields.filter(({ path }) => keys.includes(path.join('.')))) ?? [];
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), [index]);
  const { name: step, title, text } = STEPS[index] ?? STEPS[0];

  async function finish(): Promise<void> {
    await send({ type: 'keep-unasked-wristband-off' });
    await send({ type: 'prefer', preferences: { welcomed: true } });
    setIndex();
    setSafeguarding();
  }
  async function leaveStep(): Promise<void> {
    if (step === 'Done') return finish();
    if (step === 'Wake' && !(await send({ type: 'keep-unasked-wristband-off' }))) return;
    if (step === 'Test') {
      const reply = await send({ type: 'set-safeguards', except: declined });
      setSafeguarding({ declined, failures: reply?.answer ?? [] });
    }
    setIndex(index + 1);
  }
  function next(): void {
    if (isBusy) return;
    setBusy(true);
    void leaveStep().finally(() => setBusy(false));
  }
  function noteFlip(name: SwitchName, on: boolean): void {
    setSafeguarding({ declined: on ? declined.filter((other) => other !== name) : [...declined, name], failures: [] });
  }
  const isUntested = step === 'Test' && !view.drill?.verdict;

  return (
    <main class="welcome">
      <ol class="steps" aria-label="Steps">
        {STEPS.map(({ name }, place) => (
          <li key={name} class={place <= index ? 'reached' : undefined} aria-current={name === step && 'step'}>
            {name}
          </li>
        ))}
      </ol>
      <div class="welcome-step">
        {step === 'Sleep' && <p class="welcome-name">Welcome to Session Watchdog</p>}
        {step === 'Sleep' && found && <FoundAgents {...found} />}
        <header>
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          <p class="quiet">{text}</p>
        </header>
        {step === 'Sleep' && (
          <div class="card rows">
            <Fields fields={fieldsNamed('windowStartHour', 'windowEndHour', 'timeZone')} view={view} />
          </div>
        )}
        {step === 'Wake' && found && <WaysToWake {...found} />}
        {step === 'Allow' && (
          <>
            <RemedyPreset view={view} />
            {view.remedyPreset.chosen !== 'watch' && (
              <div class="card rows">
                {view.remedyPreset.chosen === 'answer' && found && <Telegram isPaired={found.isTelegramPaired} />}
                <Fields fields={fieldsNamed('restart.enabled')} view={view} />
              </div>
            )}
          </>
        )}
        {step === 'Test' && (
          <div class="card">
            <Drill view={view} target={null} label="Ring a test alarm" isPrimary={isUntested} />
          </div>
        )}
        {step === 'Done' && (
          <div class="card rows">
            <Safeguards stamp={view.settingsStamp} onFlip={noteFlip} />
            {failures.map((failure) => (
              <ErrorLine key={failure} text={failure} />
            ))}
          </div>
        )}
        <ErrorLine text={error} />
      </div>
      <footer class="row">
        {step !== 'Done' && (
          <button type="button" class="link" onClick={finish}>
            Skip set-up
          </button>
        )}
        <span class="far" />
        {index > 0 && (
          <button type="button" onClick={() => setIndex(index - 1)}>
            Back
          </button>
        )}
        <button type="button" class={isUntested ? undefined : 'primary'} aria-disabled={isBusy} onClick={next}>
          {step === 'Done' ? 'Finish' : 'Next'}
        </button>
      </footer>
    </main>
  );
}
