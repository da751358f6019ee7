import type { Failure, FailureCause } from '../../core/session/events.ts';
import { causeInText } from '../errors.ts';
import { asNumber, asObject, asText, asTime, type Json } from '../json.ts';
import { resetTimeIn } from '../limit-reset.ts';

const CAUSE_BY_CODE: [RegExp, FailureCause][] = [
  [/^internal_server_error$/, 'server'],
  [/^(server_overloaded|policy_capacity_unavailable)$/, 'overloaded'],
  [/^rate_limit_exceeded$/, 'rate_limit'],
  [/^context_window_exceeded$/, 'too_long'],
  [/^unauthorized$/, 'auth'],
  [/^(usage|\w+_spend)_limit_exceeded$/, 'billing'],
  [/^((cyber|bio)_policy|\w+_policy_violation|invalid_prompt)$/, 'refused'],
];

/** When the windows that are used up will all have reset, from a `token_count` record's `rate_limits`. */
export function resetOfSpentWindows({ primary, secondary }: Json): number | null {
  const spent = [primary, secondary].map(asObject).filter((window) => (asNumber(window.used_percent) ?? 0) >= 100);
  return Math.max(0, ...spent.map((window) => asTime(window.resets_at) ?? 0)) || null;
}

/** `codex_error_info` is a code, or `{code: {http_status_code}}`. */
export function failureOf(error: Json, at: number, windowResetAt: number | null): Failure {
  const text = (asText(error.message) ?? '').slice(0, 1000);
  const [code = '', details] = Object.entries(asObject(error.codex_error_info))[0] ?? [
    asText(error.codex_error_info) ?? '',
  ];

  // An empty account has the same code as a usage limit, but nothing that resets.
  const resetAt = windowResetAt !== null && windowResetAt > at ? windowResetAt : resetTimeIn(text, at);
  const isLimit = /usage limit/i.test(text) || (code === 'usage_limit_exceeded' && !/quota/i.test(text) && resetAt);
  if (isLimit) return { cause: 'rate_limit', limit: { resetAt } };

  const coded = CAUSE_BY_CODE.find(([pattern]) => pattern.test(code))?.[1];
  const cause = coded ?? causeInText(text, asNumber(asObject(details).http_status_code) ?? undefined);
  return { cause: cause === 'unknown' && /connect/.test(code) ? 'network' : cause, limit: null };
}
