import { MINUTE } from '../base/time.ts';
import type { Night } from '../contract/night.ts';
import type { RunSources } from '../core/model/log-events.ts';
import type { Policy } from '../core/policy.ts';
import { inSlices } from '../sources/files/slices.ts';
import type { Period } from '../sources/source.ts';
import { type Ledger, Ledgers } from '../storage/ledgers.ts';
import type { LogLine } from '../storage/log.ts';
import { type LoggedNight, NIGHTS_SHOWN, NightLogs, readLog } from './log-reading.ts';
import type { NightLog, OwnClock } from './night.ts';
import { type Cost, costOf } from './prices.ts';
import { withLedger } from './runs.ts';
import { figuresOf, sinceLastSummary } from './summary.ts';
import { type LedgerSources, UsageLedger } from './usage-ledger.ts';

/** An agent that ends the mission with `done` has its last words still to say. */
const REST_OF_TURN = 5 * MINUTE;

export interface ReportOptions {
  now: number;
  /** The setting `prices`. */
  prices: string[];
  /** The setting `hosts`, for the resume commands. */
  hosts?: Policy['hosts'];
  /** Lines that are still to come. */
  unwritten?: LogLine[];
  ownClock?: OwnClock | undefined;
}

/** The nights as the log, the ledgers and the transcripts tell them. All its work is done in slices. */
export class History {
  private readonly ledgers: Ledgers;
  private readonly usage: UsageLedger;
  /** That of a night that is still going, so that a window which asks each minute reads only what is new. */
  private unsaved: { startedAt: number; ledger: Ledger } | null = null;

  constructor(
    private readonly home: string,
    sources: LedgerSources,
  ) {
    this.usage = new UsageLedger(sources);
    this.ledgers = new Ledgers(home);
  }

  /** The last ones, newest first. It writes nothing. */
  async nights(options: ReportOptions, most = NIGHTS_SHOWN): Promise<Night[]> {
    const nights: Night[] = [];
    for (const logged of await this.fromLog(options, most)) nights.push((await this.complete(logged, options)).night);
    return nights;
  }

  /**
   * For a mission that has gone quiet or ended: what is new since its last summary.
   * It saves that night's ledger, and closes the one before.
   */
  async sumUp(startedAt: number, options: ReportOptions): Promise<Night | undefined> {
    let news: Night | undefined;
    for (const logged of await this.fromLog(options, 2)) {
      const { night, ledger, isChanged } = await this.complete(logged, options);
      const start = Date.parse(logged.log.startedUtc);
      if (start === startedAt) {
        news = sinceLastSummary(night, ledger);
        ledger.summedUp = figuresOf(night, options.now);
      }
      if (isChanged) this.ledgers.save(start, ledger);
    }
    return news;
  }

  /** What an armed mission has spent. It reads only what has been written since the last count. */
  async spending(startedAt: number, inSight: RunSources[], options: ReportOptions): Promise<Cost> {
    const ledger = this.ledgers.load(startedAt);
    // A budget may be set in mid-night, when some sessions are long out of sight.
    const nights = Object.keys(ledger.runs).length > 0 ? [] : await this.fromLog(options, 1);
    const logged = nights.flatMap(({ log }) => (Date.parse(log.startedUtc) === startedAt ? sourcesIn(log) : []));
    const period = { from: Math.min(startedAt, options.now), to: Infinity, turnsEndBy: Infinity };
    await this.usage.count(ledger, [...logged, ...inSight], period);
    this.ledgers.save(startedAt, { ...ledger, completeUntil: null });
    const costs = Object.values(ledger.runs).map((run) => costOf(run, options.prices));
    return {
      usd: costs.reduce((sum, { usd }) => sum + usd, 0),
      unpricedModels: [...new Set(costs.flatMap((cost) => cost.unpricedModels))],
      estimates: Object.assign({}, ...costs.map((cost) => cost.estimates)),
    };
  }

  private async fromLog(options: ReportOptions, most: number): Promise<LoggedNight[]> {
    const logs = new NightLogs(most);
    await inSlices(readLog(this.home, most, (line) => logs.add(line)));
    for (const line of options.unwritten ?? []) logs.add(line);
    return logs.tell(options.now, options.ownClock, options.hosts);
  }

  private async complete(
    { log, night }: LoggedNight,
    { now, prices }: ReportOptions,
  ): Promise<{ night: Night; ledger: Ledger; isChanged: boolean }> {
    const startedAt = Date.parse(log.startedUtc);
    const kept = this.unsaved?.startedAt === startedAt ? this.unsaved : null;
    if (kept) this.unsaved = null;
    const ledger = kept?.ledger ?? this.ledgers.load(startedAt);
    const period = periodOf(night);
    const sources = sourcesIn(log);
    const isChanged = sources.length > 0 && (ledger.completeUntil ?? 0) < period.turnsEndBy;
    if (isChanged) {
      const isWhole = await this.usage.count(ledger, sources, period);
      await this.usage.findCommits(ledger, period);
      if (isWhole) ledger.completeUntil = Math.min(now, period.turnsEndBy);
    }
    if (night.ending === null) this.unsaved = { startedAt, ledger };
    const runs = night.runs.map((run) => withLedger(run, ledger.runs[run.id], prices));
    return { night: { ...night, runs }, ledger, isChanged };
  }
}

function periodOf({ startedUtc, endedUtc, ending }: Night): Period {
  const to = ending === null ? Infinity : Date.parse(endedUtc);
  return { from: Date.parse(startedUtc), to, turnsEndBy: ending === 'finished' ? to + REST_OF_TURN : to };
}

function sourcesIn({ loggedRuns }: NightLog): RunSources[] {
  return loggedRuns.all.flatMap(({ id, runEvent, files }) => (runEvent ? [{ lane: id, files }] : []));
}
