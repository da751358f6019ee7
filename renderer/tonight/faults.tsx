import { BellOff, Check, MessageCircleQuestionMark, TriangleAlert } from 'lucide-preact';
import { Fragment, type JSX } from 'preact';
import type { FaultLineView } from '../../main/contract/snapshot.ts';
import type { View } from '../../main/contract/view.ts';
import { useAction } from '../bridge.ts';
import { minutesText, whenText } from '../format.ts';
import { RunName } from '../glance.tsx';
import { ErrorLine } from '../parts.tsx';

export function Faults({ view }: { view: View }): JSX.Element {
  const { faultLines, snoozedUntilUtc } = view.snapshot;
  const { send, error } = useAction();
  const unanswered = faultLines.filter(({ acknowledged }) => !acknowledged).length;
  async function acknowledge({ faultIds }: FaultLineView): Promise<void> {
    for (const only of faultIds) await send({ type: 'ack', only });
  }
  return (
    <section class="card faults" aria-labelledby="needs-you">
      <div class="row">
        <h2 id="needs-you">Needs you</h2>
        {unanswered > 0 && (
          <>
            <button type="button" class="primary far" onClick={() => send({ type: 'ack' })}>
              {unanswered > 1 ? 'Acknowledge all' : 'Acknowledge'}
            </button>
            {[10, 60].map((minutes) => (
              <button key={minutes} type="button" onClick={() => send({ type: 'snooze', minutes })}>
                Snooze {minutesText(minutes)}
                {snoozedUntilUtc && ' from now'}
              </button>
            ))}
          </>
        )}
      </div>
      <FaultLines view={view} onAcknowledge={unanswered > 1 ? acknowledge : undefined} />
      <ErrorLine text={error} />
    </section>
  );
}

interface FaultLinesProps {
  view: View;
  /** With it, each line that is not acknowledged has a button of its own. */
  onAcknowledge?(line: FaultLineView): void;
}

export function FaultLines({ view, onAcknowledge }: FaultLinesProps): JSX.Element {
  const asking = view.rows.filter(({ standing }) => standing === 'asks').map(({ id }) => id);
  return (
    <ul class="fault-lines">
      {view.snapshot.faultLines.map((line) => {
        const { what, who, faultIds, acknowledged } = line;
        const isQuestion = faultIds.some((id) => asking.includes(id));
        const Icon = acknowledged ? Check : isQuestion ? MessageCircleQuestionMark : TriangleAlert;
        return (
          <li key={faultIds[0]} class={acknowledged ? 'still' : isQuestion ? 'slow' : 'bad'}>
            <Icon aria-hidden />
            <p>
              <strong>{what}</strong>
              {who.map((name, index) => (
                <Fragment key={name}>
                  {index === 0 ? ' · ' : ', '}
                  <RunName name={name} />
                </Fragment>
              ))}
            </p>
            <small>{whatComesNext(line, view)}</small>
            {onAcknowledge && !acknowledged && (
              <button
                type="button"
                class="link"
                title="Acknowledge only this"
                aria-label={`Acknowledge only this: ${what}, ${who.join(', ')}`}
                onClick={() => onAcknowledge(line)}
              >
                <BellOff aria-hidden />
              </button>
            )}
          </li>
        );
      })}
    </ul>
  );
}

function whatComesNext({ faultIds, acknowledged, nextPageUtc, pagesSent }: FaultLineView, view: View): string {
  if (acknowledged) return 'acknowledged';
  if (faultIds.some((id) => view.ringingFor.includes(id))) return 'ringing';
  if (!nextPageUtc) return pagesSent > 0 ? 'rings no more' : 'will not ring';
  return `rings ${pagesSent > 0 ? 'again ' : ''}at ${whenText(nextPageUtc, view)}`;
}
