import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import attention from '../../assets/tray/attention.svg';
import broken from '../../assets/tray/broken.svg';
import disarmed from '../../assets/tray/disarmed.svg';
import incident from '../../assets/tray/incident.svg';
import waiting from '../../assets/tray/waiting.svg';
import watching from '../../assets/tray/watching.svg';
import type { FaultView, View } from '../../main/contract.ts';
import { useAction } from '../bridge.ts';
import { minutesText, whenText } from '../format.ts';
import { Story } from '../history/story.tsx';
import { Card, ErrorLine } from '../parts.tsx';
import { ArmForm } from './arm-form.tsx';
import { ReadinessList } from './readiness-list.tsx';
import { SessionList } from './session-list.tsx';

const ICONS = { attention, broken, disarmed, incident, waiting, watching };

export function Tonight({ view }: { view: View }): JSX.Element {
  const { condition, mission, faults, problems, remarks } = view.snapshot;
  const { send, error } = useAction();
  const [isChanging, setChanging] = useState(false);
  return (
    <>
      <div class="hero">
        <img src={ICONS[condition]} alt={condition} width={48} height={48} />
        <div>
          <h1>{mission?.name ?? 'Not armed'}</h1>
          <p class="quiet">{describeMission(view)}</p>
        </div>
        {mission && (
          <div class="row">
            <button type="button" aria-expanded={isChanging} onClick={() => setChanging(!isChanging)}>
              Change
            </button>
            <button type="button" onClick={() => send({ type: 'disarm' })}>
              Disarm
            </button>
          </div>
        )}
      </div>
      <ErrorLine text={error} />
      {faults.length > 0 && <Faults view={view} />}
      {problems.length > 0 && (
        <Card title="Problems">
          {problems.map((problem) => (
            <p key={problem} class="caution">
              {problem}
            </p>
          ))}
        </Card>
      )}
      {(!mission || isChanging) && <ArmForm view={view} onArmed={() => setChanging(false)} />}
      <SessionList view={view} />
      {remarks.length > 0 && (
        <Card title="Along the way">
          <Story entries={remarks} view={view} />
        </Card>
      )}
      <ReadinessList view={view} />
    </>
  );
}

function describeMission(view: View): string {
  const { mission, paging, inWindow, snoozedUntilUtc } = view.snapshot;
  if (!mission) return 'Nobody will be woken until you arm.';
  const left = `${minutesText((Date.parse(mission.expiresUtc) - Date.now()) / 60_000)} left`;
  if (!paging) return `${left} · It ends before the window opens, so nothing will page`;
  const start = snoozedUntilUtc ?? (inWindow ? null : paging.startsUtc);
  return `${left} · ${snoozedUntilUtc ? 'Snoozed. ' : ''}Paging ${start ? `from ${whenText(start, view)}` : 'now'} until ${whenText(paging.endsUtc, view)}`;
}

function Faults({ view }: { view: View }): JSX.Element {
  const { faults } = view.snapshot;
  const { send, error } = useAction();
  const outlook = ({ acknowledged, nextPageUtc, pagesSent }: FaultView): string => {
    if (acknowledged) return 'acknowledged';
    return nextPageUtc ? `pages ${pagesSent > 0 ? 'again ' : ''}at ${whenText(nextPageUtc, view)}` : 'no more pages';
  };
  return (
    <Card title="Needs you">
      <ul class="faults">
        {faults.map((fault) => (
          <li key={fault.sessionId}>
            <strong>{fault.reason}</strong> <span class="quiet">{outlook(fault)}</span>
          </li>
        ))}
      </ul>
      {faults.some(({ acknowledged }) => !acknowledged) && (
        <div class="row">
          <button type="button" class="primary" onClick={() => send({ type: 'ack' })}>
            Acknowledge
          </button>
          {[10, 60].map((minutes) => (
            <button key={minutes} type="button" onClick={() => send({ type: 'snooze', minutes })}>
              Snooze {minutesText(minutes)}
            </button>
          ))}
        </div>
      )}
      <ErrorLine text={error} />
    </Card>
  );
}
