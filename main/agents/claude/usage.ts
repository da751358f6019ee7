import type { Usage } from '../agent.ts';
import { asCount, asNumber, asObject, asText, type Json } from '../json.ts';

export function readUsage(value: unknown): Usage[] {
  const record = asObject(value);
  if (record.type === 'cost-state') return record.hasUnknownModelCost === true ? [] : billsIn(record);
  const message = asObject(record.message);
  if (record.type !== 'assistant' || !message.usage) return [];
  const usage = asObject(message.usage);
  const tokens = {
    input: asCount(usage.input_tokens),
    output: asCount(usage.output_tokens),
    cacheRead: asCount(usage.cache_read_input_tokens),
    cacheWrite: asCount(usage.cache_creation_input_tokens),
    longCacheWrite: asCount(asObject(usage.cache_creation).ephemeral_1h_input_tokens),
  };
  const id = asText(message.id ?? record.uuid ?? record.timestamp) ?? '';
  // The oldest clients priced each reply themselves.
  return [{ type: 'reply', id, model: asText(message.model), tokens, usd: asNumber(record.costUSD) }];
}

/** The costs that a session's clients wrote, which each does only as it exits. */
function billsIn({ modelUsage }: Json): Usage[] {
  return Object.entries(asObject(modelUsage)).flatMap(([name, value]): Usage[] => {
    const bill = asObject(value);
    const kinds = ['inputTokens', 'outputTokens', 'cacheReadInputTokens', 'cacheCreationInputTokens'];
    const tokens = kinds.reduce((sum, kind) => sum + asCount(bill[kind]), 0);
    const usd = asNumber(bill.costUSD);
    // A reply names its model without the size of its context, such as "[1m]".
    return usd && tokens > 0 ? [{ type: 'bill', model: name.replace(/\[\w+\]$/, ''), tokens, usd }] : [];
  });
}
