import claude from '@lobehub/icons-static-svg/icons/claude.svg';
import codex from '@lobehub/icons-static-svg/icons/codex.svg';
import gemini from '@lobehub/icons-static-svg/icons/gemini.svg';
import copilot from '@lobehub/icons-static-svg/icons/githubcopilot.svg';
import opencode from '@lobehub/icons-static-svg/icons/opencode.svg';
import pi from '@lobehub/icons-static-svg/icons/pi.svg';
import { SquareTerminal } from 'lucide-preact';
import { Fragment, type JSX } from 'preact';
import type { RunRow, View } from '../main/contract/view.ts';

// The agents' marks, the runs' names and the counts, which the window, the panel and the popup share.

const MARKS: Record<string, string> = { claude, codex, gemini, copilot, opencode, pi };
/** Similar names tend to differ at their ends, so the last words are never cut, as far as they are short. */
const NAME_TAIL = /[-_. ].{1,11}$|.{0,8}$/su;

/** A wrapped command, and an agent that has no mark here, get a terminal. */
export function AgentMark({ agent, agentName }: { agent: string; agentName: string }): JSX.Element {
  const mark = MARKS[agent];
  if (!mark) return <SquareTerminal role="img" aria-label={agentName} />;
  return (
    <span class="agent-mark" role="img" aria-label={agentName} title={agentName} style={{ '--mark': `url(${mark})` }} />
  );
}

/** A name that loses its middle where there is no room. `whole` shows under the pointer. */
export function RunName({ name, whole = name }: { name: string; whole?: string }): JSX.Element {
  const cut = name.search(NAME_TAIL);
  return (
    <span class="run-name" title={whole}>
      <span>{name.slice(0, cut)}</span>
      <span>{name.slice(cut)}</span>
    </span>
  );
}

export function RunLabel({ run }: { run: Pick<RunRow, 'agent' | 'agentName' | 'name' | 'shortName'> }): JSX.Element {
  return (
    <span class="run-label">
      <AgentMark {...run} /> <RunName name={run.shortName} whole={run.name} />
    </span>
  );
}

/** Such as "2 need you · 7 working · 1 done". */
export function Counts({ labels }: { labels: View['countLabels'] }): JSX.Element {
  return (
    <span class="counts">
      {labels.length === 0 && 'No runs'}
      {labels.map(({ kind, text }, index) => (
        <Fragment key={kind}>
          {index > 0 && ' · '}
          <span class={kind}>{text}</span>
        </Fragment>
      ))}
    </span>
  );
}
