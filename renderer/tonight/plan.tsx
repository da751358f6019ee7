import type { JSX } from 'preact';
import type { View } from '../../main/contract/view.ts';
import { useAction } from '../bridge.ts';
import { Card, Check, Copy, ErrorLine } from '../parts.tsx';

const CLOSING_REQUEST =
  'When all the work is finished and verified, make "WATCHDOG: DONE" the last line of your final reply; ' +
  'if you cannot go on without me, make it "WATCHDOG: NEEDS YOU" and the reason.';

export function Plan({ view: { plan, wristband, snapshot } }: { view: View }): JSX.Element {
  const { send, error } = useAction();
  return (
    <Card title={snapshot.armed ? 'What would happen' : 'What would happen once armed'}>
      <ol class="stack tight plan">
        {plan.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ol>
      {wristband !== 'none' && (
        <Check
          label="Let the wristband shock me"
          checked={wristband === 'on'}
          onChange={(value) => send({ type: 'set', path: ['wristband'], value })}
        />
      )}
      <ErrorLine text={error} />
      <p class="quiet">With this in its prompt, an agent says plainly when it is done or needs you:</p>
      <div class="paste">
        <Copy text={CLOSING_REQUEST} />
      </div>
    </Card>
  );
}
