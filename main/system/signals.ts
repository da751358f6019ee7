/** Takes over Ctrl-C and polite kills. */
export function onStopSignal(handler: () => void): void {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // `atomically` listens too, and sends the signal again. Under Electron, only a first listener takes effect.
    process.removeAllListeners(name).on(name, handler);
  }
}
