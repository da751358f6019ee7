import { errorText } from '../base/text.ts';
import { readTextFile } from './text-file.ts';

const SPEC_LIMIT = 64 * 1024;

/** Reads a spec. Throws an error that names the file and what is wrong with it. */
export function readSpec(file: string): string {
  try {
    const text = readTextFile(file, SPEC_LIMIT);
    const controls = text.match(/[^\P{Cc}\t\n\f\r]/gu)?.length ?? 0;
    if (text.includes('\0') || controls > text.length / 50 || text.startsWith('%PDF'))
      throw new Error('is not a text file');
    if (text.trim() === '') throw new Error('is empty');
    return text;
  } catch (error) {
    throw new Error(`The spec ${file} ${errorText(error)}`);
  }
}
