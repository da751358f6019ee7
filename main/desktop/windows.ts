import { BrowserWindow, type BrowserWindowConstructorOptions, nativeTheme, type WebContents } from 'electron';
import type { View } from '../contract.ts';
import { assetPath, bundlePath } from './assets.ts';
import { VIEW_CHANNEL } from './channels.ts';

/** Focus that comes sooner than this after the popup appears was given by the window manager, not by the user. */
const STOLEN_FOCUS_MS = 1000;

/** Windows exist only while they are shown, and hold no state: closing or losing one changes nothing. */
export class Windows {
  private main: BrowserWindow | null = null;
  private popup: { window: BrowserWindow; pageId: string | null } | null = null;

  openMain(): BrowserWindow {
    if (!this.main) {
      const backgroundColor = nativeTheme.shouldUseDarkColors ? '#14161f' : '#f5f6f9';
      const window = createWindow('index.html', {
        width: 880,
        height: 720,
        minWidth: 560,
        minHeight: 440,
        backgroundColor,
      });
      window.on('closed', () => {
        this.main = null;
      });
      this.main = window;
    }
    if (this.main.isMinimized()) this.main.restore();
    this.main.show();
    return this.main;
  }

  show(view: View): void {
    const { incident } = view.snapshot;
    const isDrilling = view.drill?.running && view.drill.target === null && !view.drill.acknowledgedBy;
    if (incident?.ringing || isDrilling) this.raisePopup(incident?.pageId ?? null);
    else this.popup?.window.destroy();
    for (const window of [this.main, this.popup?.window]) window?.webContents.send(VIEW_CHANNEL, view);
  }

  owns(contents: WebContents): boolean {
    return this.main?.webContents === contents || this.popup?.window.webContents === contents;
  }

  isPopup(contents: WebContents): boolean {
    return this.popup?.window.webContents === contents;
  }

  private raisePopup(pageId: string | null): void {
    if (this.popup) {
      if (this.popup.pageId !== pageId) keepOnTop(this.popup.window);
      this.popup.pageId = pageId;
      return;
    }
    const window = createWindow('popup.html', {
      width: 760,
      height: 400,
      frame: false,
      resizable: false,
      minimizable: false,
      alwaysOnTop: true,
      backgroundColor: '#120c08',
    });
    this.popup = { window, pageId };
    // Only an answer closes it. `destroy` does not ask.
    window.on('close', (event) => event.preventDefault());
    window.on('closed', () => {
      this.popup = null;
    });
    ignoreStrayKeys(window);
    window.showInactive();
    keepOnTop(window);
    // X11 forgets what was asked of a window before it was mapped.
    window.webContents.once('did-finish-load', () => keepOnTop(window));
  }
}

function keepOnTop(window: BrowserWindow): void {
  window.setAlwaysOnTop(true, 'screen-saver');
  window.setVisibleOnAllWorkspaces(true, { visibleOnFullScreen: true });
}

/** A keystroke meant for another window must not acknowledge. Keys count once the user has turned to the popup. */
function ignoreStrayKeys(window: BrowserWindow): void {
  const shownAt = performance.now();
  let isChosen = false;
  window.on('focus', () => {
    isChosen = performance.now() - shownAt > STOLEN_FOCUS_MS;
  });
  window.webContents.on('before-input-event', (event) => {
    if (!isChosen) event.preventDefault();
  });
}

function createWindow(page: string, options: BrowserWindowConstructorOptions): BrowserWindow {
  const window = new BrowserWindow({
    ...options,
    show: false,
    icon: assetPath('icon.png'),
    webPreferences: {
      preload: bundlePath('preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
      backgroundThrottling: false,
      autoplayPolicy: 'no-user-gesture-required',
    },
  });
  const { webContents } = window;
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  webContents.on('will-navigate', (event) => event.preventDefault());
  webContents.session.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  // A popup that is still owed comes back at the next look.
  webContents.on('render-process-gone', () => setImmediate(() => window.destroy()));
  window.on('unresponsive', () => webContents.forcefullyCrashRenderer());
  window.loadFile(bundlePath('renderer', page)).catch(() => {});
  return window;
}
