const MASK = '[masked]';
/** A call's input is JSON text, in which a line starts after the letter of `\n`. */
const START = '(?:(?<![\\w-])|(?<=\\\\[nrt]))';
const SECRET_NAME =
  '(?:secret|token|passw(?:or)?d|pwd|(?:api ?|access ?|private ?|[_-])key|[_-]pass(?![a-z])|credentials?)';
/** Markdown may close around a name on either side of its colon. */
const MARKUP = '[*_`]{0,3}';

/** Masking goes by shape and by name, so it is a good effort and no guarantee. Group 1 is kept. */
const SECRETS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  new RegExp(`()${START}(?:sk|pk|rk|tk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|whsec)[-_][\\w-]{12,}`, 'g'),
  new RegExp(
    `()${START}(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\\w-]{30,}|eyJ[\\w-]{8,}\\.[\\w.-]{8,}|\\d{8,10}:[\\w-]{30,})`,
    'g',
  ),
  /(Authorization: *\w+ +)[\w.~+/=-]{8,}/gi,
  // One plain word, as in "Basic validation", is prose.
  /(\b(?:[Bb]earer|[Bb]asic|BEARER|BASIC) +)(?![A-Z]?[a-z]+\.?(?![\w.~+/=-]))[\w.~+/=-]{8,}/g,
  /(:\/\/[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)/g,
  /( (?:-u|--user) +\\?["']?[^\s:]{1,100}:)\S+/g,
  /(hooks\.slack\.com\/|\/api\/webhooks\/)[\w/-]+/g,
  new RegExp(
    `(${SECRET_NAME}[\\w-]{0,30}\\\\?["']?${MARKUP}[ \\t]*[=:](?:${MARKUP}[ \\t]+)?)(?:\`[^\`\\n]*\`|\\\\?"[^"\\n]*"|'[^'\\n]*'|[^\\s"',;&]+)`,
    'gi',
  ),
  new RegExp(`(--(?:api-key|${SECRET_NAME}) +)\\S+`, 'gi'),
];

/** For transcript text on its way to a judge, the log or a note. */
export function maskSecrets(text: string): string {
  return SECRETS.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), text);
}
