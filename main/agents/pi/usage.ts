import type { Usage } from '../agent.ts';
import { asCount, asNumber, asObject, asText } from '../json.ts';

/** Replies have a `usage`, and so have compactions, the warming of a cache, and a tool that ran a model. */
export function readUsage(value: unknown): Usage[] {
  const entry = asObject(value);
  const owner = entry.type === 'message' ? asObject(entry.message) : entry;
  if (!owner.usage) return [];
  const { input, output, cacheRead, cacheWrite, cost } = asObject(owner.usage);
  const tokens = {
    input: asCount(input),
    output: asCount(output),
    cacheRead: asCount(cacheRead),
    cacheWrite: asCount(cacheWrite),
  };
  // A model without a price list costs 0 in pi's eyes.
  const usd = asNumber(asObject(cost).total) || null;
  return [{ type: 'reply', id: asText(entry.id ?? entry.timestamp) ?? '', model: asText(owner.model), tokens, usd }];
}
