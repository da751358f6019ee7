import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { SettingsTab } from '../../main/contract/settings.ts';
import type { View } from '../../main/contract/view.ts';
import { useAction } from '../bridge.ts';
import { useDraft } from '../drafts.ts';
import { Story } from '../history/story.tsx';
import { ErrorLine, Sign } from '../parts.tsx';
import { ArmForm } from './arm-form.tsx';
import { Faults } from './faults.tsx';
import { Overview } from './overview.tsx';
import { Plan } from './plan.tsx';
import { ReadinessList } from './readiness-list.tsx';
import { RunList } from './run-list.tsx';

interface TonightProps {
  view: View;
  onSettings(tab: SettingsTab): void;
  onHistory(): void;
}

export function Tonight({ view, onSettings, onHistory }: TonightProps): JSX.Element {
  const { mission, faults, problems, remarks, snoozedUntilUtc } = view.snapshot;
  const { send, error } = useAction();
  const night = mission?.startedUtc ?? 'unarmed';
  const [optionsOf, setOptionsOf] = useDraft<string>('options-open');
  const showsOptions = optionsOf === night;
  // Arming or disarming, from anywhere, closes the options.
  useEffect(() => void (optionsOf && !showsOptions && setOptionsOf()), [night]);
  return (
    <>
      <Overview view={view}>
        {snoozedUntilUtc && (
          <button type="button" onClick={() => send({ type: 'cancel-snooze' })}>
            Cancel the snooze
          </button>
        )}
        {view.unseenNight && (
          <button type="button" onClick={onHistory}>
            See last night
          </button>
        )}
        <button
          type="button"
          aria-expanded={showsOptions}
          onClick={() => setOptionsOf(showsOptions ? undefined : night)}
        >
          Options
        </button>
        {mission && (
          <button key="disarm" type="button" onClick={() => send({ type: 'disarm' })}>
            Disarm
          </button>
        )}
        {!mission && !showsOptions && (
          <button key="arm" type="button" class="primary" onClick={() => send({ type: 'arm' })}>
            Arm
          </button>
        )}
      </Overview>
      <ErrorLine text={error} />
      {faults.length > 0 && <Faults view={view} />}
      {problems.length > 0 && (
        <ul class="stack tight problems" aria-label="Problems">
          {problems.map((problem) => (
            <li key={problem} class="finding">
              <Sign status="warn" /> {problem}
            </li>
          ))}
        </ul>
      )}
      {showsOptions && <ArmForm view={view} onArmed={() => setOptionsOf()} />}
      {showsOptions && <Plan view={view} />}
      <RunList view={view} />
      <ReadinessList view={view} onSettings={onSettings} />
      {remarks.length > 0 && (
        <details>
          <summary>What the watchdog has done ({remarks.length})</summary>
          <Story entries={remarks} view={view} />
        </details>
      )}
    </>
  );
}
