import type { JSX } from 'preact';
import type { View } from '../../main/contract/view.ts';
import { useAction } from '../bridge.ts';
import { ErrorLine } from '../parts.tsx';

export function RemedyPreset({ view: { remedyPreset } }: { view: View }): JSX.Element {
  const { send, error } = useAction();
  return (
    <div class="stack presets" role="radiogroup" aria-label="How much it may do">
      {remedyPreset.options.map(({ value, label, hint }) => (
        <label class="card check" key={value}>
          <input
            type="radio"
            name="remedyPreset"
            checked={value === remedyPreset.chosen}
            onChange={() => send({ type: 'choose-remedy-preset', remedyPreset: value })}
          />
          <span>
            <strong>{label}</strong>
            <small>{hint}</small>
          </span>
        </label>
      ))}
      {remedyPreset.chosen === null && <p class="quiet">Your settings are a mix of these.</p>}
      <ErrorLine text={error} />
    </div>
  );
}
