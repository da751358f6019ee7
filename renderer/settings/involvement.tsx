import type { JSX } from 'preact';
import type { View } from '../../main/contract.ts';
import { useAction } from '../bridge.ts';
import { ErrorLine } from '../parts.tsx';

export function Involvement({ view: { involvement } }: { view: View }): JSX.Element {
  const { send, error } = useAction();
  return (
    <div class="stack" role="radiogroup" aria-label="When a run stops">
      {involvement.options.map(({ value, label, hint }) => (
        <label class="check" key={value}>
          <input
            type="radio"
            name="involvement"
            checked={value === involvement.chosen}
            onChange={() => send({ type: 'involve', involvement: value })}
          />
          <span>
            {label}
            <small>{hint}</small>
          </span>
        </label>
      ))}
      {involvement.chosen === null && <p class="quiet">Your settings are a mix of these.</p>}
      <ErrorLine text={error} />
    </div>
  );
}
