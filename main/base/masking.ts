const MASK = '[masked]';
/** A call's input is JSON text, in which a line starts after the letter of `\n`. */
const START = String.raw`(?:(?<![\w-])|(?<=\\[nrt]))`;
const SECRET_NAME =
  '(?:secret|token|passw(?:or)?d|passphrase|pwd|(?:api ?|access ?|private ?|account|[_-])key|(?:[_-]|store|key)pass(?![a-z])|credentials?)';
/** Markdown may close around a name on either side of its colon. */
const MARKUP = '[*_`]{0,3}';
const QUOTED = String.raw`\\?"[^"\n]*"|'[^'\n]*'`;
/** One word of a command line. The count is bounded, as each round takes room on the matcher's stack. */
const WORD = String.raw`(?:${QUOTED}|[^\s;&|\\"']+|["']|\\[^n\n]){1,1000}`;
/** The rest of a command with its continued lines, up to where the next begins. */
const ARGUMENTS = String.raw`(?:${QUOTED}|[^\n;&|\\"']+|["']|\\{3}n|\\[^n]){0,1000}`;

function pattern(source: string, flags = ''): RegExp {
  return new RegExp(source, `g${flags}`);
}

/** Programs, and their flags that take a secret. The same letters mean a port or a parent folder to other programs. */
const SECRET_FLAGS = Object.entries({
  'mysql\\w*|mariadb[\\w-]*|7z[arz]?|(?:un)?rar': '-h?p',
  'login|mongo\\w*|cypher-shell|xfreerdp': '-p[ =]*|/p:',
  'sqlcmd|bcp|[io]sql|mosquitto_\\w+|ipmitool|(?:un)?zip': '-P *',
  'ssh-keygen': '-[NP] *',
  '(?:redis|valkey)-cli|https?|xh': '-a +',
  'ldap\\w+': '-w *',
  'security [a-z-]+-(?:password|keychain)': '-[pw] +',
  openssl: '-[kK] +|-pass(?:in|out) +',
  'smb\\w+|rpcclient': '-U *[^\\s%]{1,100}%',
  curl: '-b +|-[a-zA-Z]{0,8}[uU] *(?=[^\\s:]{1,100}:)',
  'secrets? set': '(?:-b|--body|--value)[ =]+',
}).map(([programs, flags]) => ({
  command: pattern(String.raw`${START}(?:${programs})(?:\.exe)? ${ARGUMENTS}`),
  flag: pattern(String.raw`(\s(?:${flags}))(?!-)${WORD}`),
}));

/** Group 1 is kept. Each scan is bounded or consumes what it reads, so that hostile text takes linear time. */
const SECRETS = [
  // By shape.
  /()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]{0,6}-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]{0,6}-----|$)/g,
  pattern(
    String.raw`()${START}(?:sk|pk|rk|tk|gh[pousr]|github_pat|gl(?:pat|rt|dt)|xox[a-z]|xapp|hf|npm|whsec|gsk|xai|pypi|dckr_pat|do[opr]_v1|shp(?:at|ss)|lin_api|sbp|tskey|AGE-SECRET-KEY)[-_][\w-]{12,}`,
  ),
  pattern(
    String.raw`()${START}(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|(?:eyJ[\w-]{8,}|SG|ya29|hv[sb])\.[\w.-]{8,}|\d{8,10}:[\w-]{30,})`,
  ),

  // In a header or an address.
  /(Authorization: *(?:\w+ +)?)[\w.~+/=-]{8,}/gi,
  // One plain word, as in "Basic validation", is prose.
  /(\b(?:[Bb]earer|[Bb]asic|BEARER|BASIC) +)(?![A-Z]?[a-z]+\.?(?![\w.~+/=-]))[\w.~+/=-]{8,}/g,
  /(Cookie: *)[\w.-]{1,100}=[^\n"']+/gi,
  // A password may hold a slash or an at sign, but digits before a slash are a port.
  /(:\/\/[^\s/:@]{0,100}:)(?!\d+\/)[^\s"']{1,200}(?=@)/g,
  // A token may stand in the user's place.
  /(https?:\/\/)[^\s/:@"']{1,200}(?=(?::\[masked])?@)/g,
  /([?&](?:key|sig|auth|pass|[\w-]{0,20}signature)=)[^\s&"']+/gi,
  /(hooks\.slack\.com\/|\/api\/webhooks\/|hc-ping\.com\/)[\w/-]+/g,

  // By name.
  pattern(
    String.raw`(${SECRET_NAME}[\w-]{0,30}\\?["']?${MARKUP}[ \t]*[=:](?:${MARKUP}[ \t]+)?)(?:\x60[^\x60\n]*\x60|${QUOTED}|[^\s"',;&]+)`,
    'i',
  ),
  pattern(String.raw`((?:(?<!BY)PASS|KEY|AUTH|_auth|${START}pass|(?:${START}|_)(?:PAT|PW))\d{0,2}=)${WORD}`),
  pattern(
    String.raw`((?:--[\w-]{0,30}?|\s-|${START}(?:set|setx|setenv) +[\w./:-]{0,60}?)(?:${SECRET_NAME}|auth|cookie|pass)(?:-string)? +)(?!-)${WORD}`,
    'i',
  ),
  pattern(String.raw`((?:identified (?:with \w+ )?by|password) +)(?:${QUOTED})`, 'i'),

  // By its place in a command.
  pattern(String.raw`( (?:-u|--(?:proxy-)?user)[ =]+\\?["']?[^\s:]{1,100}:)${WORD}`),
  pattern(
    String.raw`(${START}(?:sshpass(?: +-\w+){0,3}? +-p *|htpasswd +-\w{0,5}b\w{0,5}(?: +[^\s;&|]{1,200}){1,2} +|sqlplus +(?:-\w+ +)?\w+/|login +\S{1,100} +password +|pass:))${WORD}`,
  ),
  pattern(
    String.raw`(${START}(?:echo|printf) )[^\n|;&]{1,200}(?=\| *(?:sudo -S|(?:sudo )?(?:ch)?passwd|[^\n|;&]{0,200}--(?:password-stdin|with-token)))`,
  ),
];

/**
 * Masks what looks like a secret in transcript text, before it goes to a pager, a judge, the log or a note. It is no
 * guarantee.
 */
export function maskSecrets(text: string): string {
  const withoutFlags = SECRET_FLAGS.reduce(
    (rest, { command, flag }) => rest.replace(command, (line) => line.replace(flag, `$1${MASK}`)),
    text,
  );
  return SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${MASK}`), withoutFlags);
}
