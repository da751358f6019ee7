import { setTimeout as sleep } from 'node:timers/promises';
import { type BrowserWindow, screen, type WebContents } from 'electron';
import type { View } from '../contract/view.ts';
import { VIEW_CHANNEL } from './channels.ts';
import { createWindow } from './create-window.ts';
import { Panel } from './panel.ts';
import { POPUP_WIDTH, popupHeight } from './popup-size.ts';
import { ignoreStrayKeys } from './stray-keys.ts';

const CONFIRMATION_SHOWN_MS = 2000;

/** Opens and closes the windows. They hold no state, so losing one changes nothing. */
export class Windows {
  readonly panel = new Panel();
  private main: BrowserWindow | null = null;
  private popup: { window: BrowserWindow; pageId: string | null; height: number } | null = null;
  private reminder: BrowserWindow | null = null;
  private isPopupOwed = false;
  /** The popup's answers that are under way, or are being confirmed. */
  private answering = 0;

  constructor(private readonly onReminderClosed: () => void) {}

  openMain(): BrowserWindow {
    if (!this.main) {
      this.main = createWindow('index.html', { width: 880, height: 720, minWidth: 560, minHeight: 440 });
      this.main.on('closed', () => {
        this.main = null;
      });
    }
    this.panel.hide();
    if (this.main.isMinimized()) this.main.restore();
    this.main.show();
    return this.main;
  }

  show(view: View): void {
    const { incident } = view.snapshot;
    const isDrilling = view.drill?.running && view.drill.target === null && !view.drill.acknowledgedBy;
    this.isPopupOwed = Boolean(incident?.ringing || isDrilling);
    if (this.isPopupOwed) this.raisePopup(incident?.pageId ?? null, popupHeight(view));
    this.closePopupIfDone();
    if (view.snapshot.reminder) this.reminder ??= this.openReminder();
    else this.reminder?.destroy();
    for (const window of this.all()) window.webContents.send(VIEW_CHANNEL, view);
  }

  /** Whether a person may be looking at the runs. */
  showsRuns(): boolean {
    return [this.main, this.panel.window].some((window) => window?.isVisible() && !window.isMinimized());
  }

  /** An answer ends the alarm, so the popup is kept until it has shown what came of it. */
  keepPopupFor(outcome: Promise<string>): Promise<string> {
    this.answering += 1;
    const release = (): void => {
      this.answering -= 1;
      this.closePopupIfDone();
    };
    void outcome.then(() => sleep(CONFIRMATION_SHOWN_MS)).then(release, release);
    return outcome;
  }

  owns(contents: WebContents): boolean {
    return this.all().some(({ webContents }) => webContents === contents);
  }

  isPopup(contents: WebContents): boolean {
    return this.popup?.window.webContents === contents;
  }

  private closePopupIfDone(): void {
    if (!this.isPopupOwed && this.answering === 0) this.popup?.window.destroy();
  }

  private all(): BrowserWindow[] {
    return [this.main, this.popup?.window, this.reminder, this.panel.window].filter((window) => window != null);
  }

  /** Silent, without taking the keyboard, and below where most desktops put notifications. */
  private openReminder(): BrowserWindow {
    const [width, height, margin] = [440, 230, 24];
    const area = screen.getPrimaryDisplay().workArea;
    const window = createWindow('reminder.html', {
      width,
      height,
      x: area.x + area.width - width - margin,
      y: area.y + area.height - height - margin,
      resizable: false,
      minimizable: false,
    });
    // It goes once the engine has heard, or the next pass would bring it back.
    window.on('close', (event) => {
      event.preventDefault();
      this.onReminderClosed();
    });
    window.on('closed', () => {
      this.reminder = null;
    });
    ignoreStrayKeys(window);
    window.showInactive();
    window.setAlwaysOnTop(true);
    return window;
  }

  private raisePopup(pageId: string | null, height: number): void {
    if (this.popup) {
      if (this.popup.height !== height) resize(this.popup.window, height);
      if (this.popup.pageId !== pageId) keepOnTop(this.popup.window);
      Object.assign(this.popup, { pageId, height });
      return;
    }
    const window = createWindow('popup.html', {
      width: POPUP_WIDTH,
      height,
      frame: false,
      resizable: false,
      minimizable: false,
      alwaysOnTop: true,
      backgroundColor: '#120c08',
    });
    this.popup = { window, pageId, height };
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

function resize(window: BrowserWindow, height: number): void {
  window.setBounds({ height });
  window.center();
}

function keepOnTop(window: BrowserWindow): void {
  window.setAlwaysOnTop(true, 'screen-saver');
  window.setVisibleOnAllWorkspaces(true, { visibleOnFullScreen: true });
}
