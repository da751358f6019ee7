import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { View } from '../../main/contract.ts';
import { useAnswer } from '../bridge.ts';
import { dayText, minutesText, timeText } from '../format.ts';
import { Card } from '../parts.tsx';
import { NightPlot } from './night-plot.tsx';
import { Story } from './story.tsx';

export function History({ view }: { view: View }): JSX.Element {
  const minute = Math.floor(Date.now() / 60_000);
  const nights = useAnswer({ type: 'nights' }, [view.snapshot.outcome, view.hour12, minute]);
  const [chosen, choose] = useState('');
  const night = nights?.find(({ startedUtc }) => startedUtc === chosen) ?? nights?.[0];
  return (
    <>
      <div class="hero">
        <h1>History</h1>
        {night && (
          <select aria-label="Night" value={night.startedUtc} onChange={(event) => choose(event.currentTarget.value)}>
            {nights?.map(({ startedUtc, name }) => (
              <option key={startedUtc} value={startedUtc}>
                {dayText(startedUtc, view)} · {name}
              </option>
            ))}
          </select>
        )}
      </div>
      {nights?.length === 0 && (
        <p class="card empty">No night has been watched yet. Arm a mission, and in the morning its story is here.</p>
      )}
      {night && (
        <>
          <Card
            title={`${timeText(night.startedUtc, view)} to ${night.ending ? timeText(night.endedUtc, view) : 'now'}`}
          >
            <dl class="totals">
              {Object.entries({
                [night.lanes.length > 1 ? 'Worked, all sessions' : 'Worked']: minutesText(night.workedMinutes),
                Lost: minutesText(night.lostMinutes),
                Pages: night.pages,
              }).map(([name, value]) => (
                <div key={name}>
                  <dt>{name}</dt>
                  <dd>{value}</dd>
                </div>
              ))}
            </dl>
            <NightPlot night={night} view={view} />
          </Card>
          <Card title={night.pages > 0 ? 'Why was I woken?' : 'Why was I not woken?'}>
            {night.explanation.map((sentence) => (
              <p key={sentence}>{sentence}</p>
            ))}
          </Card>
          <Card title="What happened">
            <Story entries={night.story} view={view} />
          </Card>
        </>
      )}
    </>
  );
}
