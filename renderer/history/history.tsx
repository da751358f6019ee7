import { Moon } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Night } from '../../main/contract/night.ts';
import type { View } from '../../main/contract/view.ts';
import { ask, useAnswer } from '../bridge.ts';
import { dayText, dollarText, minutesText, plural, timeText } from '../format.ts';
import { Counts } from '../glance.tsx';
import { NightPicker } from './night-picker.tsx';
import { NightPlot } from './night-plot.tsx';
import { Problems } from './problems.tsx';
import { RunResult } from './runs.tsx';
import { Story } from './story.tsx';

export function History({ view }: { view: View }): JSX.Element | null {
  const { outcome, armed, counts } = view.snapshot;
  const minute = Math.floor(Date.now() / 60_000);
  const nights = useAnswer({ type: 'nights' }, [outcome, armed, counts, view.hour12, view.settingsStamp, minute]);
  const [chosen, choose] = useState('');
  useEffect(() => {
    if (!view.unseenNight) return;
    choose('');
    void ask({ type: 'prefer', preferences: { nightSeen: view.unseenNight } });
  }, [view.unseenNight]);
  if (!nights) return null;
  const night = nights.find(({ startedUtc }) => startedUtc === chosen) ?? nights[0];
  if (!night)
    return (
      <div class="stack no-nights">
        <Moon />
        <h1>No night has been watched yet</h1>
        <p class="quiet">Arm before bed, and in the morning this page says what came of it.</p>
      </div>
    );
  return (
    <>
      <div class="night-head">
        <div>
          <h1>
            <Counts labels={night.countLabels} />
          </h1>
          <p class="quiet clipped" title={night.name}>
            {dayText(night.startedUtc, view)}, {timeText(night.startedUtc, view)} to{' '}
            {night.ending ? timeText(night.endedUtc, view) : 'now'} · {night.name}
          </p>
        </div>
        {nights.length > 1 && (
          <NightPicker nights={nights} chosen={night} view={view} onChoose={({ startedUtc }) => choose(startedUtc)} />
        )}
      </div>
      <NightCards key={night.startedUtc} night={night} view={view} />
    </>
  );
}

function NightCards({ night, view }: { night: Night; view: View }): JSX.Element {
  return (
    <>
      <section class="card timeline" aria-label="Totals and timeline">
        <Totals night={night} />
        <NightPlot night={night} view={view} />
      </section>
      <Problems night={night} view={view} />
      {night.runs.map((run) => (
        <RunResult key={run.id} run={run} view={view} />
      ))}
      <details class="card whole-story">
        <summary>Everything that happened</summary>
        <Story entries={night.story} view={view} />
      </details>
    </>
  );
}

function Totals({ night: { workedMinutes, lostMinutes, pages, runs } }: { night: Night }): JSX.Element {
  const commits = runs.flatMap((run) => run.commits).length;
  const costs = runs.flatMap(({ costUsd }) => costUsd ?? []);
  const isPartial = runs.some(({ tokens, costUsd }) => tokens !== null && costUsd === null);
  const usd = costs.reduce((sum, cost) => sum + cost, 0);
  return (
    <ul class="night-totals">
      <Total value={minutesText(workedMinutes)} label="worked" />
      <Total value={minutesText(lostMinutes)} label="lost" />
      <Total value={pages} label={plural(pages, 'page')} />
      {commits > 0 && <Total value={commits} label={plural(commits, 'commit')} />}
      {costs.length > 0 && <Total value={dollarText(usd)} label={`${isPartial ? 'or more, ' : ''}at API prices`} />}
    </ul>
  );
}

function Total({ value, label }: { value: string | number; label: string }): JSX.Element {
  return (
    <li>
      <strong>{value}</strong> {label}
    </li>
  );
}
