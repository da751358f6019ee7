const SLICE_MS = 8;

/** Runs blocking work in slices, so that the tray, the lock's heartbeat and the pagers get their turn in between. */
export async function inSlices<Result>(work: Generator<void, Result>): Promise<Result> {
  for (let sliceStart = performance.now(); ; ) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - sliceStart < SLICE_MS) continue;
    await new Promise((resolve) => setImmediate(resolve));
    sliceStart = performance.now();
  }
}
