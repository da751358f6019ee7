import { type JSX, render } from 'preact';
import { useAction, useView } from './bridge.ts';
import { ErrorLine } from './parts.tsx';
import './styles/base.css';

function Reminder(): JSX.Element {
  const view = useView();
  const { send, error } = useAction();
  return (
    <main>
      <h1>Watch tonight?</h1>
      <p role="status">{view?.snapshot.reminder} If the work stops, nobody will be woken.</p>
      <div class="row">
        <button type="button" class="primary" onClick={() => send({ type: 'arm-tonight' })}>
          Arm
        </button>
        <button type="button" onClick={() => send({ type: 'dismiss-reminder' })}>
          Not tonight
        </button>
      </div>
      <ErrorLine text={error} />
    </main>
  );
}

render(<Reminder />, document.body);
