import type { JSX } from 'preact';
import type { DrillReport, DrillTarget, View } from '../main/contract.ts';
import { useAction } from './bridge.ts';
import { ErrorLine } from './parts.tsx';

export const DELIVERY_WORDS: Record<DrillReport['results'][number]['status'], string> = {
  waiting: 'waiting',
  sending: 'sending',
  delivered: 'sent',
  unknown: 'no answer',
  retry: 'failed',
  failed: 'failed',
  declined: 'not sent',
  cancelled: 'cancelled',
};

/** A button that sends a test page, and how each pager fared. */
export function Drill({ view, target, label }: { view: View; target: DrillTarget; label: string }): JSX.Element {
  const { send, error } = useAction();
  const report = view.drill?.target === target ? view.drill : null;
  return (
    <div class="drill">
      <div class="row">
        <button type="button" onClick={() => send({ type: 'drill', target })}>
          {label}
        </button>
        {report?.running && target !== null && !report.acknowledgedBy && (
          <button type="button" onClick={() => send({ type: 'answer-drill' })}>
            Stop
          </button>
        )}
      </div>
      <ErrorLine text={error} />
      <div role="status">
        {report?.results.map(({ pager, status, detail }) => (
          <p key={pager} class={DELIVERY_WORDS[status] === 'failed' ? 'error' : undefined}>
            {pager}: {DELIVERY_WORDS[status]}
            {detail && ` (${detail})`}
          </p>
        ))}
        {report?.acknowledgedBy && <p class="success">Acknowledged from {report.acknowledgedBy}.</p>}
        {report?.running && !report.acknowledgedBy && (
          <p class="quiet">Waiting up to a minute for your acknowledgement…</p>
        )}
      </div>
    </div>
  );
}
