import fs from 'node:fs';
import path from 'node:path';
import { app, Menu, powerMonitor } from 'electron';
import { createDemoPlaces, playDemo, removeDemoPlaces } from '../setup/demo.ts';
import { tryRefreshLaunchers } from '../setup/installation.ts';
import { findPlaces, makeHomePrivate, writeSomewhere } from '../storage/places.ts';
import { guardQuitting } from './quitting.ts';
import { answerRequests } from './requests.ts';
import { TrayApp } from './tray-app.ts';
import { handOverToXWayland } from './xwayland.ts';

// Before anything is made or locked. `process.exit` ends at once, where `app.exit` lets this file run on.
if (handOverToXWayland()) process.exit(0);

const isDemo = process.argv.includes('--demo');
// An app started from the Dock or at login gets a bare PATH.
if (process.platform === 'darwin') process.env.PATH = `${process.env.PATH}:/opt/homebrew/bin:/usr/local/bin`;
const places = isDemo ? createDemoPlaces() : findPlaces();
makeHomePrivate(places);

// The single-instance lock lives in this folder, and one that cannot be written would look like a second instance.
const { folder } = writeSomewhere(places, (home) => {
  fs.mkdirSync(path.join(home, 'desktop'), { recursive: true });
  fs.writeFileSync(path.join(home, 'desktop', 'writable'), 'yes');
});
if (folder) app.setPath('userData', path.join(folder, 'desktop'));

async function start(): Promise<void> {
  await app.whenReady();
  app.dock?.hide();
  if (process.platform !== 'darwin') Menu.setApplicationMenu(null);

  const trayApp = new TrayApp(places, isDemo);
  const { loop, windows } = trayApp;
  // Electron's own handler opens a dialog that would block the watch all night.
  process.on('uncaughtException', (error) => loop.noteCrash(error));
  process.on('unhandledRejection', (error) => loop.noteCrash(error));
  answerRequests(trayApp);
  const leave = guardQuitting(trayApp, () => isDemo && removeDemoPlaces(places));

  // Starting the app again is the way in on a desktop that has no tray.
  app.on('second-instance', (_event, argv) => argv.includes('--hidden') || windows.openMain());
  app.on('activate', () => windows.openMain());
  powerMonitor.on('resume', () => void loop.refresh());
  if (!isDemo) tryRefreshLaunchers(places);
  await loop.start();
  if (!process.argv.includes('--hidden')) windows.openMain();
  if (isDemo) await playDemo(loop, (text) => trayApp.narrate(text), new AbortController().signal).finally(leave);
}

if (app.requestSingleInstanceLock() || !folder) {
  app.setAppUserModelId('app.session-watchdog');
  // Two plain windows need no GPU, and it would cost memory all night.
  app.disableHardwareAcceleration();
  app.on('window-all-closed', () => {});
  start().catch((error: unknown) => {
    console.error(error);
    app.exit(1);
  });
} else {
  app.exit(0);
}
