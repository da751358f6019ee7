import { GitBranch, Server } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Request } from '../../main/contract/requests.ts';
import type { RunRow, View } from '../../main/contract/view.ts';
import { AnswerBox } from '../answer-box.tsx';
import { useAction } from '../bridge.ts';
import { useDraft } from '../drafts.ts';
import { agoText, dollarText } from '../format.ts';
import { AgentMark, RunName } from '../glance.tsx';
import { Markdown } from '../markdown.tsx';
import { Copy, ErrorLine } from '../parts.tsx';
import { STANDING_LOOKS, StandingSign, Strip, statusText } from './run-parts.tsx';

/** Two lines that open to the run's last steps and words. A question, or Continue, shows without that. */
export function RunCard({ run, costUsd, view }: { run: RunRow; costUsd: number | null; view: View }): JSX.Element {
  const { id, standing, branch, plan, sessionCount } = run;
  const [isOpen = false, setOpen] = useDraft<boolean>(`open ${id}`);
  const step = view.nextSteps.find(({ runId }) => runId === id);
  const isAsking = standing === 'asks' ? Boolean(step?.request?.text) : step?.request?.choices.includes('continue');
  const task = run.title ?? run.task;
  return (
    <li class={`run ${standing} ${STANDING_LOOKS[standing].tone}`}>
      <button type="button" class="face" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <StandingSign run={run} />
        <strong class="name">
          <RunName name={run.shortName} whole={run.name} />
        </strong>
        <small class="where clipped">
          <AgentMark {...run} />
          {branch && (
            <span title={branch}>
              <GitBranch aria-hidden /> {branch}
            </span>
          )}
          {view.snapshot.hosts.length > 0 && (
            <span>
              <Server aria-hidden /> {run.host}
            </span>
          )}
          {sessionCount > 1 && <span>{sessionCount} sessions</span>}
        </small>
        <span class="clipped" title={task ?? undefined}>
          {task}
        </span>
        <small class="doing clipped">{statusText(run)}</small>
        <Strip strip={run.strip} />
        <small class="figures">
          {plan && (
            <span>
              <progress value={plan.done} max={plan.total} aria-label="Ticked in the plan" /> {plan.done}/{plan.total}
            </span>
          )}
          {costUsd !== null && <span title="At API prices">{dollarText(costUsd)}</span>}
        </small>
      </button>
      {step && (isOpen || isAsking) && <AnswerBox step={step} />}
      {isOpen && <Details run={run} showsWords={!step?.request?.text} />}
    </li>
  );
}

function Details({ run, showsWords }: { run: RunRow; showsWords: boolean }): JSX.Element {
  const { sessionId, name, role, request, stoppedUtc, lastProgressUtc, lastWords, steps } = run;
  const { send, error } = useAction();
  const action = (label: string, asked: Request): JSX.Element => (
    <button key={label} type="button" aria-label={`${label} ${name}`} onClick={() => send(asked)}>
      {label}
    </button>
  );
  const active = lastProgressUtc ? `active ${agoText(lastProgressUtc)}` : 'no activity yet';
  return (
    <div class="stack details">
      <small>{[run.agentName, run.host, run.cwd, run.branch, active].filter(Boolean).join(' · ')}</small>
      {run.task && run.title && <p>{run.task}</p>}
      {steps.length > 0 && (
        <ol class="last-steps" aria-label="Last steps">
          {steps.map((step, index) => (
            <li key={index} class="clipped" title={step}>
              {step}
            </li>
          ))}
        </ol>
      )}
      {showsWords && lastWords && (
        <blockquote>
          <Markdown text={lastWords} />
        </blockquote>
      )}
      <div class="row">
        {run.canStop && action('Stop', { type: 'stop', sessionId })}
        {stoppedUtc &&
          request?.choices.includes('continue') &&
          action('Continue', { type: 'answer', sessionId, requestId: request.id, choice: 'continue', text: '' })}
        {role === 'watched' && action('Leave out', { type: 'leave-out', sessionId, leftOut: true })}
        {role === 'left-out' && action('Watch again', { type: 'leave-out', sessionId, leftOut: false })}
      </div>
      {run.terminalCommand && (
        <div class="paste">
          <Copy text={run.terminalCommand} label="Copy to go there" />
        </div>
      )}
      <ErrorLine text={error} />
    </div>
  );
}
