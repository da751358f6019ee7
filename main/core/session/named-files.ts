import { fingerprint } from '../../base/fingerprint.ts';

const MARKDOWN_ENDING = /\.(?:md|markdown|mdx|txt)\b/gi;
const LAST_TWO_PARTS = /(?:([^\s"'`\\/:=(@]+)[\\/]+)?([^\s"'`\\/:=(@]+)$/;
const LONGEST_NAME = 200;
const MOST_IN_A_TEXT = 16;

/** Fingerprints for the Markdown files that a text names: of each one's name, and of that with its folder's. */
export function filesNamedIn(text: string): string[] {
  const names: string[] = [];
  for (const { index, 0: ending } of text.matchAll(MARKDOWN_ENDING)) {
    const [, folder, stem] = LAST_TWO_PARTS.exec(text.slice(Math.max(0, index - LONGEST_NAME), index)) ?? [];
    if (stem) names.push(...fileNameIds(folder, stem + ending));
    if (names.length >= MOST_IN_A_TEXT) break;
  }
  return names;
}

/** The first is for the name alone, and the second, if there is a folder, for the two together. */
export function fileNameIds(folder: string | undefined, name: string): string[] {
  return [name, ...(folder ? [`${folder}/${name}`] : [])].map((text) => fingerprint(text.toLowerCase()));
}
