import type { JSX } from 'preact';
import type { Readiness, View } from '../../main/contract.ts';
import { useAnswer } from '../bridge.ts';
import { Drill } from '../drill.tsx';
import { Card } from '../parts.tsx';

const MARKS: Record<Readiness['status'], { sign: string; label: string }> = {
  fail: { sign: '✕', label: 'Failed' },
  warn: { sign: '!', label: 'Warning' },
  ok: { sign: '✓', label: 'Passed' },
};

export function ReadinessList({ view }: { view: View }): JSX.Element {
  const { mission, problems, sessions } = view.snapshot;
  const isAnyAtWork = sessions.some(({ state }) => state === 'working');
  const halfMinute = Math.floor(Date.now() / 30_000);
  const list = useAnswer({ type: 'readiness' }, [mission, problems, isAnyAtWork, view.settingsStamp, halfMinute]);
  const rank = ({ status }: Readiness): number => Object.keys(MARKS).indexOf(status);
  return (
    <Card title="Before bed">
      <ul class="readiness">
        {list
          ?.toSorted((a, b) => rank(a) - rank(b))
          .map(({ id, status, text, fix }) => (
            <li key={id}>
              <span class={`sign ${status}`} role="img" aria-label={MARKS[status].label}>
                {MARKS[status].sign}
              </span>
              <div>
                {text}
                {fix && <small>{fix}</small>}
              </div>
            </li>
          ))}
      </ul>
      <Drill view={view} target={null} label="Send a test page" />
    </Card>
  );
}
