import type { Header, Usage } from '../agent.ts';
import { asCount, asObject, asText } from '../json.ts';
import { isCopied } from './layout.ts';

export function readUsage(value: unknown, header: Header): Usage[] {
  const record = asObject(value);
  const payload = asObject(record.payload);
  if (record.type === 'turn_context') return [{ type: 'model', model: asText(payload.model) }];
  if (isCopied(record, asObject(asObject(header()).payload))) return [];
  if (record.type === 'token_usage_record')
    return reply(payload.usage, payload.thread_token_usage, asText(payload.model));
  const info = asObject(payload.info);
  return payload.type === 'token_count' ? reply(info.last_token_usage, info.total_token_usage, null) : [];
}

/**
 * One reply's usage, keyed by the session's total after it, as that is all that its two records and their repeats
 * share.
 */
function reply(own: unknown, total: unknown, model: string | null): Usage[] {
  const usage = asObject(own);
  const [cacheRead, cacheWrite] = [asCount(usage.cached_input_tokens), asCount(usage.cache_write_input_tokens)];
  // Its input includes what was cached, and its output the reasoning.
  const input = Math.max(0, asCount(usage.input_tokens) - cacheRead - cacheWrite);
  const tokens = { input, output: asCount(usage.output_tokens), cacheRead, cacheWrite };
  return [{ type: 'reply', id: String(asCount(asObject(total).total_tokens)), model, tokens, usd: null }];
}
