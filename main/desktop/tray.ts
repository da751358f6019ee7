import { app, Menu, type MenuItemConstructorOptions, type Rectangle, Tray } from 'electron';
import type { Condition } from '../contract/snapshot.ts';
import type { View } from '../contract/view.ts';
import type { UserCommand } from '../core/model/inputs.ts';
import { assetPath } from './assets.ts';
import { trayBlocks } from './tray-lines.ts';

interface TrayActions {
  arm(): void;
  submit(userCommand: UserCommand): void;
  openWindow(): void;
  togglePanel(icon: Rectangle): void;
}

const SNOOZE_MINUTES = 10;
/** On macOS, a menu that the icon keeps would take the click from the panel. */
const KEEPS_MENU = process.platform !== 'darwin';

function iconFor(condition: Condition): string {
  const ending = { win32: '.ico', darwin: 'Template.png' }[process.platform as string] ?? '.png';
  return assetPath('tray', condition + ending);
}

function textBlock(lines: string[]): MenuItemConstructorOptions[] {
  const items = lines.map((line) => ({ label: line.replaceAll('&', '&&'), enabled: false }));
  return items.length > 0 ? [...items, { type: 'separator' }] : [];
}

export class TrayIcon {
  private readonly tray = new Tray(iconFor('disarmed'));
  private shown = '';
  private menu: Menu | undefined;

  constructor(private readonly actions: TrayActions) {
    this.tray.on('click', () => actions.togglePanel(this.tray.getBounds()));
    if (!KEEPS_MENU) this.tray.on('right-click', () => this.tray.popUpContextMenu(this.menu));
  }

  show(view: View): void {
    const { snapshot } = view;
    const { arm, submit, openWindow } = this.actions;
    const blocks = trayBlocks(view);
    const isUnanswered = snapshot.faults.some(({ acknowledged }) => !acknowledged);
    // Replacing the menu closes it under the pointer on Linux, so it is left alone until it would differ.
    const content = JSON.stringify([snapshot.condition, blocks, isUnanswered, snapshot.snoozedUntilUtc]);
    if (content === this.shown) return;
    this.shown = content;

    const item = (label: string, userCommand: UserCommand) => ({ label, click: () => submit(userCommand) });
    const answers = [
      item('Acknowledge', { type: 'ack', by: 'the tray' }),
      item(`Snooze ${SNOOZE_MINUTES} minutes`, { type: 'snooze', minutes: SNOOZE_MINUTES }),
    ];
    const template: MenuItemConstructorOptions[] = [
      ...blocks.flatMap(textBlock),
      ...(isUnanswered ? answers : []),
      ...(snapshot.snoozedUntilUtc ? [item('Cancel the snooze', { type: 'cancel-snooze' })] : []),
      snapshot.armed ? item('Disarm', { type: 'disarm' }) : { label: 'Arm tonight', click: arm },
      { label: 'Open Session Watchdog', click: openWindow },
      { type: 'separator' },
      { label: 'Quit', click: () => app.quit() },
    ];
    this.tray.setImage(iconFor(snapshot.condition));
    this.tray.setToolTip(blocks.slice(0, 2).flat().join('\n'));
    this.menu = Menu.buildFromTemplate(template);
    if (KEEPS_MENU) this.tray.setContextMenu(this.menu);
  }
}
