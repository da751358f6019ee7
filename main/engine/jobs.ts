import type { Result } from '../core/model/inputs.ts';

/** Work that runs beside the loop, so that nothing slow holds it up. Results come back as facts. */
export class Jobs {
  private readonly running = new Set<Promise<void>>();
  private readonly queues = new Map<string, Promise<void>>();
  private abandonment = new AbortController();

  constructor(
    private readonly onResult: (result: Result) => void,
    private readonly onCrash: (error: unknown) => void,
  ) {}

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  isBusyIn(queue: string): boolean {
    return this.queues.has(queue);
  }

  /** Jobs in one queue run one after another. */
  start(
    job: (report: (result: Result) => void, abandoned: AbortSignal) => Promise<void>,
    queue?: string,
  ): Promise<void> {
    const { signal } = this.abandonment;
    const report = (result: Result): void => {
      if (!signal.aborted) this.onResult(result);
    };
    const run = async (): Promise<void> => (signal.aborted ? undefined : job(report, signal));
    const before = queue === undefined ? undefined : this.queues.get(queue);
    const done: Promise<void> = (before ? before.then(run) : run()).catch(this.onCrash).finally(() => {
      this.running.delete(done);
      if (queue !== undefined && this.queues.get(queue) === done) this.queues.delete(queue);
    });
    this.running.add(done);
    if (queue !== undefined) this.queues.set(queue, done);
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
