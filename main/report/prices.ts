import type { Provider } from '@pydantic/genai-prices';
import type { Tokens } from '../agents/agent.ts';
import type { RunLedger } from '../storage/ledgers.ts';

/** What a reply cost at its provider's list prices, in dollars. Null for a model that the list does not have. */
export type Pricer = (model: string, tokens: Tokens, at: number) => number | null;

/** Bedrock puts its vendor, and often a region, in front of a model's name. */
const BEDROCK = /^(?:\w+\.)?anthropic\./;

/** The list is the one that was installed. It is large, so it is loaded on demand, and it is never fetched. */
export async function loadPricer(): Promise<Pricer> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  // Finding a model takes longer than pricing it, so each is found once.
  const lists = new Map<string, Provider | null>();
  const listFor = (model: string): Provider | null => {
    const found = calcPrice({}, model, BEDROCK.test(model) ? { providerId: 'aws' } : {});
    return found && { ...found.provider, models: [found.model] };
  };
  return (model, { input, output, cacheRead, cacheWrite, longCacheWrite = 0 }, at) => {
    if (!lists.has(model)) lists.set(model, listFor(model));
    const provider = lists.get(model);
    const usage = {
      input_tokens: input + cacheRead + cacheWrite,
      output_tokens: output,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      cache_write_1h_tokens: Math.min(longCacheWrite, cacheWrite),
    };
    return provider ? (calcPrice(usage, model, { provider, timestamp: new Date(at) })?.total_price ?? null) : null;
  };
}

/** What a run cost, and the models that this leaves out. What the list lacks is priced by the owner or the client. */
export function costOf(run: RunLedger, ownPrices: string[]): { usd: number; unpricedModels: string[] } {
  const costs = Object.entries(run.unpriced).map(
    ([model, tokens]) => [model, byOwnPrice(ownPrices, model, tokens) ?? byBills(run, model, tokens)] as const,
  );
  return {
    usd: costs.reduce((sum, [, usd]) => sum + (usd ?? 0), run.usd),
    unpricedModels: costs.flatMap(([model, usd]) => (usd === null ? model : [])),
  };
}

export function totalOf({ input, output, cacheRead, cacheWrite }: Tokens): number {
  return input + output + cacheRead + cacheWrite;
}

/** A bill is for a whole session, which may have begun before the night, so it gives only a price for each token. */
function byBills({ transcripts }: RunLedger, model: string, tokens: Tokens): number | null {
  const bills = Object.values(transcripts).map((counted) => counted.bills[model] ?? ([0, 0] as const));
  const sum = (column: 0 | 1): number => bills.reduce((total, bill) => total + bill[column], 0);
  return sum(0) > 0 ? (sum(1) * totalOf(tokens)) / sum(0) : null;
}

/** Each line has a model, and its dollars for a million tokens of input, output, cache reads and cache writes. */
function byOwnPrice(lines: string[], model: string, tokens: Tokens): number | null {
  const line = lines.map((text) => text.split(/\s+/)).findLast(([name]) => name?.toLowerCase() === model.toLowerCase());
  if (!line) return null;
  const [input = 0, output = 0, cacheRead = input, cacheWrite = input] = line.slice(1).map(Number);
  const perMillion =
    tokens.input * input + tokens.output * output + tokens.cacheRead * cacheRead + tokens.cacheWrite * cacheWrite;
  return perMillion / 1e6;
}
