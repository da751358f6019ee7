import { BellRing, Check, type LucideIcon, PenLine, RotateCw } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Night, Span, StateSpan } from '../../main/contract/night.ts';
import type { View } from '../../main/contract/view.ts';
import { TONES, timeText } from '../format.ts';
import { RunLabel } from '../glance.tsx';

const MARKS: Record<Night['marks'][number]['kind'], { Icon: LucideIcon; tone: string; label: string }> = {
  page: { Icon: BellRing, tone: 'bad', label: 'paged' },
  ack: { Icon: Check, tone: 'good', label: 'you answered' },
  nudge: { Icon: RotateCw, tone: 'asleep', label: 'stepped in' },
  note: { Icon: PenLine, tone: 'asleep', label: 'note' },
};
const SWATCHES = {
  good: 'working',
  slow: 'waiting',
  bad: 'broken',
  asleep: 'sleeping',
  still: 'at rest',
  window: 'may wake you',
  gap: 'unwatched',
};
const TICK_MINUTES = [1, 5, 15, 30, 60, 120, 240, 720, 1440, 10_080];
const MOST_TICKS = 7;
const SPANS_READ_OUT = 20;

export function NightPlot({ night, view }: { night: Night; view: View }): JSX.Element {
  const start = Date.parse(night.startedUtc);
  const length = Math.max(Date.parse(night.endedUtc) - start, 1);
  const percent = (time: number): number => Math.min(Math.max(((time - start) / length) * 100, 0), 100);
  const left = (time: number) => ({ left: `${percent(time)}%` });
  const place = ({ fromUtc, toUtc }: Span) => ({
    ...left(Date.parse(fromUtc)),
    right: `${100 - percent(Date.parse(toUtc))}%`,
  });
  const range = ({ fromUtc, toUtc }: Span): string => `${timeText(fromUtc, view)} to ${timeText(toUtc, view)}`;
  const describe = (span: StateSpan): string => `${span.state} ${range(span)}`;

  const tick = (TICK_MINUTES.find((minutes) => length / (minutes * 60_000) <= MOST_TICKS) ?? 10_080) * 60_000;
  const firstTick = Math.ceil(start / tick) * tick;
  const ticks = Array.from({ length: MOST_TICKS + 1 }, (_, index) => firstTick + index * tick).filter(
    (time) => time <= start + length,
  );

  const lanes = night.runs.map((run) => ({ run, spans: night.lanes.find(({ id }) => id === run.id)?.spans ?? [] }));

  return (
    <figure class="plot" style={{ '--letters': Math.max(0, ...night.runs.map(({ shortName }) => shortName.length)) }}>
      <div class="lanes">
        <div class="backdrop">
          {night.windows.map((span) => (
            <i key={span.fromUtc} class="window" style={place(span)} />
          ))}
          {night.gaps.map((span) => (
            <i key={span.fromUtc} class="gap" style={place(span)} title={`Unwatched, ${range(span)}`} />
          ))}
        </div>
        {night.marks.length > 0 && (
          <div class="lane marks" aria-hidden="true">
            <span />
            <div>
              {night.marks.map(({ kind, utc, text }, index) => (
                <b
                  key={`${utc} ${index}`}
                  class={kind}
                  style={left(Date.parse(utc))}
                  title={`${timeText(utc, view)} ${text}`}
                >
                  <Mark kind={kind} />
                </b>
              ))}
            </div>
          </div>
        )}
        {lanes.map(({ run, spans }) => (
          <div key={run.id} class="lane">
            <RunLabel run={run} />
            <div role="img" aria-label={spans.slice(-SPANS_READ_OUT).map(describe).join(', ') || 'no time'}>
              {spans.map((span) => (
                <i
                  key={span.fromUtc}
                  class={toneOf(span)}
                  style={place(span)}
                  title={`${span.state}${span.cause ? ` (${span.cause})` : ''}, ${range(span)}`}
                />
              ))}
            </div>
          </div>
        ))}
        {lanes.length === 0 && <p class="empty">No run took part.</p>}
      </div>
      <div class="lane axis" aria-hidden="true">
        <span />
        <div>
          {ticks.map((time) => (
            <small key={time} style={left(time)}>
              {timeText(time, view)}
            </small>
          ))}
        </div>
      </div>
      <Legend night={night} />
    </figure>
  );
}

/** Names only what the plot shows. */
function Legend({ night: { lanes, windows, gaps, marks } }: { night: Night }): JSX.Element {
  const tones = lanes.flatMap(({ spans }) => spans.map(toneOf));
  const shown = new Set([...tones, windows.length > 0 && 'window', gaps.length > 0 && 'gap']);
  return (
    <figcaption>
      {Object.entries(SWATCHES)
        .filter(([name]) => shown.has(name))
        .map(([name, label]) => (
          <span key={name}>
            <i class={name} /> {label}
          </span>
        ))}
      {[...new Set(marks.map(({ kind }) => kind))].map((kind) => (
        <span key={kind}>
          <Mark kind={kind} /> {MARKS[kind].label}
        </span>
      ))}
    </figcaption>
  );
}

function Mark({ kind }: { kind: keyof typeof MARKS }): JSX.Element {
  const { Icon, tone } = MARKS[kind];
  return <Icon class={`sign ${tone}`} />;
}

/** Rest that was lost time is drawn as waiting. */
function toneOf({ state, isLost }: StateSpan): string {
  return isLost && TONES[state] === 'still' ? 'slow' : TONES[state];
}
