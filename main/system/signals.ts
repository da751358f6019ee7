/** Takes over Ctrl-C and polite kills. */
export function onStopSignal(handler: () => void): void {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // `atomically` listens too, and sends the signal again. Under Electron, only a first listener takes effect.
    process.removeAllListeners(name).on(name, handler);
  }
}

/** Fires on Ctrl-C or a polite kill, so that a command can end what it started. A second signal ends it outright. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  onStopSignal(() => (stop.signal.aborted ? process.exit(1) : stop.abort()));
  return stop.signal;
}
