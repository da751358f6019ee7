import { type JSX, render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import alarmSound from '../assets/alarm.wav';
import type { View } from '../main/contract.ts';
import { useAction, useView } from './bridge.ts';
import { DELIVERY_WORDS } from './drill.tsx';
import { timeText } from './format.ts';
import './styles/popup.css';

const SNOOZE_MINUTES = 10;
/** A click that was on its way to another window must not answer. */
const DEAF_FOR_MS = 700;

function Popup(): JSX.Element | null {
  const view = useView();
  const { send, error } = useAction();
  const [isDeaf, setDeaf] = useState(true);
  // Also when a real page takes the place of a drill.
  useEffect(() => {
    setDeaf(true);
    const timer = setTimeout(() => setDeaf(false), DEAF_FOR_MS);
    return () => clearTimeout(timer);
  }, [view?.snapshot.incident?.ringing]);
  if (!view) return null;

  const incident = view.snapshot.incident?.ringing ? view.snapshot.incident : null;
  const [reason = 'This is a test. Nothing is wrong.', ...others] = incident?.reason.split('; ') ?? [];
  const [, who, what = reason] = /^(.*?:) (.*)$/.exec(reason) ?? [];
  return (
    <main>
      <p class="kicker">{incident ? `Claude has stopped · ${view.snapshot.mission?.name ?? ''}` : 'Drill'}</p>
      <div class="reason" role="alert">
        <h1 class={what.length > 56 ? 'longest' : what.length > 30 ? 'long' : undefined}>
          {who && <span>{who} </span>}
          {what}
        </h1>
        {others.length > 0 && <p>Also: {others.join('; ')}</p>}
      </div>
      <p class="pagers">{error ?? describePagers(view)}</p>
      <div class="answers">
        <button
          type="button"
          class="acknowledge"
          disabled={isDeaf}
          onClick={() => send({ type: incident ? 'ack' : 'answer-drill' })}
        >
          Acknowledge
        </button>
        {incident && (
          <button type="button" disabled={isDeaf} onClick={() => send({ type: 'snooze', minutes: SNOOZE_MINUTES })}>
            Snooze {SNOOZE_MINUTES} min
          </button>
        )}
      </div>
    </main>
  );
}

function describePagers(view: View): string {
  const deliveries = view.snapshot.incident?.deliveries ?? [];
  return deliveries
    .map(({ pager, status, dueUtc }) =>
      status === 'waiting' ? `${pager} at ${timeText(dueUtc, view)}` : `${pager}: ${DELIVERY_WORDS[status]}`,
    )
    .join(' · ');
}

// Outside the view, so that nothing that goes wrong in drawing can keep it from sounding.
const alarm = Object.assign(new Audio(alarmSound), { loop: true });
const sound = (): void => void (alarm.paused && alarm.play().catch(() => {}));
document.head.append(alarm);
sound();
// A media key, or headphones being unplugged, pauses it.
setInterval(sound, 1000);

render(<Popup />, document.body);
