import type { BrowserWindow } from 'electron';

/** Focus or a click that comes sooner than this after a window appears was not meant for it. */
export const STOLEN_FOCUS_MS = 1000;

/**
 * Drops keys until the user has turned to this window, as a keystroke meant for another must not answer. A click counts
 * as well as focus, since a window that was handed the focus on appearing does not get it a second time.
 */
export function ignoreStrayKeys(window: BrowserWindow): void {
  const shownAt = performance.now();
  let isChosen = false;
  const choose = (): void => {
    isChosen = performance.now() - shownAt > STOLEN_FOCUS_MS;
  };
  window.on('focus', choose);
  window.webContents.on('before-mouse-event', (_event, { type }) => {
    if (type === 'mouseDown') choose();
  });
  window.webContents.on('before-input-event', (event) => {
    if (!isChosen) event.preventDefault();
  });
}
