import type { JSX } from 'preact';
import type { DrillReport } from '../main/contract/readiness.ts';
import type { DrillTarget } from '../main/contract/requests.ts';
import type { View } from '../main/contract/view.ts';
import { type Action, useAction } from './bridge.ts';
import { ErrorLine, Sign } from './parts.tsx';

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

interface DrillProps {
  view: View;
  target: DrillTarget;
}

interface ButtonProps extends DrillProps {
  label: string;
  /** For a screen reader, where several buttons have the same label. */
  name?: string;
  isPrimary?: boolean;
}

/** A button that sends a test page, and how each pager fared. */
export function Drill(props: ButtonProps): JSX.Element {
  const { send, error } = useAction();
  return (
    <div class="drill">
      <div class="row">
        <DrillButton {...props} send={send} />
      </div>
      <ErrorLine text={error} />
      <DrillResult {...props} />
    </div>
  );
}

function reportOf({ view: { drill }, target }: DrillProps): DrillReport | null {
  return drill?.target === target ? drill : null;
}

export function DrillButton(props: ButtonProps & Pick<Action, 'send'>): JSX.Element {
  const { label, name, isPrimary, target, send } = props;
  const report = reportOf(props);
  return (
    <>
      <button
        type="button"
        class={isPrimary ? 'primary' : undefined}
        aria-label={name}
        onClick={() => send({ type: 'drill', target })}
      >
        {label}
      </button>
      {report?.running && target !== null && !report.acknowledgedBy && (
        <button type="button" onClick={() => send({ type: 'answer-drill' })}>
          Stop
        </button>
      )}
    </>
  );
}

export function DrillResult(drill: DrillProps): JSX.Element {
  const report = reportOf(drill);
  return (
    <div role="status" class="news">
      {report?.results.map(({ pager, status, detail }) => (
        <p key={pager} class="quiet">
          {pager}: {DELIVERY_WORDS[status]}
          {detail && !report.verdict?.text.includes(detail) && ` (${detail})`}
        </p>
      ))}
      {report?.verdict && (
        <div class="finding verdict">
          <Sign status={report.verdict.status} />
          <div>
            <strong>{report.verdict.text}</strong>
            {report.verdict.fix && <small>{report.verdict.fix}</small>}
          </div>
        </div>
      )}
      {report?.running && !report.acknowledgedBy && <p class="quiet">Press Acknowledge within a minute…</p>}
    </div>
  );
}
