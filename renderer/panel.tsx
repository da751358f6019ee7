import { type JSX, render } from 'preact';
import { runsWithoutFault } from '../main/contract/snapshot.ts';
import { useAction, useView } from './bridge.ts';
import { ignoreRepeats, keepFocus } from './focus-and-input.ts';
import { RunLabel } from './glance.tsx';
import { ErrorLine } from './parts.tsx';
import { FaultLines } from './tonight/faults.tsx';
import { Overview } from './tonight/overview.tsx';
import { Verdict } from './tonight/readiness-list.tsx';
import { StandingSign, statusText } from './tonight/run-parts.tsx';
import './styles/base.css';
import './styles/parts.css';
import './styles/tonight.css';
import './styles/readiness.css';
import './styles/panel.css';

/** What a click on the tray opens: the counts, the faults, the other runs and Arm. */
function Panel(): JSX.Element | null {
  const view = useView();
  const { send, error } = useAction();
  if (!view) return null;
  const { armed, faults } = view.snapshot;
  return (
    <main class="panel">
      <Overview view={view} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll, and the keyboard must reach it */}
      <section class="listed" aria-label="Runs" tabIndex={0}>
        <FaultLines view={view} />
        <ul>
          {runsWithoutFault(view.rows, faults).map((run) => (
            <li key={run.id}>
              <StandingSign run={run} />
              <RunLabel run={run} />
              <small class="clipped">{statusText(run)}</small>
            </li>
          ))}
        </ul>
      </section>
      {faults.length === 0 && <Verdict view={view} />}
      <ErrorLine text={error} />
      <footer class="row">
        {faults.some(({ acknowledged }) => !acknowledged) && (
          <button type="button" class="primary" onClick={() => send({ type: 'ack' })}>
            Acknowledge
          </button>
        )}
        <button
          type="button"
          class={armed ? undefined : 'primary'}
          onClick={() => send({ type: armed ? 'disarm' : 'arm-tonight' })}
        >
          {armed ? 'Disarm' : 'Arm'}
        </button>
        <button type="button" class="far" onClick={() => send({ type: 'open-window' })}>
          Open the window
        </button>
      </footer>
    </main>
  );
}

keepFocus();
ignoreRepeats();
render(<Panel />, document.body);
