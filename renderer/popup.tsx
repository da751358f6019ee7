import './styles/base.css';
import './styles/parts.css';
import { AlarmClock, BellOff, CircleCheck, MessageCircleQuestionMark, Square, TriangleAlert } from 'lucide-preact';
import { type JSX, render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { NextStep } from '../main/contract/answers.ts';
import { type PopupContent, popupContent } from '../main/contract/popup.ts';
import type { View } from '../main/contract/view.ts';
import { muteFor, soundAlarm } from './alarm-sound.ts';
import { AnswerBox, CLICK_LOCK_MS, takesAnswer } from './answer-box.tsx';
import { useAction, useView } from './bridge.ts';
import { DELIVERY_WORDS } from './drill.tsx';
import { timeText } from './format.ts';
import { AgentMark, Counts, RunName } from './glance.tsx';
import { ErrorLine } from './parts.tsx';
import './styles/popup.css';

const SNOOZE_MINUTES = 10;
/** Longer than the popup stays to confirm an answer. */
const QUIET_WHILE_CONFIRMING_MS = 10_000;

function Popup(): JSX.Element | null {
  const view = useView();
  const [confirmation, confirm] = useState('');
  const content = view && popupContent(view);
  const isDrill = view?.drill?.running && view.drill.target === null;
  const isOver = view !== null && !content && !isDrill;
  useEffect(() => {
    if (!isOver) return undefined;
    muteFor(QUIET_WHILE_CONFIRMING_MS);
    return () => muteFor(0);
  }, [isOver]);

  if (!view) return null;
  if (content) return <Alarm view={view} content={content} confirmation={confirmation} confirm={confirm} />;
  if (isDrill) return <Drill hasPhone={Boolean(view.drill?.results.length)} />;
  return (
    <main class="over">
      <CircleCheck />
      <h1 aria-live="polite">{confirmation || 'The alarm is over.'}</h1>
    </main>
  );
}

/** True for a moment whenever `shown` changes, so that a click never acts on something that was not read. */
function useClickLock(shown: string): boolean {
  const [unlockedFor, setUnlockedFor] = useState<string | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setUnlockedFor(shown), CLICK_LOCK_MS);
    return () => {
      clearTimeout(timer);
      setUnlockedFor(null);
    };
  }, [shown]);
  return unlockedFor !== shown;
}

function Drill({ hasPhone }: { hasPhone: boolean }): JSX.Element {
  const { send, error } = useAction();
  const isLocked = useClickLock('drill');
  return (
    <main>
      <header>
        <h1>This is a test. Nothing is wrong.</h1>
      </header>
      <p>{hasPhone && 'If your phone can acknowledge it, do that there.'}</p>
      <footer>
        <ErrorLine text={error} />
        <button type="button" class="primary" disabled={isLocked} onClick={() => send({ type: 'answer-drill' })}>
          <BellOff />
          Acknowledge
        </button>
      </footer>
    </main>
  );
}

interface AlarmProps {
  view: View;
  content: PopupContent;
  /** What came of the last answer. */
  confirmation: string;
  confirm(outcome: string): void;
}

function Alarm({ view, content, confirmation, confirm }: AlarmProps): JSX.Element {
  const { lines, steps } = content;
  const { send, error } = useAction();
  const [chosen, choose] = useState<string | null>(null);
  const ids = lines.flatMap(({ faultIds }) => faultIds);
  // One at a time. The next takes its place once it has been answered.
  const step = steps.find(({ runId }) => runId === chosen) ?? steps.find(takesAnswer) ?? steps[0];
  const stoppable = ids.flatMap((id) => view.rows.filter((row) => row.id === id && row.canStop));
  const runToStop = stoppable.find(({ id }) => id === step?.runId) ?? stoppable[0];
  const isLocked = useClickLock([...ids, runToStop?.id].join());

  async function stop(sessionId: string): Promise<void> {
    const reply = await send({ type: 'stop', sessionId });
    if (reply) confirm(reply.answer);
  }
  function onAnswered(outcome: string): void {
    confirm(outcome);
    choose(null);
  }
  return (
    <main>
      <header>
        <h1>{view.countLabels.length > 0 ? <Counts labels={view.countLabels} /> : 'Session Watchdog needs you'}</h1>
        <span class="quiet clipped">{view.snapshot.mission?.name}</span>
      </header>
      {/* It is drawn last, but Tab comes to Acknowledge first. */}
      <footer>
        <ErrorLine text={error} />
        <p role="status">
          {confirmation && <CircleCheck />} {confirmation}
        </p>
        <button
          type="button"
          class={step && takesAnswer(step) ? undefined : 'primary'}
          disabled={isLocked}
          onClick={() => send({ type: 'ack' })}
        >
          <BellOff />
          Acknowledge
        </button>
        <button type="button" disabled={isLocked} onClick={() => send({ type: 'snooze', minutes: SNOOZE_MINUTES })}>
          <AlarmClock />
          Snooze {SNOOZE_MINUTES} min
        </button>
        {runToStop && (
          <button key={runToStop.id} type="button" disabled={isLocked} onClick={() => stop(runToStop.sessionId)}>
            <Square />
            Stop {ids.length === 1 ? 'it' : runToStop.shortName}
          </button>
        )}
        <small class="clipped">{describePagers(view)}</small>
      </footer>
      {/* Past the screen's height it scrolls, and the keyboard must reach it. */}
      <div class="fault-lines" role="alert" tabIndex={lines.length > 1 ? 0 : undefined}>
        <ul>
          {lines.map((line) => (
            <FaultLine key={line.faultIds[0]} line={line} view={view} steps={steps} shown={step} choose={choose} />
          ))}
        </ul>
      </div>
      {step && <AnswerBox step={step} onAnswered={onAnswered} />}
    </main>
  );
}

interface FaultLineProps {
  line: PopupContent['lines'][number];
  view: View;
  steps: NextStep[];
  shown: NextStep | undefined;
  choose(runId: string): void;
}

/** The reason, and then the names. Where several runs have something to show, a name is the button for its run's. */
function FaultLine({ line: { what, who, faultIds }, view, steps, shown, choose }: FaultLineProps): JSX.Element {
  const runs = faultIds.map((faultId) => view.rows.find(({ id }) => id === faultId));
  const names = who.map((name, index) => {
    const run = runs[index];
    const label = (
      <>
        {run && <AgentMark {...run} />}
        <RunName name={name} whole={run?.name} />
      </>
    );
    return run && steps.length > 1 && steps.some(({ runId }) => runId === run.id) ? (
      <button
        key={name}
        type="button"
        class="who"
        aria-pressed={run.id === shown?.runId}
        onClick={() => choose(run.id)}
      >
        {label}
      </button>
    ) : (
      <span key={name} class="who">
        {label}
      </span>
    );
  });
  return (
    <li>
      {runs[0]?.standing === 'asks' ? <MessageCircleQuestionMark /> : <TriangleAlert />}
      <div class="row">
        <strong>{what}</strong> {names}
      </div>
    </li>
  );
}

function describePagers(view: View): string {
  const deliveries = view.snapshot.incident?.deliveries ?? [];
  return deliveries
    .filter(({ pager }) => view.snapshot.pagers.some(({ name }) => name === pager))
    .map(({ pager, status, dueUtc }) =>
      status === 'waiting' ? `${pager} at ${timeText(dueUtc, view)}` : `${pager}: ${DELIVERY_WORDS[status]}`,
    )
    .join(' · ');
}

soundAlarm();
render(<Popup />, document.body);
