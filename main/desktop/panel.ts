import { type BrowserWindow, type Rectangle, screen } from 'electron';
import { MINUTE } from '../base/time.ts';
import { runsWithoutFault, type Snapshot } from '../contract/snapshot.ts';
import { createWindow } from './create-window.ts';

const WIDTH = 440;
/** In pixels: all but the list, a fault's two lines, and a run's one. */
const HEIGHTS = { frame: 200, fault: 46, run: 29, least: 240, most: 640 };
const MARGIN = 8;
/** A click on the icon first takes the focus, which hides the panel. That click must not open it again. */
const SAME_CLICK_MS = 300;
/** A hidden panel opens at once, but would cost memory all night. */
const KEPT_FOR = MINUTE;

/** The small window that a click on the tray opens. It hides on Escape, and when the focus leaves it. */
export class Panel {
  window: BrowserWindow | null = null;
  private hiddenAt = -Infinity;
  private closing: NodeJS.Timeout | undefined;

  toggle(icon: Rectangle, snapshot: Snapshot | undefined): void {
    if (this.window?.isVisible()) this.hide();
    else if (performance.now() - this.hiddenAt > SAME_CLICK_MS) this.show(placeBeside(icon, heightFor(snapshot)));
  }

  hide(): void {
    if (!this.window?.isVisible()) return;
    this.window.hide();
    this.hiddenAt = performance.now();
    this.closing = setTimeout(() => this.window?.destroy(), KEPT_FOR);
  }

  private show(bounds: Rectangle): void {
    clearTimeout(this.closing);
    this.window ??= this.create(bounds);
    this.window.setBounds(bounds);
    this.window.show();
  }

  private create(bounds: Rectangle): BrowserWindow {
    const window = createWindow('panel.html', {
      ...bounds,
      frame: false,
      resizable: false,
      skipTaskbar: true,
      alwaysOnTop: true,
    });
    window.on('blur', () => this.hide());
    window.on('closed', () => {
      this.window = null;
    });
    window.webContents.on('before-input-event', (_, { key }) => key === 'Escape' && this.hide());
    return window;
  }
}

function heightFor(snapshot: Snapshot | undefined): number {
  const { frame, fault, run, least, most } = HEIGHTS;
  const { faultLines = [], runs = [], faults = [] } = snapshot ?? {};
  const list = faultLines.length * fault + runsWithoutFault(runs, faults).length * run;
  return Math.max(least, Math.min(frame + list, most));
}

/** As near to the icon as the work area allows. Linux does not say where the icon is, but the pointer is on it. */
function placeBeside(icon: Rectangle, wantedHeight: number): Rectangle {
  const point = icon.width > 0 ? { x: Math.round(icon.x + icon.width / 2), y: icon.y } : screen.getCursorScreenPoint();
  const area = screen.getDisplayNearestPoint(point).workArea;
  const height = Math.min(wantedHeight, area.height - 2 * MARGIN);
  const within = (wanted: number, from: number, room: number): number =>
    Math.max(from + MARGIN, Math.min(wanted, from + room - MARGIN));
  return {
    width: WIDTH,
    height,
    x: within(point.x - WIDTH / 2, area.x, area.width - WIDTH),
    y: within(point.y + 3 * MARGIN, area.y, area.height - height),
  };
}
