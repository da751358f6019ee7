import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAction, useAnswer } from '../bridge.ts';
import { Check, ErrorLine } from '../parts.tsx';

export function Switches(): JSX.Element {
  const { send, error } = useAction();
  const [changes, setChanges] = useState(0);
  const switches = useAnswer({ type: 'switches' }, changes);
  return (
    <>
      {switches?.map(({ name, title, text, on }) => (
        <Check
          key={name}
          label={title}
          hint={text}
          checked={on}
          onChange={(wanted) => send({ type: 'switch', name, on: wanted }).then(() => setChanges((count) => count + 1))}
        />
      ))}
      <ErrorLine text={error} />
    </>
  );
}
