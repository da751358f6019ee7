import { maskSecrets } from '../base/masking.ts';
import type { Turn } from '../core/session/findings.ts';

/** In characters. With the largest spec they stay within Jev's 32,000 tokens. */
export const EXCERPT = { stop: 10_000, drift: 30_000, task: 2000, output: 4000 };

/** Keeps both ends of a long text. Masks first, so that the cut cannot leave half a secret unrecognised. */
export function clip(text: string, limit: number): string {
  const masked = maskSecrets(text.trim());
  return masked.length <= limit ? masked : `${masked.slice(0, limit / 2)} […] ${masked.slice(-limit / 2)}`;
}

/** Turns of both roles, numbered from 1, within about `limit` characters. */
export function renderTurns(turns: Turn[], limit: number): string {
  const share = Math.max(200, Math.floor(limit / (turns.length + 1) / 3));
  const rendered = turns.map(({ prompts, text, calls }, index) =>
    [
      ...prompts.slice(-2).map((prompt) => `User: ${clip(prompt, share)}`),
      `Turn ${index + 1}, agent: ${clip(text, index === turns.length - 1 ? 4 * share : share)}`,
      ...calls
        .slice(0, 8)
        .flatMap(({ tool, input, result, failed }) => [
          `  ${clip(tool, 60)} call: ${clip(input, share)}`,
          `  ${failed ? 'Error' : 'Result'}: ${result === null ? '(none yet)' : clip(result, share)}`,
        ]),
    ].join('\n'),
  );
  return rendered.join('\n').slice(-limit);
}
