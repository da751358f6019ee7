import type { JSX } from 'preact';
import type { View } from '../../main/contract.ts';
import { ask } from '../bridge.ts';
import { agoText, ENDING_TONES, TONES } from '../format.ts';
import { Card } from '../parts.tsx';

type Row = View['rows'][number];

export function RunList({ view: { rows, snapshot } }: { view: View }): JSX.Element {
  return (
    <Card title="Runs">
      {rows.length === 0 ? (
        <p class="empty">No run in the last 24 hours. Start an agent, and it appears here by itself.</p>
      ) : (
        <ul class="runs">
          {rows.map((run) => (
            <RunRow key={run.id} run={run} isArmed={snapshot.armed} />
          ))}
        </ul>
      )}
    </Card>
  );
}

function RunRow({ run, isArmed }: { run: Row; isArmed: boolean }): JSX.Element {
  const { sessionId, name, note, cwd, title, state, ending, description, lastProgressUtc, role, isBetweenSessions } =
    run;
  const isWatched = role === 'watched';
  const verb = isWatched ? 'Leave out' : 'Watch again';
  const endingTone = ending && ENDING_TONES[ending];
  const [badge, tone] = isBetweenSessions
    ? ['loop', 'asleep']
    : endingTone
      ? [ending, endingTone]
      : [state, TONES[state]];
  return (
    <li>
      <div>
        <strong title={cwd}>{name}</strong>
        {note && <small>{note}</small>}
        <small class="clipped" title={title ?? cwd}>
          {title ?? cwd}
        </small>
      </div>
      <span class={`badge ${tone}`}>{badge}</span>
      <div class="what">
        {description !== state && <span>{description}</span>}
        <small>{lastProgressUtc ? `Last activity ${agoText(lastProgressUtc)}` : 'No activity yet'}</small>
      </div>
      {isWatched || role === 'left-out' ? (
        <button
          type="button"
          class="link"
          aria-label={`${verb} ${name}`}
          onClick={() => ask({ type: 'leave-out', sessionId, leftOut: isWatched })}
        >
          {verb}
        </button>
      ) : (
        <small>{role === 'finished' ? 'Finished' : isArmed && 'Not watched'}</small>
      )}
    </li>
  );
}
