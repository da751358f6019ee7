import { fingerprint } from '../../base/fingerprint.ts';
import { type Ending, readWording } from './wording.ts';

const LONGEST_KEPT = 16_000;
const LONGEST_LINE = 500;
/** A line that is meant for the client and not shown, such as `::git-commit{…}`. */
const DIRECTIVE = /^::[\w-]+\{.*\}$/;

/** What a turn's final reply says. Only `text` is transcript text, and it is never saved with the rest. */
export interface LastWords {
  text: string;
  wording: Ending;
  /** It is `blocked` only if no work of its own still runs, as in "Once it passes I will commit." */
  mayAwaitWork: boolean;
  asksLeave: boolean;
  closingLine: 'done' | 'needs-you' | null;
  /** To compare with `donePhrases`. */
  lastLineId: string;
}

export function readLastWords(reply: string): LastWords {
  const text = withoutDirectives(reply);
  const lastLine = plain(text.slice(text.lastIndexOf('\n') + 1));
  const { ending: wording, asksLeave } = readWording(text);
  const isDone = /^watchdog: ?done$/.test(lastLine);
  return {
    text: text.slice(-LONGEST_KEPT),
    wording,
    mayAwaitWork: wording === 'blocked' && readWording(text, true).ending !== 'blocked',
    asksLeave,
    closingLine: isDone ? 'done' : /^watchdog: ?needs you\b/.test(lastLine) ? 'needs-you' : null,
    lastLineId: fingerprint(lastLine),
  };
}

export function endsWithAny({ lastLineId }: Pick<LastWords, 'lastLineId'>, phrases: string[]): boolean {
  return phrases.map(plain).some((phrase) => phrase !== '' && fingerprint(phrase) === lastLineId);
}

function withoutDirectives(reply: string): string {
  const lines = reply.split('\n');
  const last = lines.findLastIndex((line) => line.trim() !== '' && !DIRECTIVE.test(line.trim()));
  return lines
    .slice(0, last + 1)
    .join('\n')
    .trim();
}

/** A line without its Markdown emphasis, its case or its full stop. */
function plain(line: string): string {
  return line
    .slice(0, LONGEST_LINE)
    .replace(/[*_`]/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^[# ]+|[.! ]+$/g, '')
    .toLowerCase();
}
