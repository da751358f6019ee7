import { ChevronDown, ChevronUp } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { LimitView, Readiness, ReadinessReport } from '../../main/contract/readiness.ts';
import type { SettingsTab } from '../../main/contract/settings.ts';
import type { View } from '../../main/contract/view.ts';
import { useAction, useAnswer } from '../bridge.ts';
import { Drill } from '../drill.tsx';
import { AgentMark } from '../glance.tsx';
import { ErrorLine, Sign } from '../parts.tsx';

const ASKS_AGAIN_AFTER_MS = 1000;

type Button = NonNullable<Readiness['button']>;

/** Whether the night will survive, what to mend, and the agents' limits. */
export function ReadinessList({ view, onSettings }: { view: View; onSettings(tab: SettingsTab): void }): JSX.Element {
  const { report, askAgain } = useReadiness(view);
  const { send, error } = useAction();
  const [showsPassed, setShowsPassed] = useState(false);
  const { warnings = [], passed = [], limits = [] } = report ?? {};

  async function press(button: Button): Promise<void> {
    if ('tab' in button) return onSettings(button.tab);
    await send(button.request);
    askAgain();
  }
  return (
    <section class="card before-bed" aria-label="Before bed">
      <div class="row">
        <h2 aria-live="polite">
          <VerdictLine report={report} />
        </h2>
        {report && (
          <button type="button" class="link" aria-expanded={showsPassed} onClick={() => setShowsPassed(!showsPassed)}>
            {passed.length} passed {showsPassed ? <ChevronUp /> : <ChevronDown />}
          </button>
        )}
      </div>
      <Drill view={view} target={null} label="Send a test page" />
      <ErrorLine text={error} />
      {warnings.length > 0 && <Checks checks={warnings} onPress={press} />}
      {limits.length > 0 && (
        <ul class="limits" aria-label="Limits">
          {limits.map((limit, index) => (
            <Limit key={index} limit={limit} />
          ))}
        </ul>
      )}
      {showsPassed && <Checks checks={passed} onPress={press} />}
    </section>
  );
}

/** The verdict alone, in one short line. */
export function Verdict({ view }: { view: View }): JSX.Element {
  return <VerdictLine report={useReadiness(view).report} />;
}

/** Asks again whenever something that bears on the answer has changed, and twice a minute. */
function useReadiness(view: View): { report: ReadinessReport | null; askAgain(): void } {
  const { mission, problems, runs, faults, forecast, snoozedUntilUtc } = view.snapshot;
  const [round, setRound] = useState(0);
  const askAgain = (): void => setRound((count) => count + 1);
  const halfMinute = Math.floor(Date.now() / 30_000);
  const stamp = useRef<unknown>(null);
  // Asking may call on services, which a window that nobody sees has no need of.
  if (!document.hidden)
    stamp.current = [
      [mission, problems, faults, snoozedUntilUtc, runs.map(({ state, ending }) => [state, ending]), forecast.length],
      [view.settingsStamp, view.drill?.verdict, view.hour12, round, halfMinute],
    ];
  const report = useAnswer({ type: 'readiness' }, stamp.current);

  useEffect(() => {
    const timer = report?.isChecking ? setTimeout(askAgain, ASKS_AGAIN_AFTER_MS) : undefined;
    document.addEventListener('visibilitychange', askAgain);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', askAgain);
    };
  }, [report]);
  return { report, askAgain };
}

function VerdictLine({ report }: { report: ReadinessReport | null }): JSX.Element {
  const { status = null, text = 'Checking…' } = report?.verdict ?? {};
  return (
    <span class={status ? 'verdict-line' : 'verdict-line quiet'}>
      {status && <Sign status={status} />}
      {text}
    </span>
  );
}

function Checks({ checks, onPress }: { checks: Readiness[]; onPress(button: Button): void }): JSX.Element {
  const textId = (id: string): string => `finding-${encodeURIComponent(id)}`;
  return (
    <ul class="readiness">
      {checks.map(({ id, status, text, fix, button }) => (
        <li key={id} class="finding">
          <Sign status={status} />
          <div id={textId(id)}>
            {text}
            {fix && !(button && 'request' in button) && <small>{fix}</small>}
          </div>
          {button && (
            <button type="button" aria-describedby={textId(id)} onClick={() => onPress(button)}>
              {button.label}
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

function Limit({ limit: { agent, name, span, usedPercent, isAtRisk, note } }: { limit: LimitView }): JSX.Element {
  return (
    <li class={usedPercent === 100 ? 'bad' : isAtRisk ? 'slow' : 'asleep'}>
      <span class="clipped" title={name}>
        <span aria-hidden="true">
          <AgentMark agent={agent} agentName={name} />
        </span>{' '}
        {name}, {span}
      </span>
      <b>{usedPercent}%</b>
      <meter min={0} max={100} value={usedPercent} aria-label={`${name}, ${span}`} />
      <small class="clipped">{note}</small>
    </li>
  );
}
