import { plainLine } from '../base/text.ts';
import type { Launch } from '../core/session/launch.ts';

/** What follows a flag: nothing, one word, perhaps one word, a path, any text, or all words up to the next flag. */
type Takes = 'nothing' | 'word' | 'maybe-word' | 'path' | 'text' | 'list';

/** An agent's flags, by what each takes, with a space between each two. */
export type FlagTable = Record<'kept' | 'dropped', Partial<Record<Takes, string>>>;

const UNCLEAR = { obstacle: 'its flags cannot be told from its other words on this system' };
/** What a list of processes shows for an empty word, a flag in a value's place, or a letter that it cannot print. */
const GARBLED = /^$|^-|\?|M[-^]|\\\d{3}/;

/** The flags among a client's arguments that a restart carries. In doubt it refuses, as a flag may narrow permissions. */
export function readFlags(args: string[], table: FlagTable, isExact: boolean): Launch {
  const flags: string[] = [];
  let hasPrompt = false;
  for (const rest = [...args]; rest.length > 0 && rest[0] !== '--'; ) {
    const word = rest.shift() ?? '';
    if (!isFlag(word)) {
      hasPrompt = true;
      continue;
    }
    const [name = ''] = word.split('=', 1);
    const kept = takenBy(name, table.kept);
    const takes = kept ?? takenBy(name, table.dropped);
    // Where the quotes are lost, it may be a word of the prompt.
    if (hasPrompt && !isExact) return UNCLEAR;
    if (!takes) return { obstacle: `it was started with ${plainLine(name, 40)}, which is not known to be safe` };

    const values = rest.splice(0, word === name ? countValues(takes, rest) : 0);
    if (!isExact && !isPlain(takes, word === name ? values : [word.slice(name.length + 1)], rest[0])) return UNCLEAR;
    if (kept) flags.push(word, ...values);
  }
  return { flags };
}

/** Whether a flag's values are sure, although they were split at every space. `next` is the word after them. */
function isPlain(takes: Takes, values: string[], next = '--'): boolean {
  if (takes === 'nothing' || takes === 'maybe-word') return true;
  const [value = ''] = values;
  return takes !== 'text' && values.length === 1 && !GARBLED.test(value) && (takes === 'word' || isFlag(next));
}

function isFlag(word: string): boolean {
  return /^-\S/.test(word);
}

function takenBy(name: string, flags: FlagTable['kept']): Takes | undefined {
  return (Object.keys(flags) as Takes[]).find((takes) => flags[takes]?.split(/\s+/).includes(name));
}

function countValues(takes: Takes, rest: string[]): number {
  const beforeNextFlag = [...rest, '--'].findIndex(isFlag);
  if (takes === 'list') return beforeNextFlag;
  return takes === 'maybe-word' ? Math.min(1, beforeNextFlag) : Number(takes !== 'nothing');
}
