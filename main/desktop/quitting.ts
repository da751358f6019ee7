import { app, dialog, powerMonitor } from 'electron';
import { onStopSignal } from '../system/signals.ts';
import type { TrayApp } from './tray-app.ts';

/** Asks before quitting while armed, unless it is the system that asks. Returns a way to quit unasked. */
export function guardQuitting(trayApp: TrayApp, cleanUp: () => void): () => Promise<void> {
  let isAsking = false;
  let leaving: Promise<void> | undefined;
  const leave = (): Promise<void> => {
    leaving ??= trayApp.loop.stop().finally(() => {
      cleanUp();
      app.exit(0);
    });
    return leaving;
  };

  async function askFirst(): Promise<void> {
    // With a parent window the dialog does not block the engine.
    const { response } = await dialog.showMessageBox(trayApp.windows.openMain(), {
      type: 'warning',
      title: 'Quit Session Watchdog?',
      message: 'A mission is armed.',
      detail: 'If you quit, there will be no popup, and only a scheduled check can page you.',
      buttons: ['Keep watching', 'Disarm and quit', 'Quit anyway'],
      defaultId: 0,
      cancelId: 0,
    });
    if (response === 1) await trayApp.loop.submit({ type: 'disarm' });
    if (response > 0) await leave();
  }

  app.on('before-quit', (event) => {
    event.preventDefault();
    if (trayApp.isDemo || !trayApp.loop.latest?.snapshot.armed) return void leave();
    if (isAsking) return;
    isAsking = true;
    void askFirst().finally(() => {
      isAsking = false;
    });
  });
  powerMonitor.on('shutdown', leave);
  onStopSignal(leave);
  return leave;
}
