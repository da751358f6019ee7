import type { Turn } from '../core/findings.ts';

const MASK = '[masked]';
const SECRET_NAME = '(?:secret|token|passw(?:or)?d|pwd|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)';

/** Masking goes by shape and by name, so it is a good effort and no guarantee. Group 1, if any, is kept. */
const SECRETS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /()\b(?:sk|pk|rk|tk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|whsec)[-_][\w-]{12,}/g,
  /()\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|\d{8,10}:[\w-]{30,})/g,
  /(\b(?:Bearer|Basic) +)[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s/:@]{0,100}:)[^\s/@]+(?=@)/g,
  /(hooks\.slack\.com\/|\/api\/webhooks\/)[\w/-]+/g,
  new RegExp(
    `(${SECRET_NAME}[\\w-]{0,30}\\\\?["']?[ \\t]*[=:][ \\t]*)(?:\\\\?"[^"\\n]*"|'[^'\\n]*'|[^\\s"',;&]+)`,
    'gi',
  ),
  new RegExp(`(--${SECRET_NAME} +)\\S+`, 'gi'),
];

export function maskSecrets(text: string): string {
  return SECRETS.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), text);
}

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
