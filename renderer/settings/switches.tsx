import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Switch, SwitchName } from '../../main/contract/settings.ts';
import { useAction, useAnswer } from '../bridge.ts';
import { ErrorLine } from '../parts.tsx';
import { Toggle } from './toggle.tsx';

export function Switches({ names }: { names: SwitchName[] }): JSX.Element {
  const all = useAnswer({ type: 'switches' }) ?? [];
  return <SwitchList switches={all.filter(({ name }) => names.includes(name))} />;
}

/** The switches that the first run has turned on by itself, as the system has them now. */
export function Safeguards({ stamp, onFlip }: { stamp: string } & Pick<SwitchListProps, 'onFlip'>): JSX.Element {
  return <SwitchList switches={useAnswer({ type: 'safeguards' }, stamp) ?? []} onFlip={onFlip} />;
}

interface SwitchListProps {
  switches: Switch[];
  onFlip?(name: SwitchName, on: boolean): void;
}

function SwitchList({ switches, onFlip }: SwitchListProps): JSX.Element {
  const { send, error } = useAction();
  // The system takes a moment, so a switch shows what was asked until it turns out otherwise.
  const [asked, setAsked] = useState<Partial<Record<SwitchName, boolean>>>({});
  async function flip(name: SwitchName, on: boolean): Promise<void> {
    setAsked((others) => ({ ...others, [name]: on }));
    onFlip?.(name, on);
    if (!(await send({ type: 'switch', name, on }))) setAsked((others) => ({ ...others, [name]: !on }));
  }
  return (
    <>
      {switches.map(({ name, title, text, on, isFixed }) => (
        <Toggle
          key={name}
          label={title}
          hint={text}
          on={asked[name] ?? on}
          isFixed={isFixed}
          onChange={(wanted) => flip(name, wanted)}
        />
      ))}
      <ErrorLine text={error} />
    </>
  );
}
