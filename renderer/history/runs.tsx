import { Check, Copy } from 'lucide-preact';
import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { Commit, NightRun } from '../../main/contract/night.ts';
import type { View } from '../../main/contract/view.ts';
import { dollarText } from '../format.ts';
import { AgentMark, RunName } from '../glance.tsx';
import { Markdown } from '../markdown.tsx';
import { useCopy } from '../parts.tsx';

const COMMITS_SHOWN = 3;
const TONES: Partial<Record<NightRun['standing'], string>> = { asks: 'bad', fault: 'bad', done: 'good' };

/** What came of one run. */
export function RunResult({ run, view }: { run: NightRun; view: View }): JSX.Element {
  const { name, shortName, standing, description, lastWords, commits, tokens, costUsd, resumeCommand } = run;
  const id = useId();
  const newestFirst = commits.toReversed();
  const count = new Intl.NumberFormat(view.locale, { notation: 'compact', maximumFractionDigits: 1 });
  return (
    <article class="card result" aria-labelledby={id}>
      <header class="row">
        <AgentMark {...run} />
        <h2 id={id}>
          <RunName name={shortName} whole={name} />
        </h2>
        <span class={`badge ${TONES[standing] ?? 'still'}`}>{description}</span>
        <div class="row far">
          {tokens !== null && (
            <small title="An estimate at API prices">
              {count.format(tokens)} tokens · {costUsd === null ? 'price not known' : dollarText(costUsd)}
            </small>
          )}
          {resumeCommand && <Resume command={resumeCommand} describedBy={id} />}
        </div>
      </header>
      {lastWords && <Markdown text={lastWords} />}
      {commits.length > 0 && <Commits commits={newestFirst.slice(0, COMMITS_SHOWN)} />}
      {commits.length > COMMITS_SHOWN && (
        <details>
          <summary>
            {commits.length - COMMITS_SHOWN} more, of {commits.length} commits
          </summary>
          <Commits commits={newestFirst.slice(COMMITS_SHOWN)} />
        </details>
      )}
    </article>
  );
}

function Resume({ command, describedBy }: { command: string; describedBy: string }): JSX.Element {
  const [isCopied, handlers] = useCopy(command);
  return (
    <button type="button" title={command} aria-describedby={describedBy} {...handlers}>
      {isCopied ? <Check /> : <Copy />}
      <span aria-live="polite">{isCopied ? 'Paste in a terminal' : 'Copy to resume'}</span>
    </button>
  );
}

function Commits({ commits }: { commits: Commit[] }): JSX.Element {
  return (
    <ul class="commits" aria-label="Commits">
      {commits.map(({ hash, subject }) => (
        <li key={hash}>
          <samp>{hash.slice(0, 7)}</samp>
          <span>{subject}</span>
        </li>
      ))}
    </ul>
  );
}
