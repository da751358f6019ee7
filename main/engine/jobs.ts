import type { Result } from '../core/model/inputs.ts';

/** Work that runs beside the loop, so that nothing slow holds it up. Results come back as facts. */
export class Jobs {
  private readonly running = new Set<Promise<void>>();
  private readonly lanes = new Map<string, Promise<void>>();
  private abandonment = new AbortController();

  constructor(
    private readonly onResult: (result: Result) => void,
    private readonly onCrash: (error: unknown) => void,
  ) {}

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  isBusyIn(lane: string): boolean {
    return this.lanes.has(lane);
  }

  /** Jobs in one lane run one after another. */
  start(
    job: (report: (result: Result) => void, abandoned: AbortSignal) => Promise<void>,
    lane?: string,
  ): Promise<void> {
    const { signal } = this.abandonment;
    const report = (result: Result): void => {
      if (!signal.aborted) this.onResult(result);
    };
    const run = async (): Promise<void> => (signal.aborted ? undefined : job(report, signal));
    const before = lane === undefined ? undefined : this.lanes.get(lane);
    const done: Promise<void> = (before ? before.then(run) : run()).catch(this.onCrash).finally(() => {
      this.running.delete(done);
      if (lane !== undefined && this.lanes.get(lane) === done) this.lanes.delete(lane);
    });
    this.running.add(done);
    if (lane !== undefined) this.lanes.set(lane, done);
    return done;
  }

  /** Stops what can be stopped and ignores the rest: another engine is in charge now. */
  abandon(): void {
    this.abandonment.abort();
    this.abandonment = new AbortController();
  }

  async settled(): Promise<void> {
    while (this.isBusy) await Promise.all(this.running);
  }
}
