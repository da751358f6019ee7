import type { Provider } from '@pydantic/genai-prices';
import type { Tokens } from '../agents/agent.ts';
import type { RunLedger } from '../storage/ledgers.ts';
import { nearestRelative } from './relatives.ts';

/** What a reply cost at its provider's list prices, in dollars. Null for a model that the list does not have. */
export type Pricer = (model: string, tokens: Tokens, at: number) => number | null;

export const TOKEN_KINDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;
export const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } as const;

/** Bedrock puts its vendor, and often a region, in front of a model's name. */
const BEDROCK = /^(?:\w+\.)?anthropic\./;

/** Loads the installed price list. It is large, so that happens on demand, and it is never fetched. */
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

/** Notes the nearest relative of each model that the list lacks. */
export async function noteRelatives(runs: RunLedger[], price: Pricer, at: number): Promise<void> {
  const { findProvider } = await import('@pydantic/genai-prices');
  for (const run of runs) {
    for (const name of Object.keys(run.unpriced).filter((known) => !Object.hasOwn(run.relatives, known))) {
      // A gateway puts the maker's name in front.
      const modelId = name.slice(name.lastIndexOf('/') + 1).toLowerCase();
      const listed = findProvider({ modelId })?.models.map(({ id }) => id) ?? [];
      const priced = listed.filter((id) => price(id, NO_TOKENS, at) !== null);
      const model = nearestRelative(modelId, priced);
      if (!model) continue;
      // A small request is priced, as very long ones cost more for each token.
      const prices: Tokens = { ...NO_TOKENS };
      for (const kind of TOKEN_KINDS) prices[kind] = 1000 * (price(model, { ...NO_TOKENS, [kind]: 1000 }, at) ?? 0);
      run.relatives[name] = { model, prices };
    }
  }
}

export interface Cost {
  usd: number;
  /** The models that `usd` leaves out. */
  unpricedModels: string[];
  /** By model: the relative that it was priced as. */
  estimates: Record<string, string>;
}

/**
 * The cost of some usage. What the list lacks is priced by the owner, else by the client, and else as its nearest
 * relative.
 */
export function costOf(run: RunLedger, ownPrices: string[]): Cost {
  const cost: Cost = { usd: run.usd, unpricedModels: [], estimates: {} };
  for (const [model, tokens] of Object.entries(run.unpriced)) {
    const known = byOwnPrice(ownPrices, model, tokens) ?? byBills(run, model, tokens);
    const relative = run.relatives[model];
    cost.usd += known ?? (relative ? priceAt(relative.prices, tokens) : 0);
    if (known === null && relative) cost.estimates[model] = relative.model;
    else if (known === null) cost.unpricedModels.push(model);
  }
  return cost;
}

export function totalOf({ input, output, cacheRead, cacheWrite }: Tokens): number {
  return input + output + cacheRead + cacheWrite;
}

/**
 * Prices tokens by the client's own bills. One is for a whole session, which may predate the night, so it gives only a
 * price for each token.
 */
function byBills({ transcripts }: RunLedger, model: string, tokens: Tokens): number | null {
  const bills = Object.values(transcripts).map((counted) => counted.bills[model] ?? ([0, 0] as const));
  const sum = (column: 0 | 1): number => bills.reduce((total, bill) => total + bill[column], 0);
  return sum(0) > 0 ? (sum(1) * totalOf(tokens)) / sum(0) : null;
}

/**
 * Prices tokens by the owner's list. Each line has a model, and its dollars for a million tokens of input, output,
 * cache reads and cache writes.
 */
function byOwnPrice(lines: string[], model: string, tokens: Tokens): number | null {
  const line = lines.map((text) => text.split(/\s+/)).findLast(([name]) => name?.toLowerCase() === model.toLowerCase());
  if (!line) return null;
  const [input = 0, output = 0, cacheRead = input, cacheWrite = input] = line.slice(1).map(Number);
  return priceAt({ input, output, cacheRead, cacheWrite }, tokens);
}

function priceAt(perMillion: Tokens, tokens: Tokens): number {
  return TOKEN_KINDS.reduce((sum, kind) => sum + tokens[kind] * perMillion[kind], 0) / 1e6;
}
