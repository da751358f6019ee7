import { errorText } from '../base/text.ts';
import type { PlanCopy } from '../core/model/context.ts';
import { signatureOf, statOrNull } from '../system/files.ts';
import { readTextFile } from './text-file.ts';

const PLAN_LIMIT = 256 * 1024;
/** A box at the start of a line, also after a bullet that lacks its space. `[x](url)` is a link and `[1]` a footnote. */
const BOX = /^[-*+•\s]*\\?\[(\s{0,3}[^\]\sa-wyz\d]?\uFE0F?\s{0,3})\\?\](?![(:[])/iu;
const TICKED = /[x✓✔✅☑]/i;
/** The mark of an item that was called off. Any other, such as the `~` of one in progress, leaves it open. */
const CANCELLED = '-';

type Boxes = Pick<PlanCopy, 'done' | 'total'>;

/** Counts the task boxes outside code fences and comments. */
export async function countBoxes(markdown: string): Promise<Boxes> {
  const { default: MarkdownIt } = await import('markdown-it');
  // People indent a whole list and mean no code by it. Nothing within a line needs parsing.
  const parser = new MarkdownIt({ html: true }).disable(['code', 'reference', 'inline']);
  const marks = parser
    .parse(markdown, {})
    .filter(({ type }) => type === 'inline' || type === 'html_block')
    .flatMap(({ content }) => content.replace(/<!--[\s\S]*?(?:-->|$)/g, '').split('\n'))
    .flatMap((line) => BOX.exec(line)?.[1]?.trim() ?? [])
    .filter((mark) => mark !== CANCELLED);
  return { done: marks.filter((mark) => TICKED.test(mark)).length, total: marks.length };
}

/** Reads a plan and its copies, each only when it has changed. */
export class PlanFiles {
  private readonly known = new Map<string, { signature: string; boxes: Promise<Boxes> }>();

  /** Throws an error that names the file and what is wrong with it. `folder` is the checkout that holds it. */
  async read(file: string, folder: string): Promise<PlanCopy> {
    const stats = statOrNull(file);
    const signature = signatureOf(stats);
    try {
      let entry = this.known.get(file);
      if (entry?.signature !== signature) entry = { signature, boxes: countBoxes(readTextFile(file, PLAN_LIMIT)) };
      this.known.set(file, entry);
      const boxes = await entry.boxes;
      if (boxes.total === 0) throw new Error('has no task boxes, such as "- [ ] Add tax"');
      return { folder, ...boxes, modifiedAt: Math.round(stats?.mtimeMs ?? 0) };
    } catch (error) {
      throw new Error(`The plan ${file} ${errorText(error)}`);
    }
  }
}
