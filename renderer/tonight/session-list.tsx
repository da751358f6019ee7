import type { JSX } from 'preact';
import type { SessionView, View } from '../../main/contract.ts';
import { ask } from '../bridge.ts';
import { agoText, TONES } from '../format.ts';
import { Card } from '../parts.tsx';

const ORDER: SessionView['role'][] = ['watched', 'left-out', 'finished', 'outside'];

export function SessionList({ view: { snapshot } }: { view: View }): JSX.Element {
  const isTroubled = ({ id }: SessionView): number => Number(snapshot.faults.some(({ sessionId }) => sessionId === id));
  const sessions = snapshot.sessions
    .filter(({ role }) => role !== 'superseded')
    .toSorted((a, b) => isTroubled(b) - isTroubled(a) || ORDER.indexOf(a.role) - ORDER.indexOf(b.role));
  return (
    <Card title="Sessions">
      {sessions.length === 0 ? (
        <p class="empty">No session in the last 24 hours. Start Claude Code, and it appears here by itself.</p>
      ) : (
        <ul class="sessions">
          {sessions.map((session) => (
            <SessionRow key={session.id} session={session} isArmed={snapshot.armed} />
          ))}
        </ul>
      )}
    </Card>
  );
}

function SessionRow({ session, isArmed }: { session: SessionView; isArmed: boolean }): JSX.Element {
  const { id, cwd, folder, title, state, description, lastProgressUtc, role } = session;
  const isWatched = role === 'watched';
  const verb = isWatched ? 'Leave out' : 'Watch again';
  return (
    <li>
      <div class="who">
        <strong title={cwd}>{folder}</strong>
        <small title={title ?? undefined}>{title ?? cwd}</small>
      </div>
      <span class={`badge ${TONES[state]}`}>{state}</span>
      <div class="what">
        {description !== state && <span>{description}</span>}
        <small>{lastProgressUtc ? `Last activity ${agoText(lastProgressUtc)}` : 'No activity yet'}</small>
      </div>
      {isWatched || role === 'left-out' ? (
        <button
          type="button"
          class="link"
          aria-label={`${verb} ${folder}`}
          onClick={() => ask({ type: 'leave-out', sessionId: id, leftOut: isWatched })}
        >
          {verb}
        </button>
      ) : (
        <small>{role === 'finished' ? 'Finished' : isArmed && 'Not watched'}</small>
      )}
    </li>
  );
}
