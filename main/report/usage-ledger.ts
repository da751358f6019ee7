import type { Tokens } from '../agents/agent.ts';
import { groupBy } from '../base/lists.ts';
import type { RunSources } from '../core/model/log-events.ts';
import type { Period, ReplyUsage, SessionSource } from '../sources/source.ts';
import { type Ledger, newRunLedger, type RunLedger } from '../storage/ledgers.ts';
import { attributeCommits } from './commits.ts';
import { loadPricer, NO_TOKENS, noteRelatives, type Pricer, TOKEN_KINDS, totalOf } from './prices.ts';

export interface LedgerSources {
  at(transcript: string): Pick<SessionSource, 'folders'> | undefined;
}

/** Brings a ledger up to date. A source that fails costs only its own figures, and is read again the next time. */
export class UsageLedger {
  constructor(private readonly sources: LedgerSources) {}

  /** False if a source has failed. */
  async count(ledger: Ledger, added: RunSources[], period: Period): Promise<boolean> {
    for (const { lane, files } of added) {
      const run = ledger.runs[lane] ?? newRunLedger();
      ledger.runs[lane] = run;
      Object.assign(run.agentIds, files);
    }
    const bySource = this.runsBySource(ledger);
    if (bySource.size === 0) return true;
    let isWhole = true;
    const price = await loadPricer();
    // One source after another, since a script may run agents of two, and its run has one cursor.
    for (const [source, parts] of bySource) {
      const requests = parts.map(
        ({ agentIds, run: { transcripts, lastWords, folders, firstAt, lastAt, gitCallsAt } }) => ({
          agentIds,
          cursor: { transcripts, lastWords, folders, firstAt, lastAt, gitCallsAt },
        }),
      );
      const answers = (await source?.usage(requests, period).catch(() => [])) ?? [];
      for (const [index, { run }] of parts.entries()) {
        if (source && !answers[index]) isWhole = false;
        Object.assign(run, answers[index]?.cursor);
        for (const reply of answers[index]?.replies ?? []) addReply(ledger, run, reply, price);
      }
    }
    await noteRelatives(Object.values(ledger.runs), price, period.from);
    return isWhole;
  }

  async findCommits(ledger: Ledger, period: Period): Promise<void> {
    const found = [...this.runsBySource(ledger)].map(async ([source, parts]) => {
      const runs = parts.map(({ run }) => run);
      const folders = [...new Set(runs.flatMap((run) => run.folders))];
      const checkouts = (await source?.checkouts(folders, period).catch(() => [])) ?? [];
      return checkouts.map(({ id, commits, folders }) => ({
        id,
        commits,
        runs: runs.filter((run) => run.folders.some((folder) => folders.includes(folder))),
      }));
    });
    attributeCommits((await Promise.all(found)).flat());
  }

  /** Each run with the transcripts that it has in each source. */
  private runsBySource({ runs }: Ledger) {
    const parts = Object.values(runs).flatMap((run) => {
      const bySource = groupBy(Object.entries(run.agentIds), ([name]) => this.sources.at(name)?.folders);
      return [...bySource].map(([source, entries]) => ({ source, run, agentIds: Object.fromEntries(entries) }));
    });
    return groupBy(parts, ({ source }) => source);
  }
}

/** Counts what the reply has used beyond what it was counted with before. */
function addReply({ replies }: Ledger, run: RunLedger, reply: ReplyUsage, price: Pricer): void {
  const tokens = totalOf(reply.tokens);
  const [tokensBefore, usdBefore] = replies[reply.key] ?? [0, 0];
  if (tokens <= tokensBefore) return;
  const model = reply.model ?? 'an unnamed model';
  const usd = reply.usd ?? price(model, reply.tokens, reply.at);
  replies[reply.key] = [tokens, usd ?? 0];
  run.tokens = (run.tokens ?? 0) + tokens - tokensBefore;
  if (usd !== null) run.usd += usd - usdBefore;
  else addUnpriced(run, model, tokensBefore > 0 ? { output: tokens - tokensBefore } : reply.tokens);
}

function addUnpriced({ unpriced }: RunLedger, model: string, tokens: Partial<Tokens>): void {
  const sum: Tokens = { ...NO_TOKENS, ...unpriced[model] };
  for (const kind of TOKEN_KINDS) sum[kind] += tokens[kind] ?? 0;
  unpriced[model] = sum;
}
