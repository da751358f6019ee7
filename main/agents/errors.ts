import type { FailureCause } from '../core/session/events.ts';

/** In order: a provider says "429" both for an empty account and for too many requests. */
const CAUSE_BY_TEXT: [RegExp, FailureCause][] = [
  [
    /insufficient.(?:quota|credit|balance|funds)|credit balance|out of (?:credits|extra usage)|billing details|payment required/i,
    'billing',
  ],
  [/rate.?limit|too many requests|throttl/i, 'rate_limit'],
  [
    /(?:prompt|input|request).(?:is )?too.(?:long|large)|context.(?:length|window|size)|token count.{0,40}exceeds|(?:prompt|input) length|length of the messages|model token limit/i,
    'too_long',
  ],
  [/overloaded|at capacity|server.busy/i, 'overloaded'],
  [/content.(?:filter|policy)|usage polic|\brefusal\b/i, 'refused'],
];
/** What is left to go by when there is no status. */
const CAUSE_WITHOUT_STATUS: [RegExp, FailureCause][] = [
  [/api.key|unauthori[sz]ed|authentication|\/login|(?:sign|log) in again|token.{0,30}(?:expired|refresh)/i, 'auth'],
  [/(?:server|internal).error|\bapi_error|service.unavailable|bad gateway/i, 'server'],
  [/connect|timed? ?out|terminated|socket|network|fetch failed|stream ended|\bE(?:NOTFOUND|AI_AGAIN)/i, 'network'],
];
const STATUS = /(?:^|\(|\b(?:status|code|HTTP|error)\W{1,3})([45]\d\d)\b/i;
const CAUSE_BY_STATUS = new Map<number, FailureCause>([
  [401, 'auth'],
  [402, 'billing'],
  [403, 'auth'],
  [408, 'network'],
  [413, 'too_long'],
  [429, 'rate_limit'],
  [529, 'overloaded'],
]);

/** The cause of an error in the words of any model provider. */
export function causeInText(text: string, status = Number(STATUS.exec(text)?.[1])): FailureCause {
  const firstOf = (causes: [RegExp, FailureCause][]): FailureCause | undefined =>
    causes.find(([pattern]) => pattern.test(text))?.[1];
  const byStatus = CAUSE_BY_STATUS.get(status) ?? (status >= 500 ? 'server' : undefined);
  return firstOf(CAUSE_BY_TEXT) ?? byStatus ?? firstOf(CAUSE_WITHOUT_STATUS) ?? 'unknown';
}
