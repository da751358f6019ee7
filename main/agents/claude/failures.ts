import type { Failure, FailureCause } from '../../core/session/events.ts';
import { asNumber, asObject, asText, asTime, type Json } from '../json.ts';
import { resetTimeIn } from '../limit-reset.ts';

const USAGE_LIMIT = /\blimit reached\b|\b(?:hit|reached) your\b.{0,40}\blimit\b|\bout of (?:extra )?usage\b/i;

const CAUSE_BY_CODE = new Map<string, FailureCause>([
  ['prompt_too_long', 'too_long'],
  ['connection_failed', 'network'],
  ['request_timeout', 'network'],
  ['authentication_failed', 'auth'],
  ['oauth_org_not_allowed', 'auth'],
  ['billing_error', 'billing'],
  ['rate_limit', 'rate_limit'],
  ['overloaded', 'overloaded'],
]);

/** Older clients give only a text. */
const CAUSE_BY_TEXT: [RegExp, FailureCause][] = [
  [/prompt is too long|context (?:limit|window)/i, 'too_long'],
  [/unable to respond to this request/i, 'refused'],
  [/credit balance/i, 'billing'],
  [/\b529\b|overloaded/i, 'overloaded'],
  [/API Error: 40[13]\b|invalid api key|\/login|oauth token/i, 'auth'],
  [/API Error: 429\b|rate.limit/i, 'rate_limit'],
  [/API Error: 5\d\d\b/i, 'server'],
  [/connection|timed out|unable to connect|\bECONN|socket/i, 'network'],
];

export function causeOfCode(code: string | null): FailureCause | undefined {
  return code === 'server_error' ? 'server' : CAUSE_BY_CODE.get(code ?? '');
}

/** Reads a failure record. Only those come here, so a reply that quotes an error is never taken for one. */
export function failureOf(record: Json, fullText: string, at: number): Failure {
  const text = fullText.slice(0, 1000);
  const cause = causeOf(record, text);
  const quota = asObject(record.quotaLimits);
  const quotaResetAt = /^allowed/.test(asText(quota.status) ?? '') ? null : asTime(quota.resetsAt);
  const mayBeLimit = cause === 'rate_limit' || cause === 'billing' || cause === 'unknown';
  const isIncurable = record.resendCannotCure === true || undefined;
  if (!mayBeLimit || (quotaResetAt === null && !USAGE_LIMIT.test(text))) return { cause, limit: null, isIncurable };
  return { cause: 'rate_limit', limit: { resetAt: quotaResetAt ?? resetTimeIn(text, at) } };
}

function causeOf(record: Json, text: string): FailureCause {
  const status = asNumber(record.apiErrorStatus) ?? 0;
  if (status === 529 || record.apiErrorType === 'overloaded_error') return 'overloaded';
  const coded = CAUSE_BY_CODE.get(asText(record.apiError) ?? '') ?? CAUSE_BY_CODE.get(asText(record.error) ?? '');
  if (coded) return coded;
  if (status >= 500) return 'server';
  return CAUSE_BY_TEXT.find(([pattern]) => pattern.test(text))?.[1] ?? causeOfCode(asText(record.error)) ?? 'unknown';
}
