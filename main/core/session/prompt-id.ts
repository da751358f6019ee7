import { fingerprint } from '../../base/fingerprint.ts';

const START = 32;

/** A fingerprint of a prompt's start. It is equal for a loop's prompts, which begin alike and then name a ticket. */
export function promptIdOf(text: string): string | null {
  return text
    ? fingerprint(
        text
          .slice(0, 200)
          .replace(/[\d\s]/g, '')
          .slice(0, START),
      )
    : null;
}
