/** A reply's own words: no code blocks, quotations, tables or Markdown. */
export interface Sentence {
  text: string;
  isListed: boolean;
}

/** Stands for a piece of inline code or a quotation, so that the sentence around it keeps its shape. */
const QUOTED = 'that';
/** Only the end of anything longer is read, so that no pattern ever meets a long input. */
const LONGEST = { reply: 1_000_000, prose: 32_000, sentence: 600 };
const FENCE = /^(?:`{3,}(?!.*`)|~{3,})/;
const LIST_MARK = /^(?:[-*+•]|\*{0,2}\(?(?:\d{1,2}|[a-z])[.)]\*{0,2}) +(?:\[[ x]\] +)?/i;
const QUOTATION = /"[^"]{0,300}"|“[^”]{0,300}”|(?<!\w)'(?:[^']|(?<=\w)'(?=\w)){1,200}'(?!\w)/g;

/** The lines outside code blocks, trimmed. A block that is never closed runs to the end. */
export function linesOutsideCode(text: string): string[] {
  let openFence: string | null = null;
  const lines = endOf(text, LONGEST.reply)
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => {
      if (openFence === null) {
        openFence = FENCE.exec(line.slice(0, 200))?.[0] ?? null;
        return openFence === null && line !== '';
      }
      if (line.startsWith(openFence)) openFence = null;
      return false;
    });
  return endOf(lines.join('\n'), LONGEST.prose).split('\n');
}

/** The sentences of a text. `keepsCode` picks the inline code that counts as words. */
export function sentencesOf(lines: string[], keepsCode: RegExp): Sentence[] {
  return lines
    .filter((line) => !/^[>|]/.test(line))
    .flatMap((line) =>
      line
        .replace(LIST_MARK, '')
        .replaceAll('’', "'")
        .replace(/`([^`]{0,300})`/g, (_, code: string) => keepsCode.exec(code)?.[0] ?? QUOTED)
        .replace(QUOTATION, (quotation) => QUOTED + (/[.!?].$/.test(quotation) ? '.' : ''))
        .replace(/\]\([^)]{0,300}\)|https?:\/\/\S+|[*_#[\]]/g, '')
        .replace(/\s+/g, ' ')
        .split(/(?<=[.!?]\)?)(?<!\b(?:e\.g|i\.e|vs|etc)\.\)?) /)
        .map((text) => ({
          text: endOf(text, LONGEST.sentence).replace(/^\W+/, '').trim(),
          isListed: LIST_MARK.test(line),
        })),
    )
    .filter(({ text }) => text !== '');
}

function endOf(text: string, length: number): string {
  return text.length > length ? `…${text.slice(-length)}` : text;
}
