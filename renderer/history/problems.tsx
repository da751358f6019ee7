import { ChevronRight, CircleCheck, MessageCircleQuestionMark, TriangleAlert } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Night, NightProblem } from '../../main/contract/night.ts';
import type { View } from '../../main/contract/view.ts';
import { timeText } from '../format.ts';
import { Card } from '../parts.tsx';

/** Beyond these, the problems that are over are folded away. */
const SHOWN = 5;
const ICONS = { asks: MessageCircleQuestionMark, fault: TriangleAlert, over: CircleCheck };

/** Why the owner was woken or not: a line for each problem, which opens to what was done about it. */
export function Problems({ night: { problems, notes, pages }, view }: { night: Night; view: View }): JSX.Element {
  const lines = problems.map((problem) => (
    <Problem key={`${problem.fromUtc} ${problem.who[0]}`} problem={problem} view={view} />
  ));
  const shown = Math.max(SHOWN, problems.filter(({ standing }) => standing !== 'over').length);
  return (
    <Card title={pages > 0 ? 'Why was I woken?' : 'Why was I not woken?'}>
      <div class="stack tight night-problems">
        {lines.slice(0, shown)}
        {lines.length > shown && (
          <details>
            <summary>{lines.length - shown} more</summary>
            <div class="stack tight">{lines.slice(shown)}</div>
          </details>
        )}
        {notes.map((note) => (
          <p key={note}>{note}</p>
        ))}
      </div>
    </Card>
  );
}

function Problem({ problem, view }: { problem: NightProblem; view: View }): JSX.Element {
  const { what, who, fromUtc, standing, result, account } = problem;
  const Icon = ICONS[standing];
  return (
    <details class="night-problem">
      <summary class={standing === 'over' ? 'still' : 'bad'}>
        <Icon />
        <span>
          <strong>{what}</strong>
          {who.length > 0 && ` · ${who.join(', ')}`}
        </span>
        <small>{result}</small>
        <ChevronRight />
      </summary>
      <div>
        <p>Noticed at {timeText(fromUtc, view)}.</p>
        {account.map((line) => (
          <p key={line}>{line}</p>
        ))}
      </div>
    </details>
  );
}
