import { onStopSignal } from '../system/signals.ts';

/** Fires on Ctrl-C or a polite kill, so that a command can end what it started. A second signal ends it outright. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  onStopSignal(() => (stop.signal.aborted ? process.exit(1) : stop.abort()));
  return stop.signal;
}

export function whenStopped(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve())));
}
